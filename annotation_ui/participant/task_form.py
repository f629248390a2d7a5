"""The task's page, and reading the answer that it posts."""

from collections.abc import Mapping

from django.http import HttpResponse
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation_ui.participant.pages import Pages, form_status
from annotation_ui.participant.templating import translator
from annotation_ui.pictures import grant_pass, picture_url
from collector.collecting.answers import NO_IMAGE, Answer, InvalidAnswer, check_answer, version_of
from collector.collecting.tasks import Picture, Task
from collector.collecting.words import WORD_PATTERN
from collector.emotions import BY_LABEL, Emotion
from collector.models import Assignment
from collector.pictures.renditions import LARGE, MEDIUM, THUMBNAIL

EMOTION_NAMES = {
    Emotion.AMUSEMENT: gettext_noop("Amusement"),
    Emotion.AWE: gettext_noop("Awe"),
    Emotion.CONTENTMENT: gettext_noop("Contentment"),
    Emotion.EXCITEMENT: gettext_noop("Excitement"),
    Emotion.ANGER: gettext_noop("Anger"),
    Emotion.DISGUST: gettext_noop("Disgust"),
    Emotion.FEAR: gettext_noop("Fear"),
    Emotion.SADNESS: gettext_noop("Sadness"),
    Emotion.SOMETHING_ELSE: gettext_noop("Something else"),
}


def read_answer(pages: Pages, task: Task, participant_id: int) -> Answer | HttpResponse:
    """The posted answer, or the page again with a refusal or a question.

    The page's buttons post with `?ask`, so that nothing is discarded or guessed without asking. Its value is the
    version of the text that the participant has agreed to discard.
    """
    posted = pages.request.POST
    fields = {name: posted.get(name, "") for name in ("choice", "emotion", "utterance", "exit")}
    agreed, upsetting = pages.request.GET.get("ask"), posted.getlist("upsetting")
    if agreed is None and not upsetting and fields["choice"].isdecimal():
        upsetting = [str(task.painting_id), fields["choice"]]  # what the question would have ticked
    try:
        answer = check_answer(pages.study, task, participant_id, upsetting=upsetting, **fields)
    except InvalidAnswer as invalid:
        return task_page(pages, task, problems=invalid.problems)
    if agreed is None or answer.utterance:
        return answer
    if answer.status == Assignment.Status.UPSETTING and pages.study.contrastive and not agreed:
        return task_page(pages, task, asking="which")
    if fields["utterance"].strip() and agreed != _text_version(pages):
        return task_page(pages, task, asking="discard")
    return answer


def _text_version(pages: Pages) -> str:
    return version_of(pages.request.POST.get("utterance", "").split())


def _as_fields(pages: Pages, saved: Answer) -> dict[str, str]:
    """The form's values that would give this answer."""
    fields = {"utterance": saved.utterance}
    if pages.study.contrastive and not saved.skipped:
        fields["choice"] = str(saved.choice or NO_IMAGE)
    if saved.emotion is not None:
        fields["emotion"] = saved.emotion.label
    return fields


def task_page(
    pages: Pages,
    task: Task,
    pictures: tuple[Picture | None, list[Picture]] | None = None,
    *,
    problems: Mapping[str, str] | None = None,
    asking: str = "",
    saved: Answer | None = None,
) -> HttpResponse:
    """With `saved`, the page shows the answer that the task has already, and offers to replace it."""
    visit, posted, translate = pages.visit, pages.request.POST, translator(pages.language)
    assert visit
    anchor, grid = pictures or task.pictures(visit.participant_id)
    response = pages.render(
        "task" if pages.study.contrastive else "impression",
        form_status(pages.request, refused=bool(problems or asking), saved=bool(saved)),
        task=task,
        anchor=anchor,
        grid=grid,
        chosen_rules=_chosen_rules(grid),
        tiles=_tiles(grid, posted.get("choice", "")),
        votes=[
            (translate(EMOTION_NAMES[emotion]), count, emotion.sign)
            for count, emotion in sorted(zip(task.votes, Emotion, strict=True), key=lambda pair: -pair[0])
            if count
        ],
        emotions=[(emotion.label, translate(EMOTION_NAMES[emotion])) for emotion in task.emotions],
        number=min(visit.tasks_done + 1, visit.tasks_due),
        posted=posted,
        emotion=posted["emotion"] if posted.get("emotion") in BY_LABEL else "",
        found_none=posted.get("choice") == NO_IMAGE,
        problems=dict.fromkeys(("choice", "emotion", "utterance"), "") | dict(problems or {}),
        asking=asking,
        agreed=_text_version(pages) if asking else pages.request.GET.get("ask", ""),
        saved=saved,
        saved_fields=saved and _as_fields(pages, saved),
        word_pattern=WORD_PATTERN,
    )
    grant_pass(response)
    return response


def _tiles(grid: list[Picture], chosen: str) -> str:
    """The grid's markup. In a template, these 24 tiles would take longer than the rest of the page."""
    name, enlarge = escape(_("Painting %(number)s")), escape(_("Enlarge painting %(number)s"))
    return mark_safe(
        "".join(
            f'<div class="tile"><input type="radio" name="choice" id="c{pk}" value="{pk}" required'
            f'{" checked" if str(pk) == chosen else ""} data-medium="{picture_url(digest, MEDIUM)}">'
            f'<label for="c{pk}"><img src="{picture_url(digest, THUMBNAIL)}" alt="{name % {"number": number}}" '
            f'width="{width}" height="{height}"></label><a class="zoom" href="{picture_url(digest, LARGE)}" '
            f'target="_blank" aria-label="{enlarge % {"number": number}}"></a></div>'
            for number, (pk, digest, width, height) in enumerate(grid, 1)
        )
    )


def _chosen_rules(grid: list[Picture]) -> str:
    return mark_safe(
        "".join(
            f".task:has(#c{pk}:checked) .picture{{background-image:url({picture_url(digest, MEDIUM)})}}"
            for pk, digest, *_ in grid
        )
    )
