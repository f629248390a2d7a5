"""The review queue, and decisions about answers. People appear by their pseudonyms only."""

from datetime import datetime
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
from collector.crowd import review
from collector.crowd.anonymity import without_ids
from collector.labels.setup import current_labels
from collector.models import Annotation, Assignment, Decision, Study

router = Router()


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
    seen: Seen = Field(description="Send it back with a decision.")


class AnswerFilter(Paging):
    participant: str | None = Field(None, description="A pseudonym.")
    review: Assignment.Review | None = None


class NewDecision(Asked):
    verdict: Literal["accepted", "excluded"]
    reason: str = Field("", max_length=review.MAX_REASON_CHARACTERS, description="Needed to exclude.")
    whole_participant: bool = False
    seen: Seen | None = Field(None, description="Without it, a decision never overrules an earlier one.")


class DecisionOut(Schema):
    id: int
    participant: str
    answer: int | None = Field(description="Null for a decision on the whole participant.")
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
        {name: getattr(answer, name) for name in ("id", "status", "language", "ratings", "seconds", "review")}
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
    reasons = without_ids([each.reason for each in decisions], [each.participant_id for each in decisions])
    return [
        {name: getattr(decision, name) for name in ("id", "verdict", "created_at", "undone_at")}
        | {
            "participant": decision.participant.pseudonym,
            "answer": decision.assignment_id,
            "reason": reason,
            "reviewer": decision.reviewer.username,
        }
        for decision, reason in zip(decisions, reasons, strict=True)
    ]


@router.get("/studies/{slug}/queue", response=Page[Answer], auth=READ)
def review_queue(request: HttpRequest, slug: Path[Slug], paging: Query[Paging]) -> dict[str, Any]:
    """The answers that nobody has reviewed, the most flagged first. A decision takes its answer out of this list."""
    study = find(slug)
    return page_of(_in_full(review.queue(study)), paging, partial(_answers_out, study))


@router.get("/studies/{slug}/answers", response=Page[Answer], auth=READ)
def study_answers(request: HttpRequest, slug: Path[Slug], wanted: Query[AnswerFilter]) -> dict[str, Any]:
    """Every answer that can be reviewed, excluded ones too, oldest first."""
    study = find(slug)
    given = {"participant__pseudonym": wanted.participant, "review": wanted.review}
    conditions = {name: value for name, value in given.items() if value is not None}
    answers = study.assignments.filter(status__in=Assignment.ANSWERS, **conditions).order_by("pk")
    return page_of(_in_full(answers), wanted, partial(_answers_out, study))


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


@router.post("/decisions/{decision_id}/undo", response=DecisionOut, auth=WRITE)
def undo_decision(request: HttpRequest, decision_id: Path[Id]) -> dict[str, Any]:
    decision = get_object_or_404(Decision, pk=decision_id)
    review.undo(decision, reviewer=caller(request))
    decision.refresh_from_db()
    return _decisions_out([decision])[0]
