"""The task's page, and reading the answer that it posts."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from django.http import HttpResponse
from django.utils.html import escape
from django.utils.safestring import mark_safe

from annotation_ui.participant.forms import AnswerForm
from annotation_ui.participant.pages import Pages, form_status
from annotation_ui.pictures import grant_pass, picture_url
from collector.collecting.answers import NO_IMAGE, Answer, InvalidAnswer, check_answer
from collector.collecting.kinds import kind_of
from collector.collecting.scales import column_of, shown_scales
from collector.collecting.tasks import Picture, Task
from collector.collecting.words import WORD_PATTERN
from collector.core.edits import version_of
from collector.languages.phrasebook import Phrasebook
from collector.languages.phrasebook import translate as _
from collector.models import Assignment, Label
from collector.pictures.renditions import LARGE, MEDIUM, THUMBNAIL

MANY_LABELS = 12  # more get smaller buttons


class ShownLabel(NamedTuple):
    key: str
    pole: int
    name: str
    definition: str


def read_answer(pages: Pages, form: AnswerForm, task: Task, participant_id: int) -> Answer | HttpResponse:
    """The posted answer, or the page again with a refusal or a question.

    The page's buttons post with `?ask`, so that nothing is discarded or guessed without asking. Its value is the
    version of the text that the participant has agreed to discard.
    """
    values, agreed = form.answer_values, pages.request.GET.get("ask")
    if agreed is None and not values["upsetting"] and values["choice"].isdecimal():
        values["upsetting"] = [str(task.painting_id), values["choice"]]  # what the question would have ticked
    try:
        answer = check_answer(pages.study, task, participant_id, pages.setup.labels, **values)
    except InvalidAnswer as invalid:
        return task_page(pages, task, problems=invalid.problems)
    if agreed is None or answer.utterance:
        return answer
    if answer.status == Assignment.Status.UPSETTING and task.candidates and not agreed:
        return task_page(pages, task, asking="which")
    if values["utterance"].strip() and agreed != _text_version(pages):
        return task_page(pages, task, asking="discard")
    return answer


def _text_version(pages: Pages) -> str:
    return version_of(pages.request.POST.get("utterance", "").split())


def _as_fields(pages: Pages, task: Task, saved: Answer) -> dict[str, str]:
    """The form's values that would give this answer."""
    fields = {"utterance": saved.utterance} | {column_of(key): str(point) for key, point in saved.ratings.items()}
    if task.candidates and not saved.skipped:
        fields["choice"] = str(saved.choice or NO_IMAGE)
    if saved.emotion is not None:
        fields["emotion"] = pages.setup.labels[saved.emotion].key
    return fields


@lru_cache(maxsize=1024)  # a change of the labels brings new phrasebooks
def _shown(phrasebook: Phrasebook, label: Label) -> ShownLabel:
    pick = phrasebook.pick
    return ShownLabel(label.key, label.pole, pick(label.names, label.english_name), pick(label.definitions))


def _votes(pages: Pages, task: Task) -> list[tuple[str, int, int]]:
    """The name, count and pole of each label that the anchor has votes for, the commonest first."""
    counted = [(pages.setup.labels[number], count) for number, count in enumerate(task.votes) if count]
    counted.sort(key=lambda pair: (-pair[1], pair[0].position))
    return [(_shown(pages.phrasebook, label).name, count, label.pole) for label, count in counted]


def _layout(offered: list[Label]) -> str:
    """Where there are as many positive labels as negative ones, each pole gets a column."""
    poles = Counter(label.pole for label in offered)
    classes = {"by-pole": poles[1] == poles[-1], "many": len(offered) > MANY_LABELS}
    return " ".join(name for name, applies in classes.items() if applies)


def task_page(
    pages: Pages,
    task: Task,
    pictures: tuple[Picture | None, list[Picture]] | None = None,
    *,
    problems: Mapping[str, str] | None = None,
    asking: str = "",
    saved: Answer | None = None,
) -> HttpResponse:
    """Render a task. With `saved`, the page shows the answer that the task has already, and offers to replace it."""
    visit, posted, kind, labels = pages.visit, pages.request.POST, kind_of(pages.study), pages.setup.labels
    assert visit
    anchor, grid = pictures or task.pictures(visit.participant_id)
    offered = kind.offered_labels(task, labels)
    none_felt = _("On a closer look, I feel none of these")
    if len(offered) == 4:
        none_felt = _("On a closer look, I feel none of these four")
    response = pages.render(
        kind.template,
        form_status(pages.request, refused=bool(problems or asking), saved=bool(saved)),
        task=task,
        anchor=anchor,
        grid=grid,
        tiles=_tiles(grid, posted.get("choice", "")),
        votes=[] if pages.study.hide_votes else _votes(pages, task),
        emotions=[_shown(pages.phrasebook, label) for label in offered],
        layout=_layout(offered),
        none_felt=none_felt,
        scales=shown_scales(pages.study, pages.phrasebook),
        number=min(visit.tasks_done + 1, visit.tasks_due),
        posted=posted,
        emotion=posted.get("emotion"),
        found_none=posted.get("choice") == NO_IMAGE,
        problems=dict.fromkeys(("choice", "emotion", "utterance"), "") | dict(problems or {}),
        asking=asking,
        agreed=_text_version(pages) if asking else pages.request.GET.get("ask", ""),
        saved=saved,
        saved_fields=saved and _as_fields(pages, task, saved),
        saved_emotion=saved and saved.emotion is not None and _shown(pages.phrasebook, labels[saved.emotion]).name,
        word_pattern=WORD_PATTERN,
    )
    grant_pass(response)
    return response


def _tiles(grid: list[Picture], chosen: str) -> str:
    """The grid's markup. In the template, these 24 tiles made a task 6% to 11% slower."""
    name, enlarge = escape(_("Painting {number}")), escape(_("Enlarge painting {number}"))
    return mark_safe(
        "".join(
            f'<div class="tile"><input type="radio" name="choice" id="c{pk}" value="{pk}" required'
            f'{" checked" if str(pk) == chosen else ""} data-medium="{picture_url(digest, MEDIUM)}">'
            f'<label for="c{pk}"><img src="{picture_url(digest, THUMBNAIL)}" '
            f'alt="{name.replace("{number}", str(number))}" '
            f'width="{width}" height="{height}"></label><a class="zoom" href="{picture_url(digest, LARGE)}" '
            f'target="_blank" aria-label="{enlarge.replace("{number}", str(number))}"></a></div>'
            for number, (pk, digest, width, height) in enumerate(grid, 1)
        )
    )
