"""Limits on the size of a table."""

from collector.core.errors import InputError

MAX_BYTES = 2 * 2**30
MAX_ROWS = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_BAD_ROWS = 100_000
MAX_EXTRA_COLUMNS = 1000
MAX_EXTRA_CELLS = 20_000_000
MAX_HEADING_CHARACTERS = 100


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The table holds more than the limit of {MAX_BYTES // 2**30} GB. Split it.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. Split it.")


def check_extra_columns(count: int) -> None:
    if count > MAX_EXTRA_COLUMNS:
        raise InputError(f"The table has more than the limit of {MAX_EXTRA_COLUMNS:,} extra columns. Remove some.")


def check_extra_cells(count: int) -> None:
    if count > MAX_EXTRA_CELLS:
        raise InputError(
            f"The table's extra columns have more than the limit of {MAX_EXTRA_CELLS:,} filled cells. "
            "Split it, or remove some columns."
        )
