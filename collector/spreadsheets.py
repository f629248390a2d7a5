"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

# The start of a cell. Under another locale's delimiter, what follows a semicolon, tab or line break is one too.
FORMULA_START = r"(^|[;\t\r\n])([\s\"]*[=+\-@＝＋－＠])"
CONTROL_START = r"^([\t\r\n])"


def defused(text: str) -> str:
    return re.sub(CONTROL_START, r"'\1", re.sub(FORMULA_START, r"\1'\2", text))
