"""The facts about a release, from which its datasheet and Croissant file are written."""

from dataclasses import asdict
from importlib.metadata import version
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import polars as pl
from django.conf import settings
from django.db.models import Count, Q
from django.utils import timezone

from collector.balance.figures import dataset_figures
from collector.balance.snapshot import load_snapshot
from collector.crowd.pay import hourly_rate
from collector.models import Assignment, Installation, Source, Study, Visit
from collector.releases.dataset import NO_IMAGE, Dataset
from collector.releases.options import LICENCES, Options
from collector.releases.sets import SETS
from collector.releases.splits import SPLITS
from collector.releases.tables import referenced
from collector.similarity.stored import encoder_in_use

FORMAT = 1
SETTINGS = (
    "slug", "kind", "recruiter", "order", "candidates", "per_anchor", "tasks_per_visit", "min_first_impressions",
    "min_words", "max_characters", "styles", "languages", "currency", "has_checks",
)  # fmt: skip
BALANCE = (
    "annotations",
    "emotions",
    "positive",
    "negative",
    "biased_paintings",
    "neighbourhood_bias",
    "neighbourhood_entropy",
)


def describe(dataset: Dataset, options: Options, number: int | None) -> dict[str, Any]:
    """Call inside the dataset's snapshot."""
    rows, answers, figures = dataset.rows, dataset.answers, dataset_figures(load_snapshot().balance())
    sources, demo = _sources(dataset), Installation.objects.filter(demo=True).exists()
    left_out = _left_out()
    if options.pictures:
        left_out["hidden_pictures"] = referenced(dataset).filter("hidden", pl.col("digest") != "").height
    name, url = LICENCES[options.licence]
    return asdict(options) | {
        "format": FORMAT,
        "number": number,
        "url": _public_address(number),
        "date": timezone.now().date().isoformat(),
        "software": f"Diptych {version('diptych')}",
        "licence_name": name,
        "licence_url": url,
        "demo": demo,
        "synthetic": demo or any(each["synthetic"] and each["rows"] for each in sources),
        "encoder": citable(encoder_in_use()),
        "counts": {
            "annotations": rows.height,
            "paintings": rows["painting_id"].n_unique(),
            "first_impressions": rows.filter(contrastive=False).height,
            "contrastive": rows.filter(contrastive=True).height,
            "imported": rows["source_id"].count(),
            "collected": rows["assignment_id"].count(),
            "without_text": rows.filter(has_text=False).height,
            "no_image": answers.filter(pl.col("status").is_in(NO_IMAGE)).height,
            "participants": answers["participant"].n_unique(),
            "unreviewed": answers.filter(~pl.col("status").is_in(NO_IMAGE), review="unreviewed").height,
            "surplus": int(answers["surplus"].sum()),
        },
        "left_out": left_out,
        "languages": dict(rows.group_by("language").len().sort("language").rows()),
        "splits": {split: rows.filter(split=split).height for split in SPLITS},
        "sets": {name: int(rows[name].sum()) for name in SETS},
        **_split_caveats(dataset),
        "balance": {
            moment: {name: each[name] for name in BALANCE}
            for moment, each in (("before", figures["first_impressions"]), ("after", figures))
        },
        "studies": _studies(answers),
        "sources": sources,
    }


def _left_out() -> dict[str, int]:
    dropped = Assignment.objects.filter(dropped=True, status__in=Assignment.ANSWERS)
    excluded = Q(review=Assignment.Review.EXCLUDED)
    returned = Q(visit__remote_state="RETURNED", visit__keep_if_returned=False)
    trial = Q(visit__trial=Visit.Trial.HELD)
    withdrew = Study.objects.filter(visits__withdrawn_at__isnull=False).values("visits__participant").distinct()
    counts = dropped.aggregate(
        excluded=Count("pk", filter=excluded),
        returned=Count("pk", filter=~excluded & ~trial & returned),
        trials=Count("pk", filter=~excluded & trial),
        repeated=Count("pk", filter=~excluded & ~trial & ~returned),
    )
    return counts | {"participants_who_withdrew": withdrew.count()}


def _split_caveats(dataset: Dataset) -> dict[str, int]:
    anchors = dataset.paintings.select(anchor_id="painting_id", anchor_split="split")
    pairs = dataset.rows.select("anchor_id", "split").join(anchors, on="anchor_id")
    paintings, split = referenced(dataset), pl.col("split")

    def overruled(given: str) -> int:
        splits = pl.col(given).list.unique()
        return paintings.filter(splits.list.len() > splits.list.contains(split).cast(pl.UInt32)).height

    return {
        "pairs_across_splits": pairs.filter(split != pl.col("anchor_split")).height,
        "imported_splits_overruled": overruled("imported"),
        "paintings_that_changed_split": overruled("released"),
        "paintings_with_imported_split": paintings.filter(pl.col("imported").list.contains(split)).height,
    }


def _public_address(number: int | None) -> str:
    """Nothing where the only address is this machine's own, which means nothing to a reader."""
    if urlsplit(settings.PUBLIC_URL).hostname in (None, "localhost", "127.0.0.1", "::1"):
        return ""
    return f"{settings.PUBLIC_URL}/releases/{number}/" if number else settings.PUBLIC_URL


def citable(encoder: str) -> str:
    """The model's name, with a checkpoint's file name and none of the folders that lead to it."""
    parts = [part for part in encoder.split("/") if part]
    if encoder.startswith("local-dir:"):
        return f"local-dir:{PurePosixPath(encoder.removeprefix('local-dir:').rpartition('/')[0]).name}"
    model = 2 if encoder.startswith("hf-hub:") else 1
    return "/".join(parts[:model] + parts[model:][-1:])


def _studies(answers: pl.DataFrame) -> list[dict[str, Any]]:
    given = answers.group_by("study").agg(answers=pl.len(), participants=pl.col("participant").n_unique())
    counts = given.rows_by_key("study", named=True, unique=True)
    described = []
    for study in Study.objects.filter(slug__in=list(counts)).order_by("pk"):
        rate = hourly_rate(study)["rate"]
        pay = sorted(study.visits.values_list("pay", flat=True).distinct())
        described.append(
            {name: getattr(study, name) for name in SETTINGS}
            | counts[study.slug]
            | {
                # A blind check asks for first impressions, and manifests have always said so.
                "kind": "first-impression" if study.checks_study_id else study.kind,
                "encoder": citable(study.encoder),
                "tag": study.tag and study.tag.name,
                "blind_check": bool(study.checks_study_id),
                "pay_per_visit": [f"{amount:.2f}" for amount in pay],
                "median_hourly_pay": None if rate is None else str(rate),
                "instructions": list(
                    dict.fromkeys(
                        texts[language]["instructions"]
                        for texts in study.text_versions.order_by("pk").values_list("texts", flat=True)
                        for language in sorted(texts)
                    )
                ),
            }
        )
    return described


def _sources(dataset: Dataset) -> list[dict[str, Any]]:
    held = dict(dataset.origins["source_id"].drop_nulls().value_counts().rows())
    return [
        {
            "name": each.name,
            "sha256": each.sha256,
            "terms": each.terms,
            "synthetic": each.synthetic,
            "rows": held.get(each.pk, 0),
        }
        for each in Source.objects.filter(state=Source.State.PUBLISHED, of_pictures=False, rows__gt=0).order_by("pk")
    ]
