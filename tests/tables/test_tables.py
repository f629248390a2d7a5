"""A file as people save it gives the same rows as a clean one."""

import bz2
import csv
import gzip
import io
import json
import zipfile
from compression import zstd

import pandas as pd
import pytest
import xlwt

from collector.annotations.file_rows import read_annotations
from collector.core.errors import InputError
from collector.labels.setup import current_labels
from collector.tables import json_rows, limits
from tests.support.site import ROOT

pytestmark = pytest.mark.usefixtures("db")  # which holds the labels

with (ROOT / "fixtures/artemis_v1.csv").open(newline="", encoding="utf-8") as file:
    HEADER, *ROWS = csv.reader(file)
ROWS += [["Realism", "1650", "awe", text, "3"] for text in ("NA", "null", "a; b\tc")]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def text(rows=ROWS, header=HEADER, **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | options).writerows([header, *rows])
    return out.getvalue()


def changed(column, change):
    return text(
        [
            [change(cell, row) if name == column else cell for name, cell in zip(HEADER, row, strict=True)]
            for row in ROWS
        ]
    )


def workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["Notes"]]).to_excel(book, sheet_name="About")
        FRAME.assign(painting=[1650 if name == "1650" else name for name in FRAME.painting]).to_excel(book, startrow=2)


def old_workbook(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Rows")
    for number, row in enumerate([["A title"], HEADER, *ROWS]):
        for column, cell in enumerate(row):
            sheet.write(number, column, int(cell) if cell.isdecimal() else cell or None)
    book.save(path)


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    "bom.csv": "\ufeff" + text(),
    "crlf.csv": text(lineterminator="\r\n"),
    "semicolons.csv": "sep=;\n" + text(delimiter=";"),
    "tabs.tsv": text(delimiter="\t"),
    "quoted.csv": text(quoting=csv.QUOTE_ALL),
    "reordered.csv": text([row[::-1] for row in ROWS], HEADER[::-1]),
    "headings.csv": text(header=["Art Style", " PAINTING ", "Emotion", "utterance ", "Repetition"]),
    "index.csv": FRAME.to_csv(),
    "title.csv": 'Painting\n"Emotions, 2027",,,,\n\n' + text(),
    "blank-rows.csv": text([*ROWS[:2], [], [""] * 5, *ROWS[2:], [" "]]),
    "joined.csv": text(ROWS[:3]) + text(ROWS[3:]),
    "trailing-delimiter.csv": text([[*row, ""] for row in ROWS]),
    "capitals.csv": changed("emotion", lambda cell, row: f" {cell.title()}"),
    "typed.csv": changed("emotion", lambda cell, row: cell.replace("awe", "ａｗｅ") + "."),
    "other.csv": changed("emotion", lambda cell, row: cell.replace("something else", "other")),
    "extension.csv": changed("painting", lambda cell, row: f"{cell}.JPG"),
    "path.csv": changed("painting", lambda cell, row: f"{row[0]}/{cell}"),
    "path-only.csv": text([[f"C:\\art\\{style}\\{name}.jpg", *rest] for style, name, *rest in ROWS], HEADER[1:]),
    "lines.jsonl": "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in ROWS),
    "zipped.csv.gz": lambda path: path.write_bytes(gzip.compress(text().encode(), mtime=0)),
    "table.parquet": FRAME.replace("", None).to_parquet,
    "book.xlsx": workbook,
    "old.xls": old_workbook,
    "really-text.xls": text(delimiter="\t"),
    "array.json": json.dumps(RECORDS),
    "indented.json": "\ufeff\n" + json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "with-nan.json": json.dumps([row | {"utterance": row["utterance"] or float("nan")} for row in RECORDS]),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "lines.txt": FRAME.to_json(orient="records", lines=True),
    "table.zip": zipped({"data/a.csv": text(), "__MACOSX/data/._a.csv": "x", "README.txt": "Read me"}),
    "parquet.zip": zipped({"a.parquet": FRAME.to_parquet()}),
    "packed.csv.bz2": bz2.compress(text().encode(), 1),
    "packed.csv.xz": FRAME.to_csv,
    "packed.csv.zst": lambda path: path.write_bytes(zstd.compress(FRAME.to_csv().encode())),
}


def read(tmp_path, name, content, **options):
    path = tmp_path / name
    content(path) if callable(content) else path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_annotations(path, current_labels(), **options)


@pytest.mark.parametrize("name", SAVED)
def test_it_reads_as_the_clean_file_does(tmp_path, name):
    table = read(tmp_path, name, SAVED[name])
    assert table.problems == []
    assert table.rows.rows() == read(tmp_path, "clean.csv", text()).rows.rows()
    assert table.rows["utterance"].to_list() == [row[3] for row in ROWS]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_read_when_given(tmp_path, encoding):
    with pytest.raises(InputError, match=r"not utf-8 text. Say which encoding"):
        read(tmp_path, "a.csv", text().encode(encoding))
    assert (
        read(tmp_path, "a.csv", text().encode(encoding), encoding=encoding).rows["painting"][3] == "sample_café-no.-2"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "art_style,painting,feeling,utterance\n", "No column is called emotion"),
        ("a.csv", "art_style,painting,emotion,utterance,Emotion\n", "Two columns are called emotion"),
        ("a.csv", "painting,emotion,utterance\np,awe,x\n", "No column is called art_style"),
        ("a.csv.gz", gzip.compress(text().encode(), mtime=0)[:-20], "cannot be read"),
        ("a.csv.zst", zstd.compress(text().encode())[:8] + b"\xff" * 99, "cannot be read"),
        ("a.json", FRAME.to_json(), "holds no list of rows"),
        ("a.json", json.dumps({"data": RECORDS}, indent=1), "holds no list of rows"),
        ("a.json", json.dumps(RECORDS)[:-40], "Item 10 of the array is cut short"),
        ("a.json", json.dumps(RECORDS) * 2, "More text follows"),
        ("a.json", '[{"painting": "S/p", "feeling": "awe"}]', "No column is called emotion"),
        ("a.zip", zipped({"a.csv": text(), "b.csv": text()}), "holds 2 tables, such as a.csv, b.csv"),
        ("a.zip", zipped({"a.jpg": "x"}), "holds no CSV"),
        ("a.ods", zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "OpenDocument"),
        ("a.xls", "<html><table>", "a web page"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "is damaged"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "Unpack it first"),
        ("a.xlsx", "not a workbook", "cannot be read"),
        ("a.parquet", "not parquet", "cannot be read"),
        ("a.csv.gz", gzip.compress(b"a" * 50_000_000, mtime=0), "longer than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_an_unclosed_quote_is_a_bad_row_and_swallows_nothing_silently(tmp_path):
    [(line, cause)] = read(tmp_path, "a.csv", text([]) + 'S,p,awe,"open,1\nS,q,awe,fine,1\n').problems
    assert (line, "runs on to line 3" in cause) == (2, True)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
@pytest.mark.parametrize(
    "name", ["zipped.csv.gz", "table.parquet", "book.xlsx", "lines.jsonl", "array.json", "old.xls", "table.zip"]
)
def test_the_size_limits_hold_in_every_format(tmp_path, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match="the limit of"):
        read(tmp_path, name, SAVED[name])


QUOTES = ['"Still" is the word', '"Oh, I cannot say', "grey and cold", 'as if it said "stop"']


@pytest.mark.parametrize("texts", [QUOTES, [*QUOTES[1:3], 'it says stop"'], ['"Oh', 'no"']])
def test_in_a_tsv_without_quoting_a_quotation_mark_is_text(tmp_path, texts):
    rows = [HEADER, *(["S", f"p{number}", "awe", each, "1"] for number, each in enumerate(texts))]
    table = read(tmp_path, "a.tsv", "".join("\t".join(row) + "\n" for row in rows))
    assert (table.problems, table.rows["utterance"].to_list()) == ([], texts)


@pytest.mark.parametrize("delimiter", ",;|")
def test_stray_quotes_never_fold_rows_into_one(tmp_path, delimiter):
    lines = [",".join(HEADER), 'S,a,awe,"Oh,1', "S,b,fear,cold,1", 'S,c,awe,no",1']
    [(line, cause)] = read(tmp_path, "a.csv", "\n".join(lines).replace(",", delimiter)).problems
    assert (line, "quotation mark" in cause, "line 4" in cause) == (2, True, True)


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_quoted_text_of_several_lines_stays_one_row(tmp_path, delimiter):
    prose = "dark, cold\nwet, grey, sad, dim".replace(",", delimiter)
    table = read(tmp_path, "a.csv", text([["S", "p", "awe", prose, "1"]], delimiter=delimiter))
    assert (table.problems, table.rows["utterance"].to_list()) == ([], [prose])


def test_a_sheet_that_is_not_read_is_named(tmp_path):
    assert read(tmp_path, "book.xlsx", workbook).unused_sheets == ["About"]


def test_a_long_array_is_read_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(json_rows, "MAX_LINE_CHARACTERS", 300)
    table = read(tmp_path, "a.json", json.dumps(RECORDS * 30, indent=1))
    assert table.rows["utterance"].to_list() == [row[3] for row in ROWS] * 30


def test_nor_do_they_with_another_spelling_of_the_emotion_or_a_last_cell_left_out(tmp_path):
    lines = ["art_style,painting,emotion,utterance,notes", 'S,a,awe,"Oh', 'S,b,Something_Else,no"']
    assert read(tmp_path, "a.tsv", "\n".join(lines).replace(",", "\t")).rows.height == 2
