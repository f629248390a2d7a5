"""What the cells of an ArtEmis-family table mean, and which rows are bad."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from collector.annotations import kept_columns, surveys
from collector.annotations.bare_names import with_styles
from collector.annotations.personal_columns import refuse_personal
from collector.annotations.raters import pseudonyms
from collector.labels.label_set import LabelSet, plain_key
from collector.languages.codes import language_code
from collector.pictures.names import MAX_NAME_CHARACTERS, PICTURE_SUFFIXES
from collector.tables.layout import Layout, Table
from collector.tables.reading import read_table

MAX_UTTERANCE_BYTES = 100_000


def _tidy(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().rstrip(".").lower()


COLUMNS = {
    "art_style": ["art_style", "style"],
    "painting": ["painting", "image_name", "image_file", "file_name", "image"],
    "emotion": ["emotion", "label"],
    "utterance": ["utterance", "caption", "explanation"],
    "anchor_art_style": ["anchor_art_style"],
    "anchor_painting": ["anchor_painting"],
    "version": ["version"],
    "language": ["language"],
    "split": ["split"],
    "synthetic": ["synthetic"],
    "rater": ["rater", "participant"],
}
REQUIRED = ["painting", "emotion"]
SPLITS = {
    "": "",
    "train": "train",
    "val": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "rest": "rest",
    "test_40": "rest",
}
# How pandas and R write a missing value. The ArtEmis authors' script gives every old row the anchor "nan".
MISSING = ["", "nan", "na", "<na>", "none", "null"]
SUFFIX = f"(?i)({'|'.join(map(re.escape, PICTURE_SUFFIXES))})+$"


@dataclass
class AnnotationTable(Table):
    has_texts: bool = True
    synthetic: bool = False
    unknown_labels: dict[str, int] = field(default_factory=dict)  # with their rows, the commonest first
    mapped_labels: dict[str, int] = field(default_factory=dict)  # those of the file that the user gave a number
    kept_columns: list[str] = field(default_factory=list)  # their headings


def read_annotations(
    path: Path,
    labels: LabelSet,
    *,
    encoding: str = "utf-8",
    language: str = "",
    mapped: Mapping[str, int] = {},
    columns: Sequence[Sequence[str]] = (),
    keep: Sequence[str] = (),
) -> AnnotationTable:
    """Read the good rows, with painting keys and label numbers, and the cause of each bad one.

    `mapped` gives numbers to labels of the file's own, by their `plain_key`. `columns` has pairs of one of
    COLUMNS and a heading of the file, and `keep` the headings of other columns to read.
    """

    def number_of(cell: str) -> int | None:
        label = labels.find(cell)
        return mapped.get(plain_key(cell), label.number if label else None)

    def is_row(cells: Mapping[str, str]) -> bool:
        return number_of(cells["emotion"]) is not None

    layout = Layout(COLUMNS, REQUIRED, is_row, free_form=["rater"]).mapped(columns)
    table = read_table(path, surveys.watching(kept_columns.picking(layout, keep)), encoding=encoding)
    reads_more = not {"line", *COLUMNS} - {"rater"} >= set(table.rows.columns)
    surveys.drop_extra_headers(table)
    refuse_personal(table, list(COLUMNS), path)
    kept = kept_columns.picked(table, layout, path)
    present = set(table.rows.columns)
    rows = table.rows.with_columns(pl.lit("").alias(name) for name in COLUMNS if name not in present)
    if reads_more:  # a survey has a row for somebody who left before the first question
        rows = rows.filter(pl.any_horizontal(pl.col(COLUMNS.keys() - {"rater"}).str.strip_chars() != ""))
    rows = (
        rows.with_columns(style_problem=pl.lit(None, pl.String)) if "art_style" in present else with_styles(rows, path)
    )

    def read(column: str, meaning: Callable[[str], Any], kind: Any = pl.String) -> pl.Expr:
        given = rows[column].unique()  # there are few, so each is read once
        return pl.col(column).replace_strict(
            given, pl.Series([meaning(cell) for cell in given], dtype=kind), return_dtype=kind
        )

    def is_missing(column: str) -> pl.Expr:
        return pl.col(column).str.strip_chars().str.to_lowercase().is_in(MISSING)

    def unless_missing(cell: str) -> str:
        return "" if _tidy(cell) in MISSING else _tidy(cell)

    def language_of(cell: str) -> str:
        is_code = cell.strip() in ("na", "nan")  # of Nauru and Min Nan
        return language_code(_tidy(cell) if is_code else unless_missing(cell) or language)

    # With a style beside it, "nan" is a painting's name.
    no_anchor = is_missing("anchor_painting") & is_missing("anchor_art_style")
    rows = rows.with_columns(
        pl.when(~no_anchor).then(pl.col("anchor_painting", "anchor_art_style")).fill_null(""),
    )
    language = language.strip() or _language_of_folder(path)
    rows = _with_keys(_with_keys(rows, ""), "anchor_").with_columns(
        version=read("version", unless_missing),
        split_given=read("split", unless_missing),
        language=read("language", language_of),
        emotion_number=read("emotion", number_of, pl.Int8),
    )
    rows = rows.with_columns(problem=_problem(labels, ["utterance", *kept]))
    bad = rows.filter(pl.col("problem").is_not_null()).select("line", "problem").rows()
    has_anchor = pl.col("anchor_painting") != ""
    good = rows.filter(pl.col("problem").is_null()).select(
        "key",
        "art_style",
        "painting",
        "anchor_art_style",
        "anchor_painting",
        "utterance",
        "language",
        anchor_key=pl.when(has_anchor).then("anchor_key"),
        emotion=pl.col("emotion_number").cast(pl.Int8),
        contrastive=has_anchor | (pl.col("version") == "new"),
        split=pl.col("split_given").replace(SPLITS),
        rater=pl.when(~is_missing("rater")).then("rater") if "rater" in present else pl.lit(None, pl.String),
        kept=kept_columns.packed(list(kept)),
    )
    if "rater" in present:
        good = good.with_columns(pseudonyms(good["rater"], table))
    used: Counter[str] = Counter()
    for cell, count in rows["emotion"].value_counts(sort=True).iter_rows():
        used[plain_key(cell)] += count
    return AnnotationTable(
        good,
        sorted(table.problems + bad),
        [name for name in table.unused_columns if name.lower() != "repetition"],  # exports count it afresh
        table.unused_sheets,
        headings={name: heading for name, heading in table.headings.items() if name in COLUMNS},
        kept_columns=list(kept.values()),
        has_texts="utterance" in present,
        synthetic=rows.select(read("synthetic", _tidy).is_in(["true", "1"]).any()).item(),
        unknown_labels={key: count for key, count in used.most_common() if key and number_of(key) is None},
        mapped_labels={key: number for key, number in mapped.items() if key in used},
    )


def _language_of_folder(path: Path) -> str:
    """The language by the file's place. ArtEmis's layouts have no column for it, so releases use languages/CODE/."""
    folder = path.absolute().parent
    return folder.name if folder.parent.name == "languages" else "en"


def _with_keys(rows: pl.DataFrame, prefix: str) -> pl.DataFrame:
    """Split `style/name.jpg` where a cell has that form. Names repeat, so each is worked on once."""
    style, name = f"{prefix}art_style", f"{prefix}painting"
    parts = pl.col(name).str.strip_chars().str.replace_all("\\", "/", literal=True).str.split("/")
    given = pl.col(style).str.strip_chars()
    folder = parts.list.get(-2, null_on_oob=True)
    # In a title such as "before/after", the slash is part of the name.
    is_path = (given == "") | (folder == given) | parts.list.last().str.contains(SUFFIX)
    names = (
        rows.select(style, name)
        .unique()
        .with_columns(
            clean_style=pl.when(given != "").then(given).otherwise(folder).fill_null(""),
            clean_name=pl.when(is_path)
            .then(parts.list.last())
            .otherwise(name)
            .str.replace(SUFFIX, "")
            .str.strip_chars(),
        )
        .with_columns(pl.format("{}/{}", "clean_style", "clean_name").str.normalize("NFC").alias(f"{prefix}key"))
    )
    joined = rows.join(names, on=[style, name], maintain_order="left")
    return joined.drop(style, name).rename({"clean_style": style, "clean_name": name})


def _problem(labels: LabelSet, texts: list[str]) -> pl.Expr:
    def quoted(message: str, column: str) -> pl.Expr:
        return pl.format(message, pl.col(column).str.slice(0, 40))

    names = ["art_style", "painting", "anchor_art_style", "anchor_painting"]
    has_anchor = pl.col("anchor_painting") != ""
    causes = [
        (pl.col("painting") == "", pl.lit("the painting is empty")),
        (pl.col("style_problem").is_not_null(), pl.col("style_problem")),
        (pl.col("art_style") == "", pl.lit("the art_style is empty")),
        (pl.col("emotion").str.strip_chars() == "", pl.lit("the emotion is empty")),
        (
            pl.col("emotion_number").is_null(),
            quoted(f'"{{}}" is not an emotion ({labels})', "emotion"),
        ),
        (
            ~pl.col("version").is_in(["", "old", "new"]),
            quoted('the version is "{}", not old or new', "version"),
        ),
        (has_anchor & (pl.col("version") == "old"), pl.lit("a row of version old cannot have an anchor")),
        (
            has_anchor != (pl.col("anchor_art_style") != ""),
            pl.lit("an anchor needs both its style and its name"),
        ),
        (
            ~pl.col("split_given").is_in(list(SPLITS)),
            quoted('the split is "{}", not train, val, test, test_40 or rest', "split"),
        ),
        (
            ~pl.col("language").str.contains(r"^[a-z][a-z0-9-]{1,34}$"),
            quoted('"{}" is not a language code or a language\'s name', "language"),
        ),
        (
            pl.any_horizontal(pl.col([*names, *texts]).str.contains("\0", literal=True)),
            pl.lit("a cell holds a NUL character"),
        ),
        (
            pl.any_horizontal(pl.col(names).str.len_chars() > MAX_NAME_CHARACTERS),
            pl.lit(f"a name is longer than {MAX_NAME_CHARACTERS} characters"),
        ),
        (
            pl.col("utterance").str.len_bytes() > MAX_UTTERANCE_BYTES,
            pl.lit(f"the utterance is longer than {MAX_UTTERANCE_BYTES:,} bytes"),
        ),
        (
            pl.any_horizontal(pl.col(texts).str.len_bytes() > MAX_UTTERANCE_BYTES),
            pl.lit(f"a kept cell is longer than {MAX_UTTERANCE_BYTES:,} bytes"),
        ),
    ]
    return pl.coalesce(pl.when(wrong).then(cause) for wrong, cause in causes)
