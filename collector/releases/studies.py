"""What a release tells of its studies: their facts for the manifest, and their files."""

from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from collector.collecting.language_notes import votes_note
from collector.collecting.redaction import without_secrets
from collector.collecting.scales import PARTS, words_of
from collector.collecting.study_file import file_of
from collector.core.settings_files import as_toml
from collector.crowd.pay import hourly_rate
from collector.labels.dataset_file import current_settings
from collector.labels.setup import current_setup
from collector.labels.translations import strings_file
from collector.models import Study
from collector.releases.dataset import Dataset
from collector.reporting.summary import summarise, summarise_authorship

SETTINGS = (
    "slug",
    "recruiter",
    "order",
    "candidates",
    "per_anchor",
    "tasks_per_visit",
    "min_first_impressions",
    "min_words",
    "max_characters",
    "optional_explanation",
    "shows_neighbours",
    "hide_votes",
    "styles",
    "where",
    "languages",
    "votes_from",
    "vote_languages",
    "currency",
    "has_checks",
    "typing_evidence",
)


def describe_studies(dataset: Dataset) -> list[dict[str, Any]]:
    given = dataset.answers.group_by("study").agg(answers=pl.len(), participants=pl.col("participant").n_unique())
    counts = given.rows_by_key("study", named=True, unique=True)
    return [_describe(study) | counts[study.slug] | _reported(study) for study in dataset.studies]


def describe_emptied_studies(dataset: Dataset) -> list[dict[str, Any]]:
    """The studies whose answers were all kept out of the dataset. Silence about them would hide those exclusions."""
    others = Study.objects.exclude(pk__in=[study.pk for study in dataset.studies]).order_by("pk")
    summaries = {study.slug: summarise_authorship(study) for study in others}
    return [{"slug": slug, **summary} for slug, summary in summaries.items() if summary["authorship"]["answers"]]


def _reported(study: Study) -> dict[str, Any]:
    summary = summarise(study)
    comparison = summary["comparison"]
    return summary | {"comparison": comparison | {"encoder": citable(comparison["encoder"])}}


def _describe(study: Study) -> dict[str, Any]:
    rate = hourly_rate(study)["rate"]
    pay = sorted(study.visits.values_list("pay", flat=True).distinct())
    versions = study.text_versions.order_by("pk").values_list("texts", flat=True)
    instructions = dict.fromkeys(texts[language]["instructions"] for texts in versions for language in sorted(texts))
    return {name: getattr(study, name) for name in SETTINGS} | {
        # A blind check asks for first impressions, and readers of manifests know it by `blind_check`.
        "kind": "first-impression" if study.checks_study_id else study.kind,
        "blind_check": bool(study.checks_study_id),
        "most_per_painting": (study.most_per_painting or None) if study.shows_neighbours else None,
        "encoder": citable(study.encoder),
        "tag": study.tag and study.tag.name,
        "votes_note": votes_note(study),
        "scales": [_scale(scale, study.languages) for scale in study.scales],
        "pay_per_visit": [f"{amount:.2f}" for amount in pay],
        "median_hourly_pay": None if rate is None else str(rate),
        "instructions": without_secrets(list(instructions)),
    }


def _scale(scale: dict[str, Any], languages: list[str]) -> dict[str, Any]:
    """Give a scale's range and words: in English, unless the study has them only in its own languages."""
    words = [
        next((own[tag] for tag in ["en", *languages, *sorted(own)] if own.get(tag)), built_in)
        for own, built_in in words_of(scale)
    ]
    return {name: scale[name] for name in ("key", "low", "high")} | dict(zip(PARTS, words, strict=True))


def write_settings(dataset: Dataset, folder: Path) -> None:
    """Write the files that `configure`, `strings --load` and `create_study --file` take."""
    (folder / "dataset.toml").write_text(as_toml(current_settings()), encoding="utf-8")
    for language in current_setup().loaded:
        (folder / "strings").mkdir(exist_ok=True)
        (folder / "strings" / f"{language}.csv").write_bytes(strings_file(language, censor=without_secrets))
    for study in dataset.studies:
        (folder / "studies").mkdir(exist_ok=True)
        (folder / "studies" / f"{study.slug}.toml").write_text(file_of(study, private=False), encoding="utf-8")


def citable(encoder: str) -> str:
    """The model's name, with a checkpoint's file name and none of the folders that lead to it."""
    parts = [part for part in encoder.split("/") if part]
    if encoder.startswith("local-dir:"):
        return f"local-dir:{PurePosixPath(encoder.removeprefix('local-dir:').rpartition('/')[0]).name}"
    model = 2 if encoder.startswith("hf-hub:") else 1
    return "/".join(parts[:model] + parts[model:][-1:])
