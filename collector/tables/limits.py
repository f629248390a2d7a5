"""Limits on the size of a table."""

from collector.core.errors import InputError

MAX_BYTES = 2 * 2**30
MAX_ROWS = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_BAD_ROWS = 100_000


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The table holds more than the limit of {MAX_BYTES // 2**30} GB. Split it.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. Split it.")
