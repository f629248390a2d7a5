"""Comprehension and attention checks, in the forms that Prolific allows."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from collector.models import Study, Visit

COMPREHENSION_TRIES = 2


@dataclass
class Question:
    name: str
    text: str
    choices: list[tuple[str, str]]
    right: tuple[str, ...]


def comprehension_questions(study: Study) -> list[Question]:
    if study.contrastive:
        task = Question(
            "task",
            _("The first painting made people feel content. Which painting should you choose?"),
            [
                ("same", _("The one that makes me feel most content")),
                ("opposite", _("One that gives me a negative feeling, such as sadness or fear")),
                ("best", _("The one that is painted best")),
            ],
            ("opposite",),
        )
    else:
        task = Question(
            "task",
            _("Which emotion should you choose for a painting?"),
            [
                ("artist", _("The one that the artist intended")),
                ("mine", _("The one closest to what I feel")),
                ("others", _("The one that most people would choose")),
            ],
            ("mine",),
        )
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
    return [task, explanation]


def attention_question(number: int) -> Question:
    """An explicit instruction, then a nonsense statement. Neither relies on memory or on taste."""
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
    """Two, since Prolific needs two failures to reject work of five minutes or more."""
    return min(2, study.tasks_per_visit - 1) if study.has_checks else 0


def attention_check_due(visit: Visit) -> int | None:
    """The number of the check to ask before the next task. They are spread evenly over the visit."""
    number = visit.attention_done + 1
    if number <= visit.attention_due and visit.tasks_done >= number * visit.tasks_due // (visit.attention_due + 1):
        return number
    return None
