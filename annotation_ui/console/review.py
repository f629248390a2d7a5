"""The review queue and its audit trail."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import Id, Text, page_of, valid_fields
from annotation_ui.console.posting import report, send_back
from annotation_ui.console.site import REVIEW, needs, page, staff
from collector.core.errors import InputError
from collector.crowd import bulk_settling, review, review_filters
from collector.models import Annotation, Assignment, Check, Decision, Dissent, Study

REASONS = (
    "Copied text",
    "Template",
    "Not about this painting",
    "Does not explain the feeling",
    "Personal information",
    "Offensive",
)


class FilterForm(forms.Form):
    flag = forms.ChoiceField(choices=list(review_filters.LABELS.items()))


class QueueForm(FilterForm):
    at = forms.IntegerField(min_value=0)
    answer = Id()


class DecisionForm(FilterForm):
    decision = Text()  # a verdict and its scope, such as "excluded:participant"
    reason = Text()
    at = forms.IntegerField(min_value=0)
    seen_version = Text()
    seen_decision = Id()
    seen_answers = Text(empty_value=None)


def queue_address(study_id: int, flag: str | None, **more: int | None) -> str:
    query = urlencode({name: value for name, value in ({"flag": flag} | more).items() if value is not None})
    return reverse("admin:review", args=[study_id]) + (f"?{query}" if query else "")


def _filters(study: Study, chosen: str | None) -> list[dict[str, Any]]:
    """The filters to offer: none, those that match anything, and the chosen one. F leads to the one after it."""
    counts = review.flag_counts(study)
    flags = [None, *(flag for flag in review_filters.LABELS if flag in counts or flag == chosen)]
    following = flags[(flags.index(chosen) + 1) % len(flags)]
    return [
        {
            "label": review_filters.LABELS[flag] if flag else "All",
            "count": counts.get(flag, 0) if flag else None,
            "address": queue_address(study.pk, flag),
            "is_chosen": flag == chosen,
            "is_next": flag == following,
            "is_flag": flag != review_filters.NO_EVIDENCE,
        }
        for flag in flags
    ]


@needs(REVIEW)
def studies(request: HttpRequest) -> HttpResponse:
    waiting = (
        review.unreviewed().filter(study=OuterRef("pk")).values("study").annotate(count=Count("pk")).values("count")
    )
    listed = (
        Study.objects.exclude(state=Study.State.DRAFT)
        .order_by("-pk")
        .annotate(waiting=Subquery(waiting), flagged=Subquery(waiting.filter(suspicion__gt=0)))
    )
    return page(request, "reviews", "Review", studies=listed)


@needs(REVIEW)
def queue(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    asked = valid_fields(QueueForm(request.GET))
    flag = asked.get("flag")
    waiting, filters = review.queue(study, flag), _filters(study, flag)
    chosen = next(each for each in filters if each["is_chosen"])
    count = chosen["count"] if flag else waiting.count()
    place = min(asked.get("at", 0), max(count - 1, 0))
    wanted = asked.get("answer") or next(iter(waiting.values_list("pk", flat=True)[place : place + 1]), 0)
    answers = study.assignments.filter(status__in=Assignment.ANSWERS)
    answer = answers.select_related("anchor__painting", "choice", "participant", "visit").filter(pk=wanted).first()
    context: dict[str, Any] = {
        "study": study,
        "count": count,
        "place": place,
        "flag": flag,
        "filters": filters,
        "chosen": chosen,
        "in_progress": bulk_settling.in_progress(study).exists(),
        "answer": answer,
        "reasons": REASONS,
        "last": study.decisions.filter(reviewer=staff(request), undone_at=None).order_by("pk").last(),
    }
    if answer:
        # By their visits: given the study, SQLite would walk through all its answers.
        visits = list(answer.participant.visits.filter(study=study).values_list("pk", flat=True))
        theirs = Annotation.objects.filter(participant=answer.participant, assignment__visit__in=visits)
        # Sorted here: given an order and a limit, PostgreSQL would walk back through everybody's annotations.
        latest = sorted(theirs.exclude(assignment=answer).values_list("pk", flat=True))[-12:]
        seen = review.as_seen(study, [answer])[answer.pk]  # before the decisions, so that it names none unshown
        decisions = list(review.decisions_on(answer))
        context |= {
            "seen": seen,
            "decisions": [review.describe(each) for each in decisions],
            "annotation": theirs.filter(assignment=answer).first(),
            "dissent": Dissent.objects.filter(assignment=answer).first(),
            "flags": answer.flags.all(),
            "resembled": Annotation.objects.filter(pk=answer.resembles or 0).first(),
            "others": Annotation.objects.filter(pk__in=latest).select_related("painting", "assignment").order_by("-pk"),
            "their_count": review.by_same_author(answer).count(),
            "attention": list(answer.visit.checks.filter(kind=Check.Kind.ATTENTION).values_list("passed", flat=True)),
        }
    return page(request, "review", f"Review {study}", **context)


@needs(REVIEW)
@require_POST
def decide(request: HttpRequest, assignment_id: int) -> HttpResponse:
    answer = get_object_or_404(Assignment, pk=assignment_id)
    posted = valid_fields(DecisionForm(request.POST))
    verdict, _, scope = posted["decision"].partition(":")
    queue = queue_address(answer.study_id, posted.get("flag"), at=posted.get("at", 0))
    version = posted["seen_version"] or review.answer_version(answer)
    try:
        review.decide(
            answer,
            verdict,
            reviewer=staff(request),
            reason=posted["reason"],
            whole_participant=scope == "participant",
            seen=review.Seen(version, posted.get("seen_decision", 0), posted["seen_answers"]),
        )
    except InputError as error:
        if Assignment.objects.filter(pk=answer.pk, status__in=Assignment.ANSWERS).exists():
            return send_back(request, str(error), to=f"{queue}&answer={answer.pk}")
        return send_back(request, str(error), to=queue, typed={})
    return redirect(queue)


@needs(REVIEW)
@require_POST
def undo(request: HttpRequest, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=decision_id)
    undone = review.undo(decision, reviewer=staff(request))
    report(request, undone, "The decision is undone.", "That decision had been undone already.")
    flag = valid_fields(FilterForm(request.POST)).get("flag")
    if decision.is_bulk:
        return redirect(queue_address(decision.study_id, flag or decision.flag))
    theirs = review.queue(decision.study, flag).filter(participant=decision.participant_id).values_list("pk", flat=True)
    return redirect(queue_address(decision.study_id, flag, answer=decision.assignment_id or theirs.first()))


@needs(REVIEW)
def trail(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    decisions = study.decisions.select_related("participant", "reviewer", "undone_by").order_by("-pk")
    rows = page_of(decisions, request, size=50)
    for decision in rows:
        decision.flag_label = review_filters.LABELS.get(decision.flag)
        decision.people_left = bulk_settling.people_left(decision)
    busy = any(decision.in_progress for decision in rows)
    return page(request, "trail", f"Decisions in {study}", study=study, rows=rows, busy=busy)
