"""Comprehension and attention checks, in the forms that Prolific allows."""

from collector.collecting.kinds import kind_of
from collector.collecting.kinds.base import Question
from collector.languages.phrasebook import translate as _
from collector.models import Study, Visit

COMPREHENSION_TRIES = 2


def comprehension_questions(study: Study) -> list[Question]:
    explanation = Question(
        "explanation",
        _("What makes a good explanation?"),
        [
            ("history", _("It gives the name of the artist and the year")),
            ("general", _("It would fit any painting")),
            ("detail", _("It names something in the painting and says why it gives me the feeling")),
        ],
        ("detail",),
    )
    return [kind_of(study).comprehension_question(study), explanation]


def attention_question(number: int) -> Question:
    """The attention check with this number.

    An explicit instruction, then a nonsense statement. Neither relies on memory or on taste.
    """
    if number % 2:
        return Question(
            "reply",
            _("This is an attention check. To show that you are reading, choose “Green”."),
            [("red", _("Red")), ("blue", _("Blue")), ("green", _("Green")), ("yellow", _("Yellow"))],
            ("green",),
        )
    return Question(
        "reply",
        _("How far do you agree? “I personally painted every picture in every museum in the world.”"),
        [
            ("strongly-disagree", _("Strongly disagree")),
            ("disagree", _("Disagree")),
            ("agree", _("Agree")),
            ("strongly-agree", _("Strongly agree")),
        ],
        ("strongly-disagree", "disagree"),
    )


def attention_checks_for(study: Study) -> int:
    """How many checks a visit gets: two, since Prolific needs two failures to reject work of five minutes or more."""
    return min(2, study.tasks_per_visit - 1) if study.has_checks else 0


def attention_check_due(visit: Visit) -> int | None:
    """The number of the check to ask before the next task. They are spread evenly over the visit."""
    number = visit.attention_done + 1
    if number <= visit.attention_due and visit.tasks_done >= number * visit.tasks_due // (visit.attention_due + 1):
        return number
    return None
