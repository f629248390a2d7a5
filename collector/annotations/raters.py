"""Turns the ids by which a file names its raters into pseudonyms. No id is stored."""

import re
import unicodedata
from collections.abc import Collection

import polars as pl

from collector.annotations.tallies import stored
from collector.models import Installation, Participant
from collector.tables.layout import Table

PSEUDONYM = re.compile(r"[0-9a-f]{16}")
UNFILLED = re.compile(r"\{\{.*\}\}|\$\{.*\}")  # a link's placeholder, as a preview of Prolific or Qualtrics leaves it
# With all of these beside it, `participant` holds the pseudonyms of a Diptych export.
EXPORT_HEADINGS = {"anchor_painting", "version", "repetition", "language", "split"}


def pseudonyms(ids: pl.Series, table: Table) -> pl.Series:
    """Replace each id by a keyed hash, so that one id is one person in every file, and after a restore.

    A pseudonym stays as it is, or an export's answers would come back as other people's. One of this installation's
    participants is left empty: their answers are held already, and once withdrawn must not return under their name.
    """
    cells = ids.drop_nulls().unique()
    if cells.is_empty():
        return ids
    tidy = [_tidy(cell) for cell in cells]
    alike = {each for each in tidy if PSEUDONYM.fullmatch(each)}
    headings = {*table.headings.values(), *table.unused_columns}
    is_export = table.headings["rater"] == "participant" and headings >= EXPORT_HEADINGS
    unchanged = alike if is_export else known_among(alike)
    own = set(Participant.objects.values_list("pseudonym", flat=True)) if alike else set()
    installation = Installation.get()

    def pseudonym(given: str) -> str | None:
        if given in own or UNFILLED.fullmatch(given):
            return None
        return given if given in unchanged else installation.keyed_hash("rater", given)[:16]

    return ids.replace_strict(cells, pl.Series(list(map(pseudonym, tidy)), dtype=pl.String), default=None)


def known_among(candidates: Collection[str]) -> set[str]:
    """Those of these pseudonyms that an import holds."""
    if not candidates:
        return set()
    return set(candidates).intersection(stored().exclude(rater=None).values_list("rater", flat=True).distinct())


def _tidy(cell: str) -> str:
    given = unicodedata.normalize("NFC", cell).strip()
    if "@" in given:
        return given.casefold()
    return re.sub(r"^(\d+)\.0$", r"\1", given)  # as pandas writes whole numbers in a column with a gap
