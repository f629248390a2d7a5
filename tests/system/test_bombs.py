"""Small files that unpack to huge ones get a clear refusal, in little memory."""

import gzip
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.imports.test_pictures import png_claiming
from tests.support.site import ROOT

MEMORY_CAP_MB = 600
# Through a small process, since a child's peak memory starts at its parent's.
WATCHED = """import resource, subprocess, sys
status = subprocess.call([sys.executable, *sys.argv[1:]])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status)"""
HEADER = b"art_style,painting,emotion,utterance\n"


def one_long_line(path):
    path.write_bytes(gzip.compress(HEADER) + gzip.compress(b"a" * 2**26) * 64)


def many_rows(path):
    path.write_bytes(gzip.compress(HEADER) + gzip.compress((b"S,p,awe," + b"a" * 1016 + b"\n") * 2**16) * 64)


def workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("sheet.xml", "w", force_zip64=True) as sheet,
    ):
        for _ in range(33):
            sheet.write(bytes(2**26))


def stray_cell(path):
    book = openpyxl.Workbook()
    book.active.append(HEADER.decode().strip().split(","))
    book.active["XFD1048576"] = "x"
    book.save(path)


def parquet(path):
    row = {"art_style": "S", "painting": "p", "emotion": "awe", "utterance": "a" * 90_000}
    table = pa.table({name: pa.DictionaryArray.from_arrays([0] * 40_000, [text]) for name, text in row.items()})
    pq.write_table(table, path, store_schema=False)


def picture(path):
    path.mkdir()
    (path / "bomb.png").write_bytes(png_claiming(60_000, 60_000))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("line.csv.gz", one_long_line),
        ("rows.csv.gz", many_rows),
        ("a.xlsx", workbook),
        ("stray.xlsx", stray_cell),
        ("a.parquet", parquet),
        ("folder", picture),
    ],
)
def test_a_bomb_is_refused_under_a_memory_cap(site, name, write):
    write(site.folder / name)
    command = "import_paintings" if name == "folder" else "import_annotations"
    done = site.run_python("-c", WATCHED, ROOT / "manage.py", command, name, check=False)
    assert (done.returncode, "the limit of" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert int(done.stdout) < MEMORY_CAP_MB


def test_thousands_of_empty_cells_in_each_row_take_no_memory(site):
    rows = (HEADER + b"S,p,awe,a remark\n" * 100).replace(b"\n", b"," * 900_000 + b"\n")
    (site.folder / "wide.csv.gz").write_bytes(gzip.compress(rows, 1))
    done = site.run_python("-c", WATCHED, ROOT / "manage.py", "import_annotations", "wide.csv.gz")
    assert "100 added" in done.stdout
    assert int(done.stdout.split()[-1]) < MEMORY_CAP_MB
