"""The order of a visit's stages, for real visits and for previews alike."""

from typing import Any

from collector.crowd.checks import COMPREHENSION_TRIES
from collector.models import Visit

Stage = Visit.Stage


def questions_of(visit: Visit) -> list[dict[str, Any]]:
    """The researcher's own questions, as they were when the visit began."""
    return visit.text_version.texts[visit.language]["questions"]


def after_tutorial(*, passed: bool, attempt: int) -> Visit.Stage:
    if passed:
        return Stage.TASKS
    return Stage.FAILED_CHECK if attempt >= COMPREHENSION_TRIES else Stage.TUTORIAL


def after(stage: Visit.Stage, visit: Visit) -> Visit.Stage:
    """The stage that follows the tasks, the questions or the debrief."""
    if stage == Stage.TASKS and questions_of(visit):
        return Stage.QUESTIONS
    # With no recruiter to return to, the debrief is on the last page.
    return Stage.DEBRIEF if stage != Stage.DEBRIEF and visit.study.recruited else Stage.COMPLETE
