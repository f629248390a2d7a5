"""The steps of a visit."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST, require_safe

from annotation_ui.participant import cookies, entrance
from annotation_ui.participant.forms import AnswerForm, ChecksForm, RepliesForm
from annotation_ui.participant.pages import Pages
from annotation_ui.participant.recovery import not_saved
from annotation_ui.participant.sessions import participant_view, see_other, visit_step, writing_step
from annotation_ui.participant.task_form import read_answer, task_page
from collector.collecting import leases
from collector.collecting.answers import Answer, saved_answer
from collector.collecting.leases import NoTask
from collector.collecting.tasks import Task, load_task
from collector.collecting.typing_evidence import read_typing
from collector.crowd import checks, erasure, visits
from collector.crowd.recruiters import Reason
from collector.languages.phrasebook import to_translate
from collector.languages.phrasebook import translate as _
from collector.models import Assignment, Visit
from collector.releases.retraction import releases_with

Stage = Visit.Stage


@require_safe
@participant_view
def home(pages: Pages) -> HttpResponse:
    """Show the visit's next page. One address shows whatever comes next, so that reopening the link always resumes."""
    if response := entrance.arrive(pages):
        return response
    visit = pages.visit
    assert visit
    if cookies.back_from_a_break(pages.request, visit):
        return pages.render("welcome_back", drafts=False)
    if visits.has_lapsed(visit):
        return pages.turned_away(Reason.FULL)
    if visit.stage == Stage.TASKS:
        return _next_task(pages, visit)
    tries_used = visits.comprehension_tries_used(visit) if visit.stage == Stage.TUTORIAL else 0
    releases = releases_with(visit) if visit.stage == Stage.WITHDRAWN else []
    return pages.of_stage(visit.stage, tries_used=tries_used, releases=releases)


def _next_task(pages: Pages, visit: Visit) -> HttpResponse:
    if number := checks.attention_check_due(visit):
        return pages.attention(number)
    task = leases.current_task(visit)
    if isinstance(task, Task):
        anchor, grid = task.pictures(visit.participant_id)
        if anchor and (grid or not task.candidates):
            visits.stop_waiting_for_work(visit)
            return task_page(pages, task, (anchor, grid))
        leases.end_leases(visit.assignments.all(), Assignment.Status.UNAVAILABLE)
    elif task is NoTask.WAIT:
        visits.start_waiting(visit)
        return pages.waiting()
    elif task is NoTask.NO_WORK:
        visits.finish_tasks(visit)
    return see_other(pages.base)


def comprehension_passed(pages: Pages) -> bool | None:
    """Whether every answer is right, or None while a question is unanswered, which costs no try."""
    questions = checks.comprehension_questions(pages.study) if pages.study.has_checks else []
    form = ChecksForm(pages.request.POST, questions)
    return all(form.cleaned_data[each.name] in each.right for each in questions) if form.is_valid() else None


@visit_step
def tutorial(pages: Pages, visit: Visit, attempt: int) -> HttpResponse | None:
    passed = comprehension_passed(pages)
    if passed is None:
        return pages.tutorial(tries_used=visits.comprehension_tries_used(visit), incomplete=True)
    visits.finish_tutorial(visit, attempt=attempt, passed=passed)
    return None


@writing_step
def answer(pages: Pages, visit: Visit, assignment_id: int) -> HttpResponse | None:
    request, task = pages.request, load_task(visit.pk, assignment_id)
    if request.method != "POST":
        return task_page(pages, task, saved=None if task.is_open else saved_answer(task)) if task else None
    if task is None:
        return not_saved(request, 404, to_translate("This task belongs to a different visit, so this was not saved."))
    form = AnswerForm(request.POST, pages.study)
    given = read_answer(pages, form, task, visit.participant_id)
    if not isinstance(given, Answer):
        return given
    different = visits.submit(
        visit,
        task,
        given,
        device=_device(request),
        pasted=form.cleaned_data.get("pasted"),
        typing=read_typing(request.POST.get("typing", "")),
        replacing=request.GET.get("replace", ""),
    )
    return task_page(pages, task, saved=different) if different else None


def _device(request: HttpRequest) -> str:
    agent = request.headers.get("User-Agent", "")
    if "iPad" in agent or "Tablet" in agent or ("Android" in agent and "Mobi" not in agent):
        return "tablet"
    return "phone" if "Mobi" in agent else "desktop"


@visit_step
def same_person(pages: Pages, visit: Visit) -> None:
    """Confirm that the same person is back. Like any form that is sent, it ends a break."""


@require_POST
@participant_view
def still_here(pages: Pages) -> HttpResponse:
    """Keep the lease alive. The page's own signal. It ends no break, since anybody may have moved the mouse."""
    if pages.visit and not checks.attention_check_due(pages.visit):
        leases.keep_alive(pages.visit)
    return HttpResponse(status=204)


@visit_step
def attention(pages: Pages, visit: Visit, number: int) -> HttpResponse | None:
    form = ChecksForm(pages.request.POST, [checks.attention_question(number)])
    if not form.is_valid():
        return pages.attention(number, incomplete=True)
    visits.answer_attention_check(visit, number=number, reply=form.cleaned_data["reply"])
    return None


@visit_step
def stop_waiting(pages: Pages, visit: Visit) -> None:
    if visits.may_stop_waiting(visit):
        visits.finish_tasks(visit)


@writing_step
def questions(pages: Pages, visit: Visit) -> HttpResponse | None:
    request, asked = pages.request, len(pages.texts["questions"])
    if request.method != "POST":
        return pages.questions(saved=visit.replies) if asked and visit.completed_at else None
    form = RepliesForm(request.POST, asked)
    if not form.is_valid():
        return pages.questions(too_long=True)
    different = visits.answer_questions(
        visit, list(form.cleaned_data.values()), replacing=request.GET.get("replace", "")
    )
    return pages.questions(saved=different) if different else None


@visit_step
def finish(pages: Pages, visit: Visit) -> HttpResponse:
    visits.finish_debrief(visit)
    return see_other(f"{pages.base}?finished")


@participant_view
def withdraw(pages: Pages) -> HttpResponse:
    if pages.visit is None:
        return pages.render("unknown_visit", 404, heading=_("Nothing has been removed"))
    if pages.request.method == "POST":
        erasure.withdraw(pages.visit)
    elif pages.visit.stage != Stage.WITHDRAWN:
        return pages.render("withdraw", releases=releases_with(pages.visit))
    return see_other(pages.base)


@require_safe
@participant_view
def about(pages: Pages) -> HttpResponse:
    """The instructions and the consent text again, and the way to go on elsewhere."""
    if not pages.visit:
        return pages.render("unknown_visit", 404, heading=_("We are sorry"))
    link = pages.request.build_absolute_uri(f"{pages.base}?resume={pages.visit.token}")
    return pages.render("about", texts=pages.texts, resume_link=link)
