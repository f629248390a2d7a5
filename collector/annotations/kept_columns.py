"""The other columns of an annotation table that the user picks. Those that nobody picked are never read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from collector.core.errors import InputError
from collector.tables.layout import Layout, Table

MOST_KEPT = 200
SHORTEST_TELLING_ID = 8  # a shorter one, such as 3, can equal a rating by chance
PREFIX = "kept "


def picking(layout: Layout, keep: Sequence[str]) -> Layout:
    """Return the layout with one more column for each heading."""
    headings = list(dict.fromkeys(heading.strip() for heading in keep if heading.strip()))
    if len(headings) > MOST_KEPT:
        raise _refusal(f"At most {MOST_KEPT} columns can be kept.")
    chosen = {f"{PREFIX}{place}": heading for place, heading in enumerate(headings)}
    return replace(
        layout,
        columns={**layout.columns, **{name: [name] for name in chosen}},
        chosen={**layout.chosen, **chosen},
        free_form=[*layout.free_form, *chosen],
    )


def picked(table: Table, layout: Layout, path: Path) -> dict[str, str]:
    """Return the heading of each kept column of the rows. `layout` is the one without them."""
    kept: dict[str, str] = {}
    for name, heading in table.headings.items():
        if name.startswith(PREFIX) and heading not in kept.values():
            kept[name] = heading
    read_as = {heading: name for name, heading in layout.headings(list(dict.fromkeys(table.headings.values()))).items()}
    for name, heading in kept.items():
        if read_as.get(heading) == "rater" or _repeats_ids(table.rows, name):
            raise _refusal(f'{path.name}: "{heading}" holds the raters\' ids, which are kept only as pseudonyms.')
        if heading in read_as:
            raise _refusal(f'{path.name}: "{heading}" is read as {read_as[heading]}, so it cannot be kept as well.')
    return kept


def _repeats_ids(rows: pl.DataFrame, name: str) -> bool:
    if "rater" not in rows.columns:
        return False
    rater, cell = (pl.col(column).str.strip_chars().str.to_lowercase() for column in ("rater", name))
    holds_it = (rater.str.len_chars() >= SHORTEST_TELLING_ID) & cell.str.contains(rater, literal=True)
    return rows.select(holds_it.any()).item()


def _refusal(message: str) -> InputError:
    return InputError(message, by_command="Change --keep.", details={"mend": "columns"})


def packed(names: Sequence[str]) -> pl.Expr:
    """A row's cells in these columns, as they are stored."""
    if not names:
        return pl.lit(None, pl.String)
    cells = (pl.col(name).str.strip_chars().replace("", None).alias(str(place)) for place, name in enumerate(names))
    return pl.struct(cells).struct.json_encode()


def unpacked(cells: pl.Series, width: int) -> pl.DataFrame:
    """Undo `packed`: a column for each place, up to `width`."""
    return cells.str.json_decode(pl.Struct({str(place): pl.String for place in range(width)})).struct.unnest()
