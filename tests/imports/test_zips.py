"""Zip files as macOS and Windows make them, and ones that mean harm."""

import io
import struct
import tracemalloc
import unicodedata
import zipfile
import zlib

import inflate64
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.core.errors import InputError
from collector.pictures.sources.zip_members import chunks_of, mend_offsets
from tests.support.host import jpeg

PICTURE = jpeg(1)
METHODS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD]


def write_zip(path, *members):
    """Write the format by hand, since Python's writer mends what these tests need."""
    body = directory = b""
    for member in members:
        name, data = member["name"], member.get("data", PICTURE)
        packed, extra = member.get("packed", data), member.get("extra", b"")
        sizes = (member.get("crc", zlib.crc32(data)), len(packed), member.get("size", len(data)))
        shared = struct.pack(
            "<5H3I2H", 20, member.get("flags", 0), member.get("method", 0), 0, 33, *sizes, len(name), len(extra)
        )
        directory += (
            b"PK\1\2\24\0"
            + shared
            + struct.pack("<3H2I", 0, 0, 0, member.get("mode", 0) << 16, len(body))
            + name
            + extra
        )
        body += b"PK\3\4" + shared + name + extra + packed
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    path.write_bytes(body + directory + b"PK\5\6" + end)
    return path


def unicode_path(written, name):
    field = b"\1" + struct.pack("<I", zlib.crc32(written)) + name.encode()
    return struct.pack("<2H", 0x7075, len(field)) + field


def test_a_zip_from_macos_keeps_its_accents_and_drops_its_clutter(take, held, tmp_path):
    name = unicodedata.normalize("NFD", "Œuvres/Cézanne/été.jpg").encode()
    clutter = [b"Stuff/", b"__MACOSX/Stuff/._a.jpg", b"Stuff/.DS_Store", b"Stuff/._b.jpg", b"/"]
    report = take(write_zip(tmp_path / "a.zip", {"name": name}, *({"name": each, "data": b""} for each in clutter)))
    assert (list(held()), report["skipped"], report["ignored"]) == (["Cézanne/été"], [], [])


@pytest.mark.parametrize(
    ("member", "options", "key"),
    [
        ({"name": "Müller\\été.JPG".encode("cp850")}, {}, "Müller/été"),
        ({"name": "風景/川.jpg".encode(), "flags": 0x800}, {}, "風景/川"),
        ({"name": "風景/表.jpg".encode("cp932")}, {"name_encoding": "cp932"}, "風景/表"),
        ({"name": b"\x90/\x91.jpg", "extra": unicode_path(b"\x90/\x91.jpg", "Р/С.jpg")}, {}, "Р/С"),
        ({"name": b"./loose.jpg"}, {}, "Holiday/loose"),
    ],
)
def test_a_zip_from_windows_gives_the_names_that_its_maker_saw(take, held, tmp_path, member, options, key):
    take(write_zip(tmp_path / "Holiday.zip", member, {"name": b"Thumbs.db"}), **options)
    assert list(held()) == [key]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_read_and_a_damaged_member_is_skipped(take, held, tmp_path, method):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
        archive.writestr("S/good.jpg", PICTURE)
        archive.writestr("S/bad.jpg", jpeg(2))
    data = bytearray((tmp_path / "a.zip").read_bytes())
    start = data.index(b"S/bad.jpg") + len("S/bad.jpg")
    data[start + 3 : start + 40] = b"\xff" * 37
    (tmp_path / "a.zip").write_bytes(data)
    [skipped] = take(tmp_path / "a.zip")["skipped"]
    assert (list(held()), "cannot be unpacked" in str(skipped)) == (["S/good"], True)


@pytest.mark.parametrize("method", METHODS)
def test_a_bomb_that_claims_to_be_small_takes_little_memory(method):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.jpg", bytes(2**25))
    with zipfile.ZipFile(data) as archive:
        [member] = archive.infolist()
        member.file_size = 1000
        tracemalloc.start()
        try:
            with pytest.raises(zipfile.BadZipFile):
                list(chunks_of(archive, member))
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 2**24


def test_names_in_an_unknown_code_page_are_asked_about(take, held, tmp_path):
    with pytest.raises(InputError, match="which code page") as refusal:
        take(write_zip(tmp_path / "a.zip", {"name": "Пейзаж/река.jpg".encode("cp866")}))
    assert (refusal.value.details, held()) == ({"mend": "name_encoding"}, {})


def test_the_method_that_windows_uses_for_large_zips_is_read_and_checked(take, held, tmp_path):
    deflater = inflate64.Deflater()
    member = {"method": 9, "packed": deflater.deflate(PICTURE) + deflater.flush()}
    damaged = [member | {"name": b"S/wrong.jpg", "crc": 1}, member | {"name": b"S/long.jpg", "size": 10}]
    junk = {"name": b"S/junk.jpg", "method": 9, "packed": b"\xff" * 99}
    report = take(write_zip(tmp_path / "a.zip", member | {"name": b"S/good.jpg"}, *damaged, junk))
    assert list(held()) == ["S/good"]
    assert ["cannot be unpacked" in each["reason"] for each in report["skipped"]] == [True] * 3


@given(st.lists(st.integers(30, 2**32 - 1), min_size=1, max_size=30))
def test_offsets_that_macos_cut_to_32_bits_are_restored(sizes):
    starts = [sum(sizes[:number]) for number in range(len(sizes))]
    members = [zipfile.ZipInfo() for _ in sizes]
    for member, start in zip(members, starts, strict=True):
        member.header_offset = start % 2**32 + sum(sizes) // 2**32 * 2**32  # as Python reads them
    mend_offsets(members)
    assert [member.header_offset for member in members] == starts


@pytest.mark.parametrize("name", [b"../a.jpg", b"S/../../a.jpg", b"/tmp/a.jpg", b"..\\a.jpg", b"C:\\a.jpg"])
def test_a_path_that_escapes_refuses_the_zip(take, held, tmp_path, name):
    with pytest.raises(InputError, match="leads out of the zip"):
        take(write_zip(tmp_path / "a.zip", {"name": b"S/fine.jpg"}, {"name": name}))
    assert (held(), list(tmp_path.rglob("*.jpg"))) == ({}, [])


def test_a_bomb_and_a_password_are_refused_before_anything_is_unpacked(take, held, tmp_path):
    bombs = [{"name": b"S/%d.jpg" % number, "size": 400 * 2**20} for number in range(9)]
    with pytest.raises(InputError, match="over 100 times its size"):
        take(write_zip(tmp_path / "a.zip", {"name": b"S/fine.jpg"}, *bombs))
    with pytest.raises(InputError, match="has a password"):
        take(write_zip(tmp_path / "a.zip", {"name": b"S/fine.jpg", "flags": 1}))
    assert held() == {}


def test_a_member_that_lies_about_its_size_or_is_a_link_is_skipped(take, held, tmp_path):
    liar = {"name": b"S/liar.jpg", "method": 8, "packed": zlib.compress(bytes(10**8), wbits=-15), "size": 1000}
    link = {"name": b"S/link.jpg", "data": b"/etc/hostname", "mode": 0o120777}
    report = take(write_zip(tmp_path / "a.zip", {"name": b"S/fine.jpg"}, liar, link))
    assert (list(held()), len(report["skipped"])) == (["S/fine"], 2)


def test_a_zip_brings_its_metadata_and_adds_nothing_under_another_name(take, held, tmp_path):
    members = [{"name": b"1.jpg"}, {"name": b"metadata.csv", "data": b"file_name,title\n1.jpg,Dawn\n"}]
    take(write_zip(tmp_path / "scans.zip", *members))
    assert take(write_zip(tmp_path / "scans (1).zip", *members))["unchanged"] == 1
    assert held() == {"scans/1": {"title": "Dawn"}}
