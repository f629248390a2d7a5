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
from collector.collecting.tasks import Drawn, Task
from collector.core.errors import InputError
from collector.crowd import checks, steps
from collector.labels.setup import current_setup
from collector.languages.phrasebook import speaking
from collector.models import Assignment, Neighbourhood, Study, TextVersion, Visit

Stage = Visit.Stage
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
        pages.visit = Visit(
            study=study, participant_id=0, language=pages.language, text_version=texts, tasks_due=study.tasks_per_visit
        )
    try:
        with speaking(pages.phrasebook):
            response = (_posted if request.method == "POST" else _shown)(pages, step, number)
    except InputError as error:  # a participant's page has no place for the message
        to = reverse("admin:study", args=[study.pk])
        return send_back(request, f"The preview has no task to show. {error}", to=to, typed={})
    response.set_cookie(LANGUAGE_COOKIE, pages.language, path=base, httponly=True, samesite="Lax")
    return response


def _shown(pages: Pages, step: str, number: int) -> HttpResponse:
    if pages.visit is None:
        return pages.consent("")
    match step:
        case "task" | Stage.TASKS:
            return task_page(pages, _sample_task(pages.study, number))
        case "attention":
            return pages.attention(number)
        case "about" | "withdraw":
            return pages.render(step, texts=pages.texts)
    pages.visit.tasks_done = pages.visit.tasks_due
    return pages.of_stage(step, tries_used=max(0, number - 1))


def _posted(pages: Pages, step: str, number: int) -> HttpResponse:
    """Go on as a visit would, but with one task, which all the attention checks follow."""
    study, visit = pages.study, pages.visit
    if visit is None:
        return pages.declined("") if "decline" in pages.request.POST else see_other(f"{pages.base}tutorial/1/")
    following: str
    match step:
        case "tutorial":
            if (passed := views.comprehension_passed(pages)) is None:
                return pages.tutorial(tries_used=number - 1, incomplete=True)
            stage = steps.after_tutorial(passed=passed, attempt=number)
            following = f"tutorial/{number + 1}" if stage == Stage.TUTORIAL else stage
        case "task":
            given = read_answer(pages, AnswerForm(pages.request.POST, study), _sample_task(study, number), 0)
            if not isinstance(given, Answer):
                return given
            following = _attention_or_end(visit, 1)
        case "attention":
            following = _attention_or_end(visit, number + 1)
        case "withdraw":
            following = Stage.WITHDRAWN
        case _:
            following = steps.after(Stage.QUESTIONS if step == "questions" else Stage.DEBRIEF, visit)
    return see_other(f"{pages.base}{following}/")


def _attention_or_end(visit: Visit, number: int) -> str:
    is_due = number <= checks.attention_checks_for(visit.study)
    return f"attention/{number}" if is_due else steps.after(Stage.TASKS, visit)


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
    grid = kind_of(study).draw_grid(study, Drawn(painting_id, sign, fixed, bytes(neighbours or b"")), person=0) or []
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
