"""The review queue, and decisions about answers. People appear by their pseudonyms only."""

from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Router, Schema

from annotation_ui.api.access import READ, WRITE, caller
from annotation_ui.api.paging import Page, Paging, page_of
from annotation_ui.api.parsing import Asked, Id, Slug
from annotation_ui.api.studies import find
from collector.crowd import bulk_exclusion, review, review_filters
from collector.crowd.anonymity import without_ids, without_ids_of_study
from collector.labels.setup import current_labels
from collector.models import Annotation, Assignment, Decision, Study

router = Router()

FlagKey = StrEnum("FlagKey", {key: key for key in review_filters.LABELS})  # type: ignore[misc]


class Seen(Asked):
    version: str
    last_decision: int = Field(ge=0)
    their_answers: str | None = None


class FlagOut(Schema):
    kind: str
    evidence: str


class Answer(Schema):
    id: int
    participant: str
    status: str
    answered_at: datetime
    anchor: str | None
    painting: str | None
    emotion: str | None
    utterance: str
    language: str
    ratings: dict[str, int] | None
    seconds: float | None
    review: Assignment.Review
    in_dataset: bool
    flags: list[FlagOut]
    typing: dict[str, Any] | None = Field(description="The page's numbers on how the text was entered, if it sent any.")
    seen: Seen = Field(description="Send it back with a decision.")


class QueueFilter(Paging):
    flag: FlagKey | None = Field(None, description="A flag's key. `no-evidence` is no flag, but filters like one.")


class AnswerFilter(QueueFilter):
    participant: str | None = Field(None, description="A pseudonym.")
    review: Assignment.Review | None = None


class NewDecision(Asked):
    verdict: Literal["accepted", "excluded"]
    reason: str = Field("", max_length=review.MAX_REASON_CHARACTERS, description="Needed to exclude.")
    whole_participant: bool = False
    seen: Seen | None = Field(None, description="Without it, a decision never overrules an earlier one.")


class FlagCount(Schema):
    flag: FlagKey
    label: str
    answers: int


class Matches(Schema):
    flag: FlagKey
    answers: int = Field(description="Those in the queue, which an exclusion would take.")
    people: int
    accepted: int = Field(description="Others that match. A reviewer accepted them, so they would stay.")
    out_already: int = Field(description="Others that match, and are out of the dataset for another reason.")
    seen: str = Field(description="Names the answers counted. Send it back to exclude them.")


class NewExclusion(Asked):
    reason: str = Field(max_length=review.MAX_REASON_CHARACTERS)
    seen: str = Field(description="From the count.")


class DecisionOut(Schema):
    id: int
    participant: str = Field(description="Empty for a bulk exclusion.")
    answer: int | None = Field(description="Null for a decision on the whole participant, and for a bulk exclusion.")
    flag: str | None = Field(description="The filter of a bulk exclusion.")
    answer_count: int | None = Field(description="How many answers a bulk exclusion took.")
    people_count: int | None
    in_progress: bool = Field(description="A large exclusion, or its undo, has not reached all its answers yet.")
    verdict: str
    reason: str
    reviewer: str
    created_at: datetime
    undone_at: datetime | None


def _in_full(answers: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return answers.select_related("anchor__painting", "choice", "participant").prefetch_related("flags")


def _answers_out(study: Study, answers: list[Assignment]) -> list[dict[str, Any]]:
    labels, seen = current_labels(), review.as_seen(study, answers)
    annotations = Annotation.objects.filter(assignment__in=answers).values_list("assignment", "emotion", "utterance")
    said = {pk: (labels[emotion].key, text) for pk, emotion, text in annotations}
    texts = without_ids([text for _, text in said.values()], [answer.participant_id for answer in answers])
    utterances = dict(zip(said, texts, strict=True))
    return [
        {name: getattr(answer, name) for name in ("id", "status", "language", "ratings", "seconds", "review", "typing")}
        | {
            "participant": answer.participant.pseudonym,
            "answered_at": answer.ended_at,
            "anchor": str(answer.anchor.painting) if study.shows_neighbours else None,
            "painting": str(answer.choice) if answer.choice else None,
            "emotion": said[answer.pk][0] if answer.pk in said else None,
            "utterance": utterances.get(answer.pk, ""),
            "in_dataset": not answer.dropped,
            "flags": list(answer.flags.all()),
            "seen": vars(seen[answer.pk]),
        }
        for answer in answers
    ]


def _decisions_out(decisions: list[Decision]) -> list[dict[str, Any]]:
    """Describe decisions of one study."""
    people = [each.participant_id for each in decisions if each.participant_id]
    reasons = [each.reason for each in decisions]
    if any(each.is_bulk for each in decisions):
        reasons = without_ids_of_study(reasons, decisions[0].study)
    names = ("id", "verdict", "answer_count", "people_count", "in_progress", "created_at", "undone_at")
    return [
        {name: getattr(decision, name) for name in names}
        | {
            "participant": decision.participant.pseudonym if decision.participant else "",
            "answer": decision.assignment_id,
            "flag": decision.flag or None,
            "reason": reason,
            "reviewer": decision.reviewer.username,
        }
        for decision, reason in zip(decisions, without_ids(reasons, people), strict=True)
    ]


@router.get("/studies/{slug}/queue", response=Page[Answer], auth=READ)
def review_queue(request: HttpRequest, slug: Path[Slug], wanted: Query[QueueFilter]) -> dict[str, Any]:
    """The answers that nobody has reviewed, the most flagged first. A decision takes its answer out of this list."""
    study = find(slug)
    return page_of(_in_full(review.queue(study, wanted.flag)), wanted, partial(_answers_out, study))


@router.get("/studies/{slug}/answers", response=Page[Answer], auth=READ)
def study_answers(request: HttpRequest, slug: Path[Slug], wanted: Query[AnswerFilter]) -> dict[str, Any]:
    """Every answer that can be reviewed, excluded ones too, oldest first."""
    study = find(slug)
    given = {"participant__pseudonym": wanted.participant, "review": wanted.review}
    conditions = {name: value for name, value in given.items() if value is not None}
    answers = Assignment.objects.filter(status__in=Assignment.ANSWERS, **conditions).order_by("pk")
    return page_of(_in_full(review_filters.narrow(answers, study, wanted.flag)), wanted, partial(_answers_out, study))


@router.get("/studies/{slug}/flags", response=list[FlagCount], auth=READ)
def flags(request: HttpRequest, slug: Path[Slug]) -> list[dict[str, Any]]:
    """Every filter of the queue, with how many answers it matches."""
    counts = review.flag_counts(find(slug))
    return [
        {"flag": flag, "label": label, "answers": counts.get(flag, 0)} for flag, label in review_filters.LABELS.items()
    ]


@router.get("/studies/{slug}/flags/{flag}", response=Matches, auth=READ)
def count_matches(request: HttpRequest, slug: Path[Slug], flag: Path[FlagKey]) -> bulk_exclusion.Matches:
    """Count what excluding all that match would take. It changes nothing."""
    return bulk_exclusion.count(find(slug), flag)


@router.post("/studies/{slug}/flags/{flag}/exclude", response=DecisionOut, auth=WRITE)
def exclude_matches(request: HttpRequest, slug: Path[Slug], flag: Path[FlagKey], asked: NewExclusion) -> dict[str, Any]:
    """Exclude the counted answers that still match, in one decision. Pay does not change. A count acts once."""
    made = bulk_exclusion.exclude(find(slug), flag, seen=asked.seen, reviewer=caller(request), reason=asked.reason)
    return _decisions_out([made.decision])[0]


@router.post("/answers/{answer_id}/decisions", response=DecisionOut, auth=WRITE)
def decide(request: HttpRequest, answer_id: Path[Id], asked: NewDecision) -> dict[str, Any]:
    """Accept or exclude an answer, or all its author's. Pay does not change. A repeat returns the first decision."""
    answer = get_object_or_404(Assignment, pk=answer_id)
    decision = review.decide(
        answer,
        asked.verdict,
        reviewer=caller(request),
        reason=asked.reason,
        whole_participant=asked.whole_participant,
        seen=review.Seen(**asked.seen.model_dump()) if asked.seen else review.Seen(review.answer_version(answer), 0),
    )
    return _decisions_out([decision])[0]


@router.get("/studies/{slug}/decisions", response=Page[DecisionOut], auth=READ)
def decisions(request: HttpRequest, slug: Path[Slug], paging: Query[Paging]) -> dict[str, Any]:
    """Newest first, undone ones too."""
    listed = find(slug).decisions.select_related("participant", "reviewer").order_by("-pk")
    return page_of(listed, paging, _decisions_out)


@router.get("/decisions/{decision_id}", response=DecisionOut, auth=READ)
def one_decision(request: HttpRequest, decision_id: Path[Id]) -> dict[str, Any]:
    """Ask until `in_progress` is false, before you export or release."""
    return _decisions_out([get_object_or_404(Decision, pk=decision_id)])[0]


@router.post("/decisions/{decision_id}/undo", response=DecisionOut, auth=WRITE)
def undo_decision(request: HttpRequest, decision_id: Path[Id]) -> dict[str, Any]:
    decision = get_object_or_404(Decision, pk=decision_id)
    review.undo(decision, reviewer=caller(request))
    decision.refresh_from_db()
    return _decisions_out([decision])[0]
