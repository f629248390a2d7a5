"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

# The start of a cell. Under another locale's delimiter, what follows a semicolon, tab or line break is one too.
FORMULA_START = r"(^|[;\t\r\n])([\s\"]*[=+\-@＝＋－＠])"
CONTROL_START = r"^([\t\r\n])"


def defused(text: str) -> str:
    return re.sub(CONTROL_START, r"'\1", re.sub(FORMULA_START, r"\1'\2", text))


def defused_columns() -> "pl.Expr":
    """The same for every text column of a frame."""
    import polars as pl

    return pl.col(pl.String).str.replace_all(FORMULA_START, "${1}'${2}").str.replace(CONTROL_START, "'${1}")
