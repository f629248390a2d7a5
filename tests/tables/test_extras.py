"""The columns that a layout does not name."""

import json
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlwt

from collector.core.errors import InputError
from collector.pictures.metadata import SHEET_LAYOUT as LAYOUT
from collector.tables import extras, limits
from collector.tables.reading import read_table
from tests.support.gallery import write_csv

FRAME = pd.DataFrame(
    {
        "file_name": ["a.jpg", "b.jpg"],
        "Year": [1889, None],
        "Acquired": pd.to_datetime(["1950-06-01", None]),
        "Place": [" Co\u0302te d'Azur ", "NA"],
        "Height": [73.7, 0.5],
        "Number": ["007", "1975.0"],
    },
    index=[7, 3],
)


def read(path):
    rows = {}
    for line, column, value in read_table(path, LAYOUT).extra_cells.iter_rows():
        rows.setdefault(line, {})[column] = value
    return list(rows.values())


def write_xls(path):
    book, as_date = xlwt.Workbook(), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    sheet = book.add_sheet("Works")
    for line, row in enumerate([FRAME.columns, *FRAME.itertuples(index=False)]):
        for place, cell in enumerate(row):
            if not pd.isna(cell):
                sheet.write(line, place, cell, as_date if isinstance(cell, datetime) else xlwt.Style.default_style)
    book.save(path)


WRITERS = {
    "csv": FRAME.to_csv,
    "csv.gz": FRAME.reset_index(names="Unnamed: 0").to_csv,
    "xlsx": FRAME.to_excel,
    "xls": write_xls,
    "json": lambda path: FRAME.to_json(path, orient="records", date_format="iso"),
    "jsonl": lambda path: FRAME.to_json(path, orient="records", date_format="iso", lines=True),
    "parquet": FRAME.to_parquet,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_kind_of_table_gives_the_same_cells(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"works.{suffix}")
    assert read(path) == [
        {"Year": "1889", "Acquired": "1950-06-01", "Place": "C\u00f4te d'Azur", "Height": "73.7", "Number": "007"},
        {"Place": "NA", "Height": "0.5", "Number": "1975.0"},
    ]


def test_odd_headings_get_names_of_their_own(tmp_path):
    header = ["file_name", "Tag", "", "tag", "Date\n made", "^.*$", "line", "x" * 150, "x" * 151, "#"]
    path = write_csv(
        tmp_path / "works.csv", [["a.jpg", *"abcdefgh", "'=1"], header], [*header[:4], "Date  made", *header[5:]]
    )
    names = ["Tag", "tag (2)", "Date made", "^.*$", "line", "x" * 100, "x" * 96 + " (2)", "#"]
    assert read(path) == [dict(zip(names, [*"acdefgh", "=1"], strict=True))]
    assert read_table(path, LAYOUT).unused_columns == ["column 3 (no heading)"]


def test_a_workbooks_early_dates_and_times_are_as_typed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["file_name", "Made", 1900])
    book.active.append(["a.jpg", date(1889, 6, 1), time(3, 4)])
    book.active.append(["b.jpg", "1889-06-01 00:00:00", True])
    book.save(path := tmp_path / "works.xlsx")
    assert read(path) == [{"Made": "1889-06-01", "1900": "03:04:00"}, {"Made": "1889-06-01", "1900": "true"}]


@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_nested_values_become_text(tmp_path, suffix):
    row = {"file_name": "a.jpg", "artist": ["A", "B"], "size": {"cm": [73, 92], "note": None}, "lent": False}
    path = tmp_path / f"works.{suffix}"
    if suffix == "json":
        path.write_text(json.dumps([row]))
    else:
        pl.DataFrame([row | {"scan": {"bytes": b"\xff", "path": "a"}}]).write_parquet(path)
    assert read(path) == [{"size": "cm: (73; 92)", "lent": "false"}]
    assert read_table(path, LAYOUT).rows["artist"].to_list() == ["A; B"]


def test_no_extra_cell_refuses_a_file(tmp_path):
    rows = [
        {"file_name": "a.jpg", "Note": "a\0b\ud800", "deep": json.loads("[" * 500 + "1" + "]" * 500)},
        {"NOTE": "long " * 50_000, "file_name": "b.jpg"},
    ]
    (path := tmp_path / "works.json").write_text(json.dumps(rows))
    assert [row["Note"] for row in read(path)] == ["ab", ("long " * 50_000).strip()]


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(("limit", "words"), [("COLUMNS", "3 extra columns"), ("CELLS", "3 filled cells")])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, suffix, limit, words):
    monkeypatch.setattr(limits, f"MAX_EXTRA_{limit}", 3)
    monkeypatch.setattr(extras, "CELLS_PER_BATCH", 1)
    WRITERS[suffix](path := tmp_path / f"works.{suffix}")
    with pytest.raises(InputError, match=words):
        read(path)


def test_a_parquet_file_with_only_numbers_beside_the_names_is_read(tmp_path):
    pl.DataFrame({"file_name": ["a.jpg"], "Year": [1889]}).write_parquet(path := tmp_path / "works.parquet")
    assert read(path) == [{"Year": "1889"}]
