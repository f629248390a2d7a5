"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet, and restores it on import."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

# Apostrophes count as padding, so a text that has one already gets another, and restoring is exact.
PADDING = r"""(?:['"]|[^\S\t\r\n])*+"""
SIGNS = "=+@＝＋－＠"
# Under another locale's delimiter, what follows a semicolon, tab or line break starts a cell too. A dash there is
# left alone if only prose follows.
CELL_STARTS = {
    r"^": rf"{PADDING}[{SIGNS}\t\r\n-]",
    r"(?<=[;\t\r\n])": rf"{PADDING}(?:[{SIGNS}]|-(?![\w ,.'’!?-]*+(?:[;\r\n]|\Z)))",
}
NEEDS_APOSTROPHE = re.compile("|".join(f"{start}(?={formula})" for start, formula in CELL_STARTS.items()))
ADDED_APOSTROPHE = re.compile("|".join(f"{start}'(?={formula})" for start, formula in CELL_STARTS.items()))
# A looser test that polars can run, so that Python sees only the few cells that may change.
MAY_CHANGE = rf"""(^|[;\t\r\n])['"\s\x1c-\x1f]*[{SIGNS}\t\r\n-]"""


def defused(text: str) -> str:
    return NEEDS_APOSTROPHE.sub("'", text)


def restored(text: str) -> str:
    return ADDED_APOSTROPHE.sub("", text)


def defused_columns(rows: pl.DataFrame) -> pl.DataFrame:
    return _in_text_columns(rows, defused)


def restored_columns(rows: pl.DataFrame) -> pl.DataFrame:
    return _in_text_columns(rows, restored)


def _in_text_columns(rows: pl.DataFrame, change: Callable[[str], str]) -> pl.DataFrame:
    import polars as pl

    suspects = rows.select(pl.col(pl.String).filter(pl.col(pl.String).str.contains(MAY_CHANGE)).implode())
    return rows.with_columns(
        pl.col(name).replace({text: change(text) for text in texts})
        for name, found in suspects.to_dict(as_series=False).items()
        if (texts := found[0])
    )
