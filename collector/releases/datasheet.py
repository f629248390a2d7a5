"""The datasheet in README.md, written from the manifest."""

from typing import Any

from collector.models import Installation
from collector.releases.citation import bibtex, full_title
from collector.releases.columns import Manifest, Say, annotation_meanings, painting_meanings
from collector.releases.datasheet_collection import collection_section
from collector.releases.markdown import plain, table
from collector.releases.sets import SET_MEANINGS
from collector.releases.splits import SET_ASIDE_FROM
from collector.releases.statements import BIASES, LIMITS, SYNTHETIC, privacy

FIGURE_FORMATS = {
    "annotations": ",",
    "positive": ".1%",
    "negative": ".1%",
    "biased_paintings": ",",
    "neighbourhood_bias": ".3f",
    "neighbourhood_entropy": ".3f",
}


def datasheet(manifest: Manifest, say: Say) -> str:
    parts = [f"# {plain(full_title(manifest))}"]
    if manifest["synthetic"]:
        parts.append(f"**{say(SYNTHETIC)}**")
    parts += [
        f"By {plain(manifest['creator'])}, {manifest['date']}. Made with {manifest['software']}.",
        *_contents(manifest, say),
        *_labels(manifest),
        *_balance(manifest, say),
        *collection_section(manifest, say),
        *_splits(manifest, say),
        *_terms(manifest),
        "## Limits",
        "\n".join(f"- {say(limit)}" for limit in (*LIMITS, BIASES, privacy(manifest))),
        "## Columns of annotations.parquet",
        table(["Column", "Meaning"], annotation_meanings(manifest, say).items()),
        "In the CSV files, an apostrophe stands before any text that a spreadsheet could run as a formula. The Parquet "
        "and JSON files hold every text exactly.",
        "## Columns of paintings.parquet",
        table(["Column", "Meaning"], painting_meanings(manifest, say).items()),
        "## Citation",
        f"~~~bibtex\n{bibtex(manifest)}~~~",
        'The method is from Mohamed, Khan, Haydarov and Elhoseiny, "It is Okay to Not Be Okay" (CVPR 2022), '
        "which builds on ArtEmis (Achlioptas et al., CVPR 2021).",
    ]
    return "\n\n".join(parts) + "\n"


def _heading(key: str, say: Say) -> str:
    """Turn a key of the manifest into words."""
    return say(key.replace("_", " ").capitalize())


def _contents(manifest: Manifest, say: Say) -> list[str]:
    def counted(counts: dict[str, int]) -> list[tuple[str, int]]:
        return [(_heading(key, say), count) for key, count in counts.items()]

    languages = ", ".join(f"{code} {count:,}" for code, count in manifest["languages"].items())
    return [
        "## Contents",
        table(["What", "Count"], counted(manifest["counts"])),
        f"Rows by language: {languages or 'none'}.",
        f"Collected rows whose text is not in the language of their page: {manifest['rows_not_in_page_language']:,}. "
        "A model detects this, and may miss a short text. Such a row goes by the language of its text, or by `und` "
        "where that is unclear. The ArtEmis CSV files hold only `en`; other languages have theirs in `languages/`.",
        "Left out, along with every attention check:",
        table(["Why", "Count"], counted(manifest["left_out"])),
    ]


def _labels(manifest: Manifest) -> list[str]:
    def listed(by_language: dict[str, str]) -> str:
        return "; ".join(f"{tag}: {text}" for tag, text in sorted(by_language.items())) or "–"

    rows = [
        (each["key"], each["pole"], listed(each["names"]), listed(each["definitions"])) for each in manifest["labels"]
    ]
    parts = [
        "## Labels",
        "The `emotion` column holds these keys, and `dataset.toml` sets them up in another installation. A study "
        "offered only the labels that existed when it opened.",
        table(["Key", "Pole", "Names", "Definitions"], rows),
    ]
    mapped = [(source["name"], *pair) for source in manifest["sources"] for pair in source["mapped_labels"].items()]
    if mapped:
        parts += ["Labels of imported files were mapped to these:", table(["Source", "Its label", "Read as"], mapped)]
    return parts


def _balance(manifest: Manifest, say: Say) -> list[str]:
    def figure(figures: dict[str, Any], name: str) -> str:
        return "–" if figures[name] is None else format(figures[name], FIGURE_FORMATS[name])

    pooled = [
        [_heading(name, say), *(figure(each, name) for each in manifest["balance"].values())] for name in FIGURE_FORMATS
    ]
    by_language = [
        [language, moment, *(figure(each, name) for name in FIGURE_FORMATS)]
        for language, moments in manifest["balance_by_language"].items()
        for moment, each in moments.items()
    ]
    scope = " These figures include the imported rows, which this release leaves out."
    parts = [
        "## Balance",
        say(
            "Before counts first impressions alone, and after adds the contrastive rows."
            f"{scope if manifest['collected_only'] else ''} Neighbourhood bias is the absolute mean of "
            "(positive − negative) ÷ votes over a painting and its 24 neighbours, averaged over paintings."
        ),
        table(["Figure", "Before", "After"], pooled),
        "![The share of each emotion, before and after](balance.svg)",
    ]
    if len(manifest["balance_by_language"]) > 1:
        parts += [
            "### By language",
            "The figures above pool all languages, whose leanings can cancel out. Each row here counts one.",
            table(["Language", "When", *(_heading(name, say) for name in FIGURE_FORMATS)], by_language),
        ]
    return parts


def _splits(manifest: Manifest, say: Say) -> list[str]:
    sets = ((name, count, say(SET_MEANINGS[name])) for name, count in manifest["sets"].items())
    return [
        "## Splits and sets",
        say(
            "Paintings are split 85/5/10, with their duplicates, and keep their split in later releases. Those with "
            f"{SET_ASIDE_FROM} or more first impressions are set aside as `test_40`. An imported split is honoured."
        ),
        table(["Split", "Rows"], manifest["splits"].items()),
        say(
            f"Pairs whose anchor and choice are in different splits: {manifest['pairs_across_splits']:,}. "
            f"Paintings whose split was imported: {manifest['paintings_with_imported_split']:,}. "
            "Paintings whose imported split gave way to a duplicate's or an earlier release's: "
            f"{manifest['imported_splits_overruled']:,}. "
            "Paintings that moved to join a newly found duplicate, or another spelling of their name: "
            f"{manifest['paintings_that_changed_split']:,}."
        ),
        _about_set_names(manifest),
        "The named sets hold only rows with text.",
        table(["Set", "Rows", "Meaning"], sets),
    ]


def _about_set_names(manifest: Manifest) -> str:
    if manifest["subject"] == Installation.Subject.IMAGE:
        return "The sets have the names that the ArtEmis v2 authors gave theirs, but not the same members."
    return (
        "The sets have the names that the ArtEmis v2 authors gave theirs, but not the same members: a test painting "
        "here may be one that their models were trained on. So compare no score with a published one, and test no "
        "published model here, unless their split was imported. To import it, give the `artemis_preprocessed.csv` "
        "that their script writes to `diptych import_annotations` before the first release."
    )


def _terms(manifest: Manifest) -> list[str]:
    parts = ["## Terms", f"The collected rows: {manifest['licence_name']}. {manifest['licence_url']}".strip()]
    if manifest["sources"]:
        unknown = "Not stated. Check them before you pass these rows on; ArtEmis's terms restrict that."
        sources = ((each["name"], each["rows"], each["terms"] or unknown) for each in manifest["sources"])
        parts += [
            "Imported rows keep the terms of their source. The anchors' votes are counted from them.",
            table(["Source", "Rows here", "Terms"], sources),
        ]
    pictures = "The pictures are not covered by this licence; see `rights` in paintings.parquet."
    return [*parts, pictures if manifest["pictures"] else "No pictures are included."]
