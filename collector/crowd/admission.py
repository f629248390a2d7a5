"""Decides who may begin a visit, and begins it."""

from datetime import timedelta

from django.db.models import F, Sum
from django.utils import timezone

from collector.collecting import queries, study_texts
from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.crowd import checks, inclusion, pay, recruiters
from collector.crowd.recruiters import Entry, Reason, TurnedAway
from collector.models import Assignment, Check, Installation, Participant, Study, TextVersion, Visit


def known_participant(study: Study, entry: Entry) -> Participant | None:
    if entry.known_participant:
        return Participant.objects.filter(pk=entry.known_participant).first()
    return Participant.objects.filter(identity=recruiters.identity(study, entry)).first()


def check_admission(study: Study, entry: Entry) -> None:
    """Raise TurnedAway unless this person may begin a visit now. Stores nothing."""
    recruiters.check_study_id(study, entry)
    if study.state != Study.State.OPEN:
        raise TurnedAway(Reason.FULL if study.state == Study.State.CLOSED else Reason.NOT_OPEN)
    person = known_participant(study, entry)
    if person:
        elsewhere = not study.allow_returning and person.visits.exclude(study=study).exists()
        # A second visit would be a way around the comprehension check's two tries.
        failed = Check.objects.filter(
            visit__participant=person,
            visit__study=study,
            kind=Check.Kind.COMPREHENSION,
            number=checks.COMPREHENSION_TRIES,
            passed=False,
        )
        if elsewhere or failed.exists():
            raise TurnedAway(Reason.TOOK_PART)
    if study.pay and study.task_budget is not None and study.budget_used + _promised_tasks(study) >= study.task_budget:
        raise TurnedAway(Reason.FULL)
    person_id = person.pk if person else 0
    if not (queries.has_free_anchor(study.pk, person_id) or queries.lease_that_may_come_back(study.pk, person_id, 0)):
        raise TurnedAway(Reason.FULL)


def _promised_tasks(study: Study) -> int:
    """Count the tasks that visits under way will still lease. Everybody admitted is owed a whole visit's pay."""
    working = study.visits.filter(
        stage__in=Visit.WORKING,
        sidelined=False,
        consented_at__gt=timezone.now() - timedelta(hours=1),
    ).exclude(remote_state="TIMED-OUT")
    due = working.aggregate(tasks=Sum(F("tasks_due") - F("tasks_done"), default=0))["tasks"]
    return due - Assignment.objects.filter(status=Assignment.Status.LEASED, visit__in=working).count()


def begin_visit(study: Study, entry: Entry, *, language: str, address: str = "") -> Visit:
    """Create the entry's one visit, which records consent to the texts, length and pay as the caller has them."""
    texts = study_texts.current_texts(study)
    address = Installation.get().keyed_hash("address", address)[:16] if address else ""
    with writing(Affects.VISITS):
        # Consents queue on the study row, so that a double click makes one visit and the limit is exact.
        current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if visit := recruiters.visit_for(study, entry):
            return visit
        check_admission(current, entry)
        recent = study.visits.exclude(address="").filter(
            address=address, consented_at__gt=timezone.now() - timedelta(hours=1)
        )
        if address and recent.count() >= study.joins_per_address:
            raise TurnedAway(Reason.TOO_MANY)
        person = known_participant(study, entry)
        if person is None:
            person = Participant.objects.get_or_create(identity=recruiters.identity(study, entry))[0]
        inclusion.lock_person(study, person.pk)  # or an exclusion made just now would miss this visit
        return Visit.objects.create(
            study=study,
            participant=person,
            text_version=TextVersion.objects.get_or_create(
                study=study, digest=version_of(texts), defaults={"texts": texts}
            )[0],
            entry=recruiters.sitting_hash(entry.sitting),
            address=address,
            recruiter_participant_id=entry.person if study.recruited else "",
            submission_id=entry.sitting if recruiters.recruiter_for(study).has_submissions else "",
            recruiter_study_id=entry.recruiter_study,
            recruiter_parent_id=entry.parent_study,
            trial=Visit.Trial.HELD if entry.trial else Visit.Trial.NO,
            remote_state=pay.NOT_FOUND if entry.trial else entry.remote_state,
            sidelined=entry.trial or inclusion.is_excluded(study, person.pk),
            agreed_to_typing_evidence=study.typing_evidence,
            language=language,
            tasks_due=study.tasks_per_visit,
            attention_due=checks.attention_checks_for(study),
            pay=study.pay,
        )


def forget_addresses() -> None:
    with writing(Affects.NOTHING):
        old = Visit.objects.exclude(address="").filter(consented_at__lt=timezone.now() - timedelta(hours=1))
        old.update(address="")
