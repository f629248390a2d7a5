"""Reads the names and bytes in a zip file, as macOS and Windows write them."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from zipfile import BadZipFile, ZipFile, ZipInfo

import inflate64

from collector.core.errors import InputError

ENCRYPTED, NAMES_ARE_UTF8 = 0x1, 0x800
DEFLATE64 = 9  # Windows uses it for large archives, and Python does not read it
# ASCII, and the accented letters that the code pages of Windows in America and western Europe share.
WESTERN_NAME = re.compile(rb"[\x00-\x9a\x9c\xa0-\xa8\xe1]*")


def names_of(members: list[ZipInfo], encoding: str) -> list[str]:
    return [_name(member, encoding).replace("\\", "/") for member in members]


def _name(member: ZipInfo, encoding: str) -> str:
    has_second_spelling = member.filename != ZipInfo(member.orig_filename).filename  # 7-Zip and WinRAR add one
    if member.flag_bits & NAMES_ARE_UTF8 or member.orig_filename.isascii() or has_second_spelling:
        return member.filename
    written = member.orig_filename.encode("cp437")
    with suppress(UnicodeError):
        return written.decode()  # macOS writes UTF-8 without saying so
    if not encoding and WESTERN_NAME.fullmatch(written):
        return member.filename
    with suppress(UnicodeError, LookupError):
        return written.decode(encoding)
    raise InputError(
        f"The zip file does not say how names such as {member.filename[:80]} are encoded"
        f"{f', and they are not {encoding}' if encoding else ''}. Say which code page the computer that made it has: "
        "cp850 in western Europe, cp852 in central Europe, cp866 for Russian, cp932 for Japanese, cp936 for Chinese "
        "or cp949 for Korean.",
        by_command="Name it with --name-encoding.",
        details={"mend": "name_encoding"},
    )


def mend_offsets(members: list[ZipInfo]) -> None:
    """Correct where members start. Past 4 GB, older versions of macOS keep only the low 32 bits."""
    if members and members[0].header_offset and members[0].header_offset % 2**32 == 0:
        previous = 0
        for member in members:
            member.header_offset = previous = previous + (member.header_offset - previous) % 2**32


def chunks_of(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    """Yield a member's bytes, and never more than its header states."""
    # A copy, since Python's check for overlapping members goes by the offsets before they were mended.
    plain = ZipInfo(member.orig_filename)
    for name in ("header_offset", "flag_bits", "compress_size", "compress_type", "file_size", "CRC"):
        setattr(plain, name, getattr(member, name))
    if member.compress_type == DEFLATE64:
        yield from _inflated64(archive, plain)
    else:
        with archive.open(plain) as file:
            yield from iter(lambda: file.read(2**20), b"")


def _inflated64(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    left, expected, checksum, inflater = member.file_size, member.CRC, 0, inflate64.Inflater()
    member.compress_type, member.file_size = 0, member.compress_size
    del member.CRC
    with archive.open(member) as packed:
        # In small steps, since the library has no limit on what one step gives.
        while left >= 0 and (step := packed.read(4096)):
            chunk = inflater.inflate(step)
            left, checksum = left - len(chunk), zlib.crc32(chunk, checksum)
            yield chunk
    if left or checksum != expected:
        raise BadZipFile("its checksum is wrong")
