"""The texts that a participant reads and agrees to, and their versions."""

from typing import Any

from collector.collecting.kinds import kind_of
from collector.core.edits import version_of
from collector.labels.setup import current_setup
from collector.languages.phrasebook import speaking, to_translate
from collector.languages.phrasebook import translate as _
from collector.models import Study

Texts = dict[str, dict[str, Any]]  # by language, then by name
OWN_WORDS = to_translate(
    "**Use your own words.** Please write every explanation yourself, without AI tools such as ChatGPT. We study what"
    " people feel, so a text that a machine wrote is of no use to us. Simple words and small mistakes are fine, and "
    "so are dictation and spell checkers."
)
# No study can reword this, since it must match what the page sends.
TYPING_NOTICE = to_translate(
    "**How you write.** To check that people write the explanations themselves, the page sends a few summary numbers "
    "with each answer: how much of the text was typed, composed (as by autocorrect), dictated, pasted or inserted at "
    "once; how fast and how evenly it was entered; how many corrections you made; how long you were away from the "
    "page before writing; and any signs that a program controls the browser, such as how long keys are held and "
    "whether Shift is used. No record of your keys leaves your browser, no fingerprint of your device is made, and no"
    " third party is involved. The numbers may be published with your answers, and are erased if you withdraw. By "
    "themselves, they never change your pay or exclude an answer."
)


def current_texts(study: Study) -> Texts:
    """The study's texts in each of its languages: its own, or else the built-in ones."""
    setup, texts = current_setup(), {}
    for language in study.languages:
        own = study.texts.get(language, {})
        with speaking(setup.phrasebook(language)):
            built_in, fixed = _built_in(study), {name: _(text) for name, text in fixed_texts(study).items()}
        if "own_words" in fixed:
            built_in["consent"] += f"\n\n{fixed['own_words']}"
        texts[language] = built_in | own | fixed | {"questions": parse_questions(own.get("questions", []))}
    return texts


def fixed_texts(study: Study) -> dict[str, str]:
    """The English of the paragraphs that are shown beside whatever texts the study has."""
    texts = {"own_words": OWN_WORDS} if study.asks_own_words or study.typing_evidence else {}
    return texts | {"typing_notice": TYPING_NOTICE} if study.typing_evidence else texts


def offer(study: Study) -> str:
    """A version of the consent page, which changes whenever anything on it does."""
    return f"{version_of(current_texts(study))}:{study.tasks_per_visit}:{study.pay:.2f}"


def parse_questions(lines: list[str]) -> list[dict[str, Any]]:
    parts = ([part.strip() for part in line.split("|") if part.strip()] for line in lines)
    return [{"text": line[0], "choices": line[1:]} for line in parts if line]


def headings(questions: list[dict[str, Any]]) -> list[str]:
    """What each reply is stored under. A question that is asked again, such as "Why?", gains its number."""
    texts = [question["text"] for question in questions]
    return [f"{text} ({place + 1})" if text in texts[:place] else text for place, text in enumerate(texts)]


def _built_in(study: Study) -> dict[str, Any]:
    return {
        "title": study.title.strip() or _("How do paintings make you feel?"),
        "instructions": kind_of(study).instructions(study),
        "examples": "",
        "content_notice": _(
            "Some paintings show nudity, violence, death or religious scenes. You can skip any that upsets you."
        ),
        "consent": _(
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
