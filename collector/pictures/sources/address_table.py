"""A table with the address of each picture, or with ids that a template turns into addresses."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import polars as pl

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.fetching.addresses import is_address, without_secrets
from collector.pictures.metadata import SHEET_LAYOUT
from collector.pictures.sources.listing import Listing, PictureFile
from collector.pictures.sources.remote import RemoteSource, stamp_of
from collector.pictures.sources.rows import Row, list_rows, read_rows, style_from_name
from collector.tables.layout import Layout, Table, columns_error, plain
from collector.tables.proposals import PICTURE_ADDRESS, with_likely_columns

LAYOUT = replace(
    SHEET_LAYOUT,
    columns={"file_name": SHEET_LAYOUT.columns["file_name"], "url": ["url", "image_url"], **SHEET_LAYOUT.columns},
    required=["file_name", "url"],
    is_row=lambda cells: is_address(cells.get("url", "").strip()),
)
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# How pandas, R and databases write a missing value.
MISSING = {"", "nan", "na", "n/a", "<na>", "none", "null", "\\n"}


class AddressTable(RemoteSource):
    @staticmethod
    def recognises(path: Path) -> bool:
        return path.is_file()

    def list_pictures(self, progress: Progress) -> Listing:
        layout, self.filled_from = _with_placeholders(LAYOUT.mapped(self.options.columns), self.options.url_template)
        table = read_rows(self, self.path, layout, encoding=self.options.encoding)
        if not self.filled_from and "url" not in layout.chosen and (better := _better_column(table)):
            message = f"{self.name}: The column url seems to hold pages, and {better} pictures. Say which to download."
            raise with_likely_columns(columns_error(message), self.path, layout, self.options.encoding)
        table.rows = table.rows.with_columns(map(_whole_numbers, {"file_name", *self.filled_from.values()}))
        listing = list_rows(self, table, self._locate, lambda line: style_from_name(self.path))
        table.rows = table.rows.select("line", *(name for name in SHEET_LAYOUT.columns if name in table.rows))
        return listing

    def _locate(self, picture: PictureFile, row: Row) -> bool:
        cells = [row[column].strip() for column in self.filled_from.values() or ["url"]]
        if any(cell.lower() in MISSING for cell in cells):
            return False
        picture.place = (
            PLACEHOLDER.sub(
                lambda found: quote(row[self.filled_from[found[1]]].strip()), self.options.url_template.strip()
            )
            or cells[0]
        )
        picture.stamp = stamp_of(picture.place)
        picture.label += f" ({without_secrets(picture.place)[:300]})"
        return True


def _with_placeholders(layout: Layout, template: str) -> tuple[Layout, dict[str, str]]:
    """Return a layout that also reads the template's columns, and the column that fills each placeholder."""
    if not template.strip():
        return layout, {}
    headings = PLACEHOLDER.findall(template)
    if not headings or not is_address(template.strip()):
        raise InputError(
            "An address template starts with http:// or https://, and names a column in braces, as in "
            "https://example.org/pictures/{id}.jpg.",
            details={"mend": "columns"},
        )
    columns = {name: names for name, names in layout.columns.items() if name != "url"}
    chosen = {name: heading for name, heading in layout.chosen.items() if name != "url"}
    own = {plain(name): name for name in columns if name not in chosen}
    filled_from = {heading: own.get(plain(heading), f"{{{heading}}}") for heading in headings}
    chosen |= {column: heading for heading, column in filled_from.items()}
    columns |= {column: [heading] for heading, column in filled_from.items() if column not in columns}
    return replace(layout, columns=columns, chosen=chosen, required=["file_name"]), filled_from


def _better_column(table: Table) -> str:
    """Return a column of pictures' addresses, if `url` holds none. Museums put each work's own page there."""
    if table.rows["url"].str.contains(PICTURE_ADDRESS).any():
        return ""
    others = table.extra_cells.filter(pl.col("value").str.contains(PICTURE_ADDRESS))["column"]
    return others[0] if len(others) else ""


def _whole_numbers(column: str) -> pl.Expr:
    """Read 17.0 as 17 if the whole column is written so, as pandas writes ids when some are missing."""
    cells = pl.col(column)
    return pl.when(cells.str.contains(r"^(\d+\.0)?$").all()).then(cells.str.strip_suffix(".0")).otherwise(cells)
