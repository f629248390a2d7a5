"""The texts that a participant reads and agrees to, and their versions."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from collector.collecting.answers import version_of
from collector.models import Study

Texts = dict[str, Any]


def current_texts(study: Study) -> Texts:
    texts: Texts = {"questions": parse_questions(study.questions)}
    for language in study.languages:
        with translation.override(language):
            texts[language] = {name: getattr(study, name).strip() or text for name, text in _built_in(study).items()}
    return texts


def offer(study: Study) -> str:
    """Changes whenever anything on the consent page does."""
    return f"{version_of(current_texts(study))}:{study.tasks_per_visit}:{study.pay:.2f}"


def parse_questions(lines: str) -> list[dict[str, Any]]:
    parts = ([part.strip() for part in line.split("|") if part.strip()] for line in lines.splitlines())
    return [{"text": line[0], "choices": line[1:]} for line in parts if line]


def headings(questions: list[dict[str, Any]]) -> list[str]:
    """What each reply is stored under. A question that is asked again, such as "Why?", gains its number."""
    texts = [question["text"] for question in questions]
    return [f"{text} ({place + 1})" if text in texts[:place] else text for place, text in enumerate(texts)]


def _built_in(study: Study) -> dict[str, str]:
    contrastive = _(
        "1. Look at the first painting, and at how it made other people feel.\n"
        "2. Among the similar paintings, choose the one that most gives **you** the opposite kind of feeling. "
        "If none does, choose “No Image Available”. That is a full answer too.\n"
        "3. Name the emotion that you feel for the painting you chose, and say what in it makes you feel so."
    )
    first_impression = _(
        "1. Look at the painting for a moment.\n"
        "2. Choose the emotion closest to what **you** feel. There is no right answer.\n"
        "3. Say what in the painting makes you feel so."
    )
    return {
        "title": _("How do paintings make you feel?"),
        "instructions": contrastive if study.contrastive else first_impression,
        "content_notice": _(
            "Some paintings show nudity, violence, death or religious scenes. You can skip any that upsets you."
        ),
        "consent_text": _(
            "This research studies the emotions that art evokes. You will look at paintings and write a "
            "sentence about each.\n\n"
            "- **What we keep:** your choices and explanations, the time they take, your language and kind of "
            "device, and roughly how much of each text was pasted. We record no keystrokes.\n"
            "- **Who sees it:** your answers may be published in a research dataset under a random code. "
            "Please write nothing that identifies you. An id from a recruiting site is used only to check "
            "and pay for your work.\n"
            "- **Your choice:** taking part is voluntary. You can stop at any time, or withdraw to have your "
            "answers removed. Copies of the dataset that were already shared cannot be recalled.\n\n"
            "By agreeing, you confirm that you are at least 18 years old."
        ),
        "debrief": _(
            "Collections of captions about art lean toward pleasant feelings, and similar paintings tend to get "
            "similar words. Your answers help to balance that, so that computers can learn which details "
            "make a picture feel the way it does."
        ),
    }
