"""Finds the paintings' styles for a table that has no column for them, from the pictures that have those names."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from collector.models import Alias, Painting
from collector.pictures.names import without_suffix
from collector.tables.layout import columns_error

# What Label Studio puts before the name of a picture that was uploaded, or that lies in a folder.
LABEL_STUDIO = re.compile(r"/data/(upload/\d+/[0-9a-f]{8}-|local-files/\?d=)")
FOUND = {"painting": pl.String, "art_style": pl.String, "name": pl.String, "style_problem": pl.String}


def with_styles(rows: pl.DataFrame, path: Path) -> pl.DataFrame:
    """Fill in `art_style` where exactly one picture has the row's name, and else say why not in `style_problem`.

    A cell that names a folder is left to be read as style/name.
    """
    styles = _styles_by_name()
    found = pl.DataFrame([(cell, *_find(cell, styles)) for cell in rows["painting"].unique()], FOUND, orient="row")
    named = found.filter(pl.col("painting").str.strip_chars() != "")
    if named.height and not named["style_problem"].has_nulls():
        raise columns_error(
            f"{path.name}: No column is called art_style, and the names alone find no picture: "
            f"{named.sort('painting')['style_problem'][0]}. Import the pictures first, choose a column for the "
            "style, or write paintings as style/name."
        )
    joined = rows.drop("art_style").join(found, on="painting", maintain_order="left")
    return joined.drop("painting").rename({"name": "painting"})


def _styles_by_name() -> dict[str, dict[int, str]]:
    """For each name, the style of every picture that goes by it."""
    styles: dict[str, dict[int, str]] = defaultdict(dict)
    for pk, key in Alias.objects.exclude(painting__digest="").values_list("painting", "key"):
        style, _, name = key.partition("/")
        styles[name][pk] = style
    for pk, style, name in Painting.objects.exclude(digest="").values_list("pk", "art_style", "name"):
        styles[unicodedata.normalize("NFC", name)][pk] = style
    return styles


def _find(cell: str, styles: dict[str, dict[int, str]]) -> tuple[str, str, str | None]:
    """Return the style, the name, and why there is no style."""
    if prefix := LABEL_STUDIO.match(cell):
        cell = unquote(cell[prefix.end() :])
    name = without_suffix(cell.strip())
    if name.endswith(".0") and name not in styles and name[:-2] in styles:  # a whole number, from pandas
        name = name[:-2]
    found = sorted(styles.get(unicodedata.normalize("NFC", name), {}).values())
    if len(found) == 1:
        return found[0], name, None
    if found:
        return "", name, f'pictures of several styles are called "{name[:40]}" ({", ".join(found[:5])})'
    if "/" in name or "\\" in name:
        return "", cell, None
    return "", cell, f'no picture is called "{name[:40]}", and the row gives no style'
