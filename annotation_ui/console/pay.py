"""The ledger, bonuses and the key table. For admins only, since they show recruiters' ids."""

import csv
from collections import defaultdict
from decimal import Decimal

from django import forms
from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import Id, Ids, Text, cleaned, page_of, valid_fields
from annotation_ui.console.posting import back, keep_typed, origin, report
from annotation_ui.console.site import ADMIN, needs, page
from collector.core import jobs
from collector.core.errors import InputError
from collector.core.spreadsheets import defused
from collector.crowd import bonuses, ledger, pay, syncing
from collector.crowd.recruiters import recruiter_for
from collector.models import Bonus, BonusBatch, Report, Study, Visit

MOST_NAMED = 10


class FilterForm(forms.Form):
    q = Text()
    payment = forms.ChoiceField(choices=[*Visit.Payment.choices, ("trial", "Trials")], required=False)


class ActionForm(forms.Form):
    action = Text()
    shown_at = forms.DateTimeField(required=False)


class BatchForm(forms.Form):
    batch = Id()


class AmountForm(forms.Form):
    amount = forms.DecimalField(error_messages={"required": bonuses.BAD_AMOUNT, "invalid": bonuses.BAD_AMOUNT})


class TickedForm(forms.Form):
    """The ticked visits. `seen` maps each to the version that the page showed, from a field such as `seen-12`."""

    visit = Ids(error_messages={"required": "Tick at least one visit."})

    def __init__(self, data: QueryDict, *, version_field: str) -> None:
        super().__init__(data)
        self.version_field = version_field

    def clean(self) -> dict[str, dict[int, str | None]]:
        ticked = self.cleaned_data.get("visit", [])
        return {"seen": {pk: self.data.get(f"{self.version_field}-{pk}") for pk in ticked}}


@needs(ADMIN)
def ledger_page(request: HttpRequest, study_id: int) -> HttpResponse:
    shown_at = timezone.now()
    study = get_object_or_404(Study, pk=study_id)
    earlier = study.visits.filter(participant=OuterRef("participant"), pk__lt=OuterRef("pk"))
    visits = study.visits.select_related("participant").prefetch_related("bonuses").order_by("-pk")
    wanted = valid_fields(FilterForm(request.GET))
    if wanted.get("payment") == "trial":
        visits = visits.exclude(trial=Visit.Trial.NO)
    elif wanted.get("payment"):
        visits = visits.filter(payment=wanted["payment"])
    if search := wanted["q"]:
        visits = visits.filter(
            Q(recruiter_participant_id=search) | Q(submission_id=search) | Q(participant__pseudonym=search)
        )
    visits = visits.annotate(repeat=Exists(earlier), mostly_skipped=ledger.MOSTLY_SKIPPED)
    rows = page_of(visits, request, size=100)
    can_sync = syncing.syncable().filter(pk=study.pk).exists()
    approvable = list(ledger.approvable(study).values_list("pay").annotate(Count("pk"))) if can_sync else []
    return page(
        request,
        "pay",
        f"Pay for {study}",
        study=study,
        rows=rows,
        visits=[
            (each, ledger.remark(each, mostly_skipped=each.mostly_skipped), ledger.version(each), bonuses.version(each))
            for each in rows
        ],
        totals=pay.totals(study),
        hourly=pay.hourly_rate(study),
        payments=Visit.Payment.choices,
        actions=_actions(study, can_sync),
        can_sync=can_sync,
        shown_at=shown_at.isoformat(),
        to_approve=sum(count for _, count in approvable),
        to_approve_sum=sum(amount * count for amount, count in approvable),
        trials=study.visits.filter(trial=Visit.Trial.HELD).count(),
        sync=Report.objects.filter(name=syncing.sync_report(study.pk)).first(),
        batches=bonuses.listed(study),
    )


def _actions(study: Study, can_sync: bool) -> list[tuple[str, str]]:
    has_submissions = recruiter_for(study).has_submissions
    offered = [
        (can_sync, "approve", "Approve at Prolific"),
        (True, "paid", "Mark as paid"),
        (True, "owed", "Mark as owed"),
        (True, "waive", "Mark as not owed"),
        (True, "unmark", "Take such a mark back"),
        (study.recruited, "bonus", "Set the bonus to the amount"),
        (study.recruited, "another-bonus", "Give another bonus of the amount"),
        (has_submissions and not can_sync, "returned", "Mark as returned"),
        (has_submissions and not can_sync, "not-returned", "Mark as not returned"),
        (has_submissions, "keep", "Keep the answers if returned"),
        (has_submissions, "leave-out", "Leave the answers out if returned"),
        (has_submissions, "keep-trial", "Keep the trial, as a real visit"),
        (has_submissions, "hold-trial", "Hold it as a trial again"),
    ]
    return [(action, label) for applies, action, label in offered if applies]


@needs(ADMIN)
@require_POST
def act(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    asked = cleaned(ActionForm(request.POST))
    action = asked["action"]
    if action in ("sync", "approve", "approve-all") and not syncing.syncable().filter(pk=study.pk).exists():
        raise InputError("This needs DIPTYCH_PROLIFIC_TOKEN, and a Prolific study whose ids have not been purged.")
    match action:
        case "sync":
            jobs.request(jobs.Kind.SYNC_PROLIFIC, study_id=study.pk)
            messages.info(request, "Asking Prolific. Reload this page in a moment.")
        case "approve-all":
            count = ledger.approve_all(study, shown_at=asked["shown_at"] or timezone.now())
            report(request, count, f"Approvals being sent: {count}.", "Nothing was waiting to be approved.")
        case "batch":
            count = len(bonuses.make_batches(study))
            report(request, count, f"New bonus batches: {count}.", "No bonus that is due was waiting for a batch.")
        case "batch-paid" | "batch-unpaid":
            batch_id = cleaned(BatchForm(request.POST))["batch"]
            changed = bonuses.set_paid(study, batch_id, paid=action == "batch-paid")
            state = "paid" if action == "batch-paid" else "not paid"
            report(request, changed, f"Batch {batch_id} is marked as {state}.", f"It was marked as {state} already.")
        case "batch-void":
            batch_id = cleaned(BatchForm(request.POST))["batch"]
            done = f"Batch {batch_id} is void, and its bonuses can be changed."
            report(request, bonuses.void(study, batch_id), done, f"Batch {batch_id} was void already.")
        case "purge":
            report(request, pay.purge_ids(study), "The recruiter's ids are erased.", "They had been erased already.")
        case _:
            _report_outcome(request, action, _for_ticked(request, study, action))
    return back(request)


def _for_ticked(request: HttpRequest, study: Study, action: str) -> ledger.Outcome:
    seen = cleaned(TickedForm(request.POST, version_field="seen" if action in ledger.MARKS else "bonuses"))["seen"]
    if action in ledger.MARKS:
        return ledger.mark(study, action, seen)
    if action not in ("bonus", "another-bonus"):
        raise InputError("Choose what to do with the ticked visits.")
    amount = cleaned(AmountForm(request.POST))["amount"]
    return bonuses.give(study, amount, seen, another=action == "another-bonus")


def _report_outcome(request: HttpRequest, action: str, outcome: ledger.Outcome) -> None:
    done = "Approvals being sent" if action == "approve" else "Visits changed"
    report(request, outcome.changed, f"{done}: {outcome.changed}.", "Nothing changed.")
    for reason, visits in outcome.left_alone.items():
        names = [visit.recruiter_participant_id or visit.participant.pseudonym for visit in visits]
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        messages.warning(request, f"Left alone: {', '.join(names[:MOST_NAMED])}{more}. {reason}.")
    if outcome.left_alone and not outcome.changed:
        keep_typed(request, origin(request), dict(request.POST.lists()))


def _csv_response(name: str, content: str = "") -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


@needs(ADMIN)
def bonus_file(request: HttpRequest, batch_id: int) -> HttpResponse:
    if not (batch := BonusBatch.objects.filter(pk=batch_id).first()):
        raise InputError(f"There is no batch {batch_id}. It may have been voided.")
    name = f"{batch.study.slug}-bonuses-{batch.pk}{'-already-paid' if batch.paid_at else ''}"
    return _csv_response(name, bonuses.batch_file(batch))


@needs(ADMIN)
def key_table(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    response = _csv_response(f"{study.slug}-keys")
    due: dict[int, Decimal] = defaultdict(Decimal)
    for visit_id, amount in Bonus.objects.filter(pay.BONUS_COUNTS, visit__study=study).values_list("visit", "amount"):
        due[visit_id] += amount
    writer = csv.writer(response)
    writer.writerow(["participant", "recruiter_id", "submission_id", "payment", "pay", "bonus"])
    columns = ("pk", "participant__pseudonym", "recruiter_participant_id", "submission_id", "payment", "pay")
    writer.writerows([*row, f"{due[pk]:.2f}"] for pk, *row in study.visits.order_by("pk").values_list(*columns))
    return response


@needs(ADMIN)
def replies(request: HttpRequest, study_id: int) -> HttpResponse:
    """Download the replies to the researcher's own questions. They may identify people, so no release has them."""
    study = get_object_or_404(Study, pk=study_id)
    response = _csv_response(f"{study.slug}-replies")
    writer = csv.writer(response)
    writer.writerow(["participant", "question", "reply"])
    for pseudonym, given in study.visits.order_by("pk").values_list("participant__pseudonym", "replies"):
        writer.writerows([pseudonym, defused(question), defused(reply)] for question, reply in given.items())
    return response
