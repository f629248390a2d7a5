"""Walks staff through a study's pages with a visit that is never saved."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from annotation_ui.console.posting import send_back, stores_nothing
from annotation_ui.console.site import ADMIN, needs
from annotation_ui.participant import views
from annotation_ui.participant.forms import AnswerForm
from annotation_ui.participant.languages import asked_language
from annotation_ui.participant.pages import Pages
from annotation_ui.participant.sessions import see_other
from annotation_ui.participant.task_form import read_answer, task_page
from collector.collecting import study_texts
from collector.collecting.anchors import plan_anchors
from collector.collecting.answers import Answer
from collector.collecting.kinds import kind_of
from collector.collecting.tasks import Task
from collector.core.errors import InputError
from collector.crowd import checks
from collector.labels.setup import current_setup
from collector.languages.phrasebook import speaking
from collector.models import Assignment, Neighbourhood, Study, TextVersion, Visit

LANGUAGE_COOKIE = "preview-language"


@needs(ADMIN)
@stores_nothing
def preview(request: HttpRequest, study_id: int, step: str = "", number: int = 0) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    remembered = request.COOKIES.get(LANGUAGE_COOKIE)
    language = (
        remembered
        if step not in ("", "consent") and remembered in study.languages
        else asked_language(request, study.languages)
    )
    base = reverse("admin:preview", args=[study.pk])
    pages = Pages(request, study, current_setup(), base, str(language), preview=True)
    if step not in ("", "consent"):
        texts = TextVersion(texts=study_texts.current_texts(study))
        pages.visit = Visit(study=study, participant_id=0, text_version=texts, tasks_due=study.tasks_per_visit)
    try:
        with speaking(pages.phrasebook):
            response = (_posted if request.method == "POST" else _shown)(pages, step, number)
    except InputError as error:  # a participant's page has no place for the message
        to = reverse("admin:study", args=[study.pk])
        return send_back(request, f"The preview has no task to show. {error}", to=to, typed={})
    response.set_cookie(LANGUAGE_COOKIE, pages.language, path=base, httponly=True, samesite="Lax")
    return response


def _shown(pages: Pages, step: str, number: int) -> HttpResponse:
    study = pages.study
    if pages.visit is None:
        return pages.consent("")
    match step:
        case "tutorial":
            return pages.tutorial(tries_used=max(0, number - 1))
        case "task":
            return task_page(pages, _sample_task(study, number))
        case "after-task" if checks.attention_checks_for(study):
            return pages.attention(1)
        case "attention":
            return pages.attention(number)
        case "after-task" | "questions" if pages.texts["questions"]:
            return pages.questions()
        case "after-task" | "questions" | "debrief" if study.recruited:
            return pages.debrief()
        case "about":
            return pages.render("about", texts=pages.texts)
        case "withdraw":
            return pages.render("withdraw")
    pages.visit.tasks_done = pages.visit.tasks_due
    return pages.complete()


def _posted(pages: Pages, step: str, number: int) -> HttpResponse:
    match step:
        case "consent":
            if "decline" in pages.request.POST:
                return pages.declined("")
            following = "tutorial/1"
        case "tutorial":
            passed = views.comprehension_passed(pages)
            if passed is None:
                return pages.tutorial(tries_used=number - 1, incomplete=True)
            if not passed and number >= checks.COMPREHENSION_TRIES:
                return pages.failed_check()
            following = "task" if passed else f"tutorial/{number + 1}"
        case "task":
            given = read_answer(
                pages, AnswerForm(pages.request.POST, pages.study), _sample_task(pages.study, number), participant_id=0
            )
            if not isinstance(given, Answer):
                return given
            following = "after-task"
        case "attention":
            following = f"attention/{number + 1}" if number < checks.attention_checks_for(pages.study) else "questions"
        case "withdraw":
            return pages.withdrawn()
        case _:
            following = "debrief" if step == "questions" else "complete"
    return see_other(f"{pages.base}{following}/")


def _sample_task(study: Study, painting_id: int) -> Task:
    """A task for an anchor that the study has or would have. It goes by the painting's id."""
    columns = ("painting_id", "sign", "votes", "fixed_candidates")
    if study.state == Study.State.DRAFT:
        rows = plan_anchors(study).filter(hidden=False).select(columns).rows()
        row = next((row for row in rows if row[0] == painting_id), rows[0])
    else:
        anchors = study.anchors.order_by("hidden", "pk").values_list(*columns)
        row = anchors.filter(painting=painting_id).first() or anchors[0]
    painting_id, sign, votes, fixed = row
    neighbours = Neighbourhood.objects.filter(painting=painting_id).values_list("ids", flat=True).first()
    grid = kind_of(study).draw_grid(painting_id, bytes(neighbours or b""), fixed, person=0) or []
    return Task(
        id=painting_id,
        status=Assignment.Status.LEASED,
        leased_at=timezone.now(),
        expires_at=timezone.now(),
        candidates=[pk for pk, _ in grid],
        ranks=[rank for _, rank in grid],
        anchor_id=0,
        painting_id=painting_id,
        sign=sign,
        votes=[int(count) for count in votes.split(",")],
    )
