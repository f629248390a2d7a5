"""Refuses a mapping that would store, or quote in an error, what identifies the people in a survey."""

from pathlib import Path

from collector.tables.layout import Table, columns_error

ADDRESS = r"[^\s@/]+@[^\s@/]+\.[A-Za-z]{2,}|(\d{1,3}\.){3}\d{1,3}|([0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{0,4}"
RECRUITERS_ID = r"[0-9a-f]{24}|[0-9A-F]{32}|A[0-9][0-9A-Z]{11,12}"  # of Prolific, Connect and Mechanical Turk
# A picture's name may look like any of these: 1916.1.2.3 is an accession number.
UNCHECKED = ("rater", "painting", "anchor_painting")
ROWS_CHECKED = 1000


def refuse_personal(table: Table, columns: list[str], path: Path) -> None:
    for column in columns:
        if column in table.rows.columns and column not in UNCHECKED:
            cells = table.rows[column].head(ROWS_CHECKED).str.strip_chars()
            if 2 * cells.str.contains(f"^({ADDRESS}|{RECRUITERS_ID})$").sum() > (cells != "").sum():
                raise columns_error(
                    f"{path.name}: The column {table.headings[column]} holds people's addresses or ids, so it cannot "
                    f"be read as {column}."
                )
