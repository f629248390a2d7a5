"""Stores what a table of metadata changes."""

from itertools import batched
from typing import Any

from collector.annotations import merging
from collector.core.database import bulk_step, exclusive, note_growth
from collector.imports.change_log import ChangeLog
from collector.imports.sheet_reading import Sheet
from collector.models import Alias, Painting, PaintingChange
from collector.pictures.hiding import set_hidden, with_twins
from collector.pictures.metadata import OWN_COLUMNS, details_of, write_metadata
from collector.pictures.names import painting_key

ROWS_PER_STEP, CELLS_PER_STEP = 200, 5000


def apply_sheet(sheet: Sheet, log: ChangeLog) -> None:
    with exclusive("catalog"):
        # Where duplicates' rows disagree, hiding wins.
        twins = Painting.objects.exclude(twin_group=None).values_list("key", "twin_group")
        hidden_groups = {group for key, group in twins if sheet.rows.get(key, {}).get("hidden")}
        for key, group in twins:
            if group in hidden_groups and key in sheet.rows:
                sheet.rows[key]["hidden"] = True
        for keys in batched(sheet.rows, min(ROWS_PER_STEP, CELLS_PER_STEP // (len(sheet.extra_columns) + 1))):
            with bulk_step():
                _apply_rows(list(Painting.objects.filter(key__in=keys).exclude(digest="")), sheet, log)
        if sheet.details:
            note_growth("collector_detail")


def _apply_rows(paintings: list[Painting], sheet: Sheet, log: ChangeLog) -> None:
    held = details_of(painting.pk for painting in paintings)
    changed, overwritten = {}, {}
    for painting in paintings:
        row, old = sheet.rows[painting.key], held[painting.pk]
        after = {name: row[name] for name in OWN_COLUMNS if name in row and row[name] != getattr(painting, name)}
        before = {name: getattr(painting, name) for name in after}
        given = sheet.details.get(painting.key, {})
        if details := {column: value for column, value in given.items() if value != old.get(column)}:
            after["details"], before["details"] = details, {column: old.get(column) for column in details}
        changed[painting.pk] = after
        if before := before | _hide_and_restyle(painting, sheet):
            overwritten[painting.pk] = before
    write_metadata(changed)
    log.record(overwritten)


def _hide_and_restyle(painting: Painting, sheet: Sheet) -> dict[str, Any]:
    """Apply the row's `hidden` and `style`, and return what they overwrote."""
    row, before = sheet.rows[painting.key], dict[str, Any]()
    hidden_by_staff = painting.hidden and not painting.hidden_by_tag  # the sheet's hiding must outlast a tag's
    if hidden_by_staff and row.get("hidden") is False and not _was_hidden_by_a_sheet(painting):
        sheet.mismatches.append((row["line"], f"{painting} stays hidden, since it was hidden in the console"))
    elif "hidden" in row and row["hidden"] != hidden_by_staff:
        set_hidden([painting.pk], hidden=row["hidden"])
        before |= {"hidden": hidden_by_staff, "twins": with_twins([painting.pk])}
    key = painting_key(row.get("style", painting.art_style), painting.name)
    if key != painting.key:
        other = Painting.objects.filter(key=key).first()
        if (other and other.digest) or Alias.objects.filter(key=key).exclude(painting=painting).exists():
            sheet.mismatches.append((row["line"], f"the style was not changed, since another picture is called {key}"))
            del row["style"]
        elif other:
            before["join"] = merging.merge(other, painting, take_name=True).pk
        else:
            before |= {"key": painting.key, "art_style": painting.art_style}
            merging.rename(painting, row["style"], painting.name, key)
    return before


def _was_hidden_by_a_sheet(painting: Painting) -> bool:
    changes = PaintingChange.objects.filter(painting__in=with_twins([painting.pk]), before__has_key="hidden")
    last = changes.order_by("pk").last()
    return bool(last and not last.before["hidden"])
