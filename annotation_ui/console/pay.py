"""The ledger, bonuses and the key table. For admins only, since they show recruiters' ids."""

import csv
from decimal import Decimal, InvalidOperation

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotation_ui.console.site import ADMIN, back, needs, number_in, page
from collector import jobs
from collector.crowd import pay, syncing
from collector.errors import InputError
from collector.models import BonusBatch, Report, Study, Visit
from collector.spreadsheets import defused

Payment = Visit.Payment
MARKS = {"paid": Payment.PAID, "waive": Payment.WAIVED, "unmark": Payment.NOT_DUE}


@needs(ADMIN)
def ledger(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    earlier = study.visits.filter(participant=OuterRef("participant"), pk__lt=OuterRef("pk"))
    visits = study.visits.select_related("participant").annotate(repeat=Exists(earlier)).order_by("-pk")
    if (payment := request.GET.get("payment")) in Payment.values:
        visits = visits.filter(payment=payment)
    if search := request.GET.get("q", "").strip():
        visits = visits.filter(
            Q(recruiter_participant_id=search) | Q(submission_id=search) | Q(participant__pseudonym=search)
        )
    rows = Paginator(visits, 100).get_page(request.GET.get("page"))
    return page(
        request,
        "pay",
        f"Pay for {study}",
        study=study,
        rows=rows,
        visits=[(visit, pay.remark(visit)) for visit in rows],
        totals=pay.totals(study),
        hourly=pay.hourly_rate(study),
        payments=Payment.choices,
        can_sync=syncing.syncable().filter(pk=study.pk).exists(),
        sync=Report.objects.filter(name=syncing.sync_report(study.pk)).first(),
        batches=study.bonus_batches.annotate(count=Count("visits"), amount=Sum("visits__bonus")).order_by("-pk"),
    )


@needs(ADMIN)
@require_POST
def act(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    action = request.POST.get("action", "")
    if action in ("sync", "approve", "approve-all") and not syncing.syncable().filter(pk=study.pk).exists():
        raise InputError("This needs DIPTYCH_PROLIFIC_TOKEN and the study's id at Prolific.")
    messages.success(request, _for_study(request, study, action) or _for_ticked(request, study, action))
    return back(request)


def _for_study(request: HttpRequest, study: Study, action: str) -> str:
    match action:
        case "sync":
            jobs.request(jobs.Kind.SYNC_PROLIFIC, study_id=study.pk)
            return "Asking Prolific. Reload this page in a moment."
        case "approve-all":
            return f"Approvals being sent: {pay.request_approval(study, study.visits.exclude(pay.MOSTLY_SKIPPED))}."
        case "batch":
            return f"New bonus batches: {len(pay.batch_bonuses(study))}."
        case "batch-paid":
            pay.mark_batch_paid(get_object_or_404(study.bonus_batches, pk=number_in(request.POST.get("batch"))))
            return "The batch is marked as paid."
        case "batch-void":
            pay.void_batch(get_object_or_404(study.bonus_batches, pk=number_in(request.POST.get("batch"))))
            return "The batch is void, and its bonuses can be changed."
        case "purge":
            pay.purge_ids(study)
            return "The recruiter's ids are erased."
    return ""


def _for_ticked(request: HttpRequest, study: Study, action: str) -> str:
    visits = study.visits.filter(pk__in=map(number_in, request.POST.getlist("visit")))
    ids = list(visits.values_list("pk", flat=True))
    if not ids:
        raise InputError("Tick at least one visit.")
    if action in MARKS:
        return f"Visits changed: {pay.set_payment(study, ids, MARKS[action])}."
    match action:
        case "approve":
            return f"Approvals being sent: {pay.request_approval(study, visits)}."
        case "bonus":
            try:
                amount = Decimal(request.POST.get("amount", ""))
            except InvalidOperation:
                amount = Decimal("NaN")
            return (
                f"Bonuses set: {pay.set_bonus(study, ids, amount)} of {len(ids)}. One that is in a batch cannot change."
            )
        case "keep" | "leave-out":
            for pk in ids:
                pay.update_visit(study, pk, keep_if_returned=action == "keep")
        case "returned" | "not-returned":
            for pk in ids:
                pay.update_visit(study, pk, remote_state="RETURNED" if action == "returned" else "")
        case _:
            raise InputError("Choose what to do with the ticked visits.")
    return f"Visits changed: {len(ids)}."


def _csv_response(name: str, content: str = "") -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


@needs(ADMIN)
def bonus_file(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(BonusBatch, pk=batch_id)
    return _csv_response(f"{batch.study.slug}-bonuses-{batch.pk}", pay.bonus_csv(batch))


@needs(ADMIN)
def key_table(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    response = _csv_response(f"{study.slug}-keys")
    rows = study.visits.order_by("pk").values_list(
        "participant__pseudonym", "recruiter_participant_id", "submission_id", "payment", "pay", "bonus"
    )
    csv.writer(response).writerows([("participant", "recruiter_id", "submission_id", "payment", "pay", "bonus"), *rows])
    return response


@needs(ADMIN)
def replies(request: HttpRequest, study_id: int) -> HttpResponse:
    """What participants said to the researcher's own questions. It may identify them, so no release has it."""
    study = get_object_or_404(Study, pk=study_id)
    response = _csv_response(f"{study.slug}-replies")
    writer = csv.writer(response)
    writer.writerow(["participant", "question", "reply"])
    for pseudonym, given in study.visits.order_by("pk").values_list("participant__pseudonym", "replies"):
        writer.writerows([pseudonym, defused(question), defused(reply)] for question, reply in given.items())
    return response
