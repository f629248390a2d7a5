"""The steps of a visit."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotation_ui.participant import entrance
from annotation_ui.participant.pages import Pages
from annotation_ui.participant.recovery import keeping_the_text
from annotation_ui.participant.sessions import participant_view, see_other, visit_step
from collector.collecting import leases
from collector.collecting.answers import Answer, Refused, check_answer
from collector.collecting.leases import NoTask
from collector.collecting.tasks import Task, load_task
from collector.crowd import checks, visits
from collector.crowd.recruiters import Refusal, TurnedAway
from collector.models import Assignment, Visit

Stage = Visit.Stage


@require_safe
@participant_view
def home(pages: Pages) -> HttpResponse:
    """One address shows whatever comes next, so that reopening the link always resumes."""
    if response := entrance.arrive(pages):
        return response
    visit = pages.visit
    assert visit
    if visits.has_lapsed(visit):
        raise TurnedAway(Refusal.FULL)
    match visit.stage:
        case Stage.TASKS:
            return _next_task(pages, visit)
        case Stage.TUTORIAL:
            return pages.tutorial(tries_used=visits.comprehension_tries_used(visit))
        case Stage.QUESTIONS:
            return pages.questions()
        case Stage.DEBRIEF:
            return pages.debrief()
        case Stage.FAILED_CHECK:
            return pages.failed_check()
        case Stage.WITHDRAWN:
            return pages.withdrawn()
    return pages.complete(just_now="finished" in pages.request.GET)


def _next_task(pages: Pages, visit: Visit) -> HttpResponse:
    if number := checks.attention_check_due(visit):
        return pages.attention(number)
    task = leases.current_task(visit)
    if isinstance(task, Task):
        anchor, grid = task.pictures()
        if anchor and (grid or not pages.study.contrastive):
            visits.stop_waiting_for_work(visit)
            return pages.task(task, anchor, grid)
        leases.end_leases(visit.assignments.all(), Assignment.Status.UNAVAILABLE)
    elif task is NoTask.WAIT:
        visits.start_waiting(visit)
        return pages.waiting()
    elif task is NoTask.NO_WORK:
        visits.finish_tasks(visit)
    return see_other(pages.base)


def comprehension_passed(pages: Pages) -> bool | None:
    """None while a question is unanswered, which costs no try."""
    posted = pages.request.POST
    questions = checks.comprehension_questions(pages.study) if pages.study.has_checks else []
    if any(posted.get(question.name) not in dict(question.choices) for question in questions):
        return None
    return all(posted[question.name] in question.right for question in questions)


@visit_step
def tutorial(pages: Pages, visit: Visit, attempt: int) -> HttpResponse | None:
    passed = comprehension_passed(pages)
    if passed is None:
        return pages.tutorial(tries_used=visits.comprehension_tries_used(visit), incomplete=True)
    visits.finish_tutorial(visit, attempt=attempt, passed=passed)
    return None


def posted_answer(pages: Pages, task: Task, participant_id: int) -> Answer:
    fields = {name: pages.request.POST.get(name, "") for name in ("choice", "emotion", "utterance", "exit")}
    return check_answer(pages.study, task, participant_id, **fields)


@keeping_the_text
@partial(visit_step, also_get=True)
def answer(pages: Pages, visit: Visit, assignment_id: int) -> HttpResponse | None:
    """A GET shows the task again, for somebody whose lease ran out over an unsent text."""
    task = load_task(visit.pk, assignment_id)
    if task is None and pages.request.method == "POST":
        raise Http404
    if task is None or not task.is_open:
        return None
    if pages.request.method != "POST":
        anchor, grid = task.pictures()
        return pages.task(task, anchor, grid) if anchor else None
    try:
        checked = posted_answer(pages, task, visit.participant_id)
    except Refused as refused:
        return pages.task(task, *task.pictures(), refused.problems)
    pasted = pages.request.POST.get("pasted", "")
    quarters = int(pasted) if pasted in ("0", "1", "2", "3", "4") else None
    visits.submit(visit, task, checked, device=_device(pages.request), pasted=quarters)
    return None


def _device(request: HttpRequest) -> str:
    agent = request.headers.get("User-Agent", "")
    if "iPad" in agent or "Tablet" in agent or ("Android" in agent and "Mobi" not in agent):
        return "tablet"
    return "phone" if "Mobi" in agent else "desktop"


@visit_step
def still_here(pages: Pages, visit: Visit) -> HttpResponse:
    if not checks.attention_check_due(visit):
        leases.keep_alive(visit)
    return HttpResponse(status=204)


@visit_step
def attention(pages: Pages, visit: Visit, number: int) -> HttpResponse | None:
    reply = pages.request.POST.get("reply", "")
    if reply not in dict(checks.attention_question(number).choices):
        return pages.attention(number, incomplete=True)
    visits.answer_attention_check(visit, number=number, reply=reply)
    return None


@visit_step
def stop_waiting(pages: Pages, visit: Visit) -> None:
    if visits.may_stop_waiting(visit):
        visits.finish_tasks(visit)


@keeping_the_text
@visit_step
def questions(pages: Pages, visit: Visit) -> HttpResponse | None:
    asked = range(len(pages.texts["questions"]))
    replies = {number: pages.request.POST.get(f"reply-{number}", "").replace("\r\n", "\n") for number in asked}
    if any(len(reply) > visits.MAX_REPLY_CHARACTERS for reply in replies.values()):
        return pages.questions(too_long=True)
    visits.answer_questions(visit, replies)
    return None


@visit_step
def finish(pages: Pages, visit: Visit) -> HttpResponse:
    visits.finish_debrief(visit)
    return see_other(f"{pages.base}?finished")


@participant_view
def withdraw(pages: Pages) -> HttpResponse:
    if pages.visit and pages.request.method != "POST":
        return pages.render("withdraw")
    if pages.visit:
        visits.withdraw(pages.visit)
    return see_other(pages.base)


@require_safe
@participant_view
def about(pages: Pages) -> HttpResponse:
    """The instructions and the consent text again, and the way to go on elsewhere."""
    if not pages.visit:
        return see_other(pages.base)
    link = pages.request.build_absolute_uri(f"{pages.base}?resume={pages.visit.token}")
    return pages.render("about", texts=pages.texts[pages.language], resume_link=link)
