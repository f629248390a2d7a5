"""How far a study has come, and how its participants choose."""

from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from django.db.models import Count, Sum

from collector.annotations.votes import Voters
from collector.balance import measures
from collector.balance.snapshot import Balance
from collector.collecting.kinds import kind_of
from collector.collecting.leases import open_leases
from collector.core.database import SecondsSinceEpoch
from collector.core.frames import read_frame
from collector.crowd import pay
from collector.labels.label_set import LabelSet
from collector.labels.poles import scores
from collector.models import Assignment, Study, Visit
from collector.similarity.stored import GRID

Status = Assignment.Status


def load_answers(study: Study, since: datetime | None = None) -> pl.DataFrame:
    """Read the assignments that have ended."""
    ended = study.assignments.filter(ended_at__gte=since) if since else study.assignments.filter(ended_at__isnull=False)
    return read_frame(
        ended,
        id=pl.Int32,
        anchor=pl.Int32,
        status=pl.String,
        dropped=pl.Boolean,
        holds_place=pl.Boolean,
        choice=pl.Int32,
        position=pl.Int16,
        rank=pl.Int16,
        seconds=pl.Float64,
        ended=(SecondsSinceEpoch("ended_at"), pl.Int64),
        emotion=("annotation__emotion", pl.Int8),
        language=("annotation__language", pl.String),
    )


def picks_of(ended: pl.DataFrame) -> pl.DataFrame:
    """The answers in the dataset that name a painting and an emotion."""
    return ended.filter((pl.col("status") == Status.ANSWERED.value) & ~pl.col("dropped"))


def study_figures(study: Study, ended: pl.DataFrame, labels: LabelSet) -> dict[str, Any]:
    given = ended.filter(pl.col("status").is_in([str(status) for status in Assignment.ANSWERS]))
    kept = given.filter(~pl.col("dropped"))
    picked = picks_of(ended)
    anchors = study.anchors.filter(hidden=False).aggregate(count=Count("pk"), free=Sum("free_places", default=0))
    placed = int(kept["holds_place"].sum())
    places_left = anchors["free"] + open_leases()[study.pk]
    goal = placed + places_left
    if study.task_budget is not None:
        goal = min(goal, max(study.task_budget, placed))
    per_painting = np.sort(picked["choice"].value_counts()["count"].to_numpy())[::-1]
    return {
        "anchors": anchors["count"],
        "goal": goal,
        "done": placed,
        "places_left": places_left,
        "progress": placed / goal if goal else 1.0,
        "answers": kept.height,
        "surplus": kept.height - placed,
        "dropped": given.height - kept.height,
        "skipped": ended.height - given.height,
        "no_image": kept.height - picked.height,
        "no_image_rate": 1 - picked.height / kept.height if kept.height else None,
        "median_seconds": kept["seconds"].median(),
        "by_position": _histogram(picked["position"], GRID),
        "by_rank": _histogram(picked["rank"], GRID + 1),
        "by_pile": _histogram(pl.Series(per_painting), 20),
        "paintings_chosen": len(per_painting),
        "most_on_one": int(per_painting.max(initial=0)),
        "top_tenth_share": float(per_painting[: -(-len(per_painting) // 10)].sum() / max(picked.height, 1)),
        "most_chosen": picked.group_by("choice").len().sort("len", "choice", descending=True).head(8).rows(),
        "over_time": _over_time(picked, len(labels)),
    } | kind_of(study).figures(study, picked, labels)


def toward_target(study: Study, target: float, balance: Balance, picked: pl.DataFrame) -> dict[str, float]:
    """How far the bias has come, from what it would be without the study's answers to the target."""
    if languages := Voters.of(study).contrastive:
        picked = picked.filter(pl.col("language").is_in(languages))
    counts, scope = balance.votes.combined.copy(), balance.scope(study)
    np.subtract.at(counts, (picked["choice"].to_numpy(), picked["emotion"].to_numpy()), 1)
    without = measures.local_bias(balance.averaging, scores(counts, balance.poles))
    start, now = float(without[scope].sum() / max(scope.sum(), 1)), balance.bias(scope)
    if now <= target or study.closed_because:
        return {"starting_bias": start, "progress": 1.0}
    return {"starting_bias": start, "progress": (start - now) / (start - target) if start > now else 0.0}


def visit_figures(study: Study) -> dict[str, Any]:
    people = study.visits.exclude(trial=Visit.Trial.HELD).aggregate(count=Count("participant", distinct=True))
    return {"people": people["count"], "cost": f"{sum(pay.totals(study).values()):.2f}"}


def _histogram(values: pl.Series, bins: int) -> list[int]:
    """Counts of 1, 2, ...; the last bin also takes everything above it."""
    counted = np.minimum(values.drop_nulls().to_numpy().astype(int), bins)
    return np.bincount(counted, minlength=bins + 1)[1:].tolist()


def _over_time(picked: pl.DataFrame, labels: int) -> list[list[int]]:
    """At most 200 rows of a time and each label's count since the row before."""
    if picked.is_empty():
        return []
    times, emotions = picked["ended"].to_numpy(), picked["emotion"].to_numpy()
    step = max(10, -(-int(np.ptp(times) + 1) // 199))
    slots = (times - times.min()) // step
    counts = np.zeros((slots.max() + 1, labels), int)
    np.add.at(counts, (slots, emotions), 1)
    ends = np.minimum(times.min() + step * (np.arange(len(counts)) + 1), times.max())
    return np.column_stack([ends, counts])[counts.any(1)].tolist()
