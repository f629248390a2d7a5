"""The facts about a release, from which its datasheet and Croissant file are written."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import polars as pl
from django.conf import settings
from django.db.models import Count, Q
from django.utils import timezone

from collector.balance.figures import Figures, dataset_figures, figures_by_language
from collector.balance.snapshot import load_snapshot
from collector.models import Assignment, Installation, Label, Source, Study
from collector.releases.dataset import NO_IMAGE, Dataset
from collector.releases.options import LICENCES, Options, default_title
from collector.releases.sets import SETS
from collector.releases.splits import SPLITS
from collector.releases.studies import citable, describe_emptied_studies, describe_studies
from collector.releases.tables import referenced
from collector.reporting.authorship import RETURNED, TRIAL
from collector.similarity.stored import encoder_in_use

FORMAT = 1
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
    """Gather the manifest, all but its list of files. Call inside the dataset's snapshot."""
    rows, answers, snapshot = dataset.rows, dataset.answers, load_snapshot()
    pooled = dataset_figures(snapshot.balance())
    sources, demo = _sources(dataset), Installation.objects.filter(demo=True).exists()
    left_out = _left_out()
    if options.pictures:
        left_out["hidden_pictures"] = referenced(dataset).filter("hidden", pl.col("digest") != "").height
    name, url = LICENCES[options.licence]
    return asdict(options) | {
        "title": options.title or default_title(),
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
        "subject": str(dataset.setup.subject),
        "labels": [_label(label) for label in dataset.setup.labels],
        "scales": list(dataset.ratings),
        "metadata_columns": dataset.metadata_names,
        "kept_columns": dataset.kept_names,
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
            "imported_raters": rows["rater"].drop_nulls().n_unique(),
            "unreviewed": answers.filter(~pl.col("status").is_in(NO_IMAGE), review="unreviewed").height,
            "surplus": int(answers["surplus"].sum()),
        },
        "left_out": left_out,
        "languages": dict(rows.group_by("language").len().sort("language").rows()),
        "rows_not_in_page_language": rows.filter(pl.col("language") != pl.col("page_language")).height,
        "splits": {split: rows.filter(split=split).height for split in SPLITS},
        "sets": {name: int(rows[name].sum()) for name in SETS},
        **_split_caveats(dataset),
        "balance": _before_and_after(pooled),
        "balance_by_language": {
            language: _before_and_after(figures) for language, figures in figures_by_language(snapshot, pooled).items()
        },
        "studies": describe_studies(dataset),
        "emptied_studies": describe_emptied_studies(dataset),
        "sources": sources,
    }


def _label(label: Label) -> dict[str, Any]:
    return {
        "key": label.key,
        "pole": label.get_pole_display(),
        "names": label.names | {"en": label.english_name},
        "definitions": label.definitions,
    }


def _before_and_after(figures: Figures) -> dict[str, Figures]:
    moments = {"before": figures["first_impressions"], "after": figures}
    return {moment: {name: each[name] for name in BALANCE} for moment, each in moments.items()}


def _left_out() -> dict[str, int]:
    dropped = Assignment.objects.filter(dropped=True, status__in=Assignment.ANSWERS)
    excluded = Q(review=Assignment.Review.EXCLUDED)
    withdrew = Study.objects.filter(visits__withdrawn_at__isnull=False).values("visits__participant").distinct()
    counts = dropped.aggregate(
        excluded=Count("pk", filter=excluded),
        returned=Count("pk", filter=~excluded & ~TRIAL & RETURNED),
        trials=Count("pk", filter=~excluded & TRIAL),
        repeated=Count("pk", filter=~excluded & ~TRIAL & ~RETURNED),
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
    """The address to cite. It is empty where the only one is this machine's own, which no reader could use."""
    if urlsplit(settings.PUBLIC_URL).hostname in (None, "localhost", "127.0.0.1", "::1"):
        return ""
    return f"{settings.PUBLIC_URL}/releases/{number}/" if number else settings.PUBLIC_URL


def _sources(dataset: Dataset) -> list[dict[str, Any]]:
    held = dict(dataset.origins["source_id"].drop_nulls().value_counts().rows())
    keys = dataset.setup.labels.keys
    return [
        {
            "name": each.name,
            "sha256": each.sha256,
            "terms": each.terms,
            "synthetic": each.synthetic,
            "rows": held.get(each.pk, 0),
            "mapped_labels": {theirs: keys[number] for theirs, number in sorted(each.mapped_labels.items())},
        }
        for each in Source.objects.filter(state=Source.State.PUBLISHED, of_pictures=False, rows__gt=0).order_by("pk")
    ]
