"""The three stored sizes of a picture."""

import hashlib
from typing import IO, NamedTuple


class Rendition(NamedTuple):
    file_name: str
    long_side: int
    content_type: str

    def path(self, digest: str) -> str:
        return f"pictures/{digest[:2]}/{digest}-{self.file_name}"


THUMBNAIL = Rendition("small.webp", 300, "image/webp")
MEDIUM = Rendition("medium.jpg", 800, "image/jpeg")
LARGE = Rendition("large.jpg", 2400, "image/jpeg")
BY_FILE_NAME = {rendition.file_name: rendition for rendition in (THUMBNAIL, MEDIUM, LARGE)}


def digest_of(file: IO[bytes]) -> str:
    """Return the hash of a picture's file, under which its renditions are stored."""
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()[:32]  # type: ignore[call-overload]


def is_whole(data: bytes) -> bool:
    """Whether a stored JPEG or WebP file has not been cut short."""
    if data.startswith(b"RIFF"):
        return int.from_bytes(data[4:8], "little") + 8 == len(data)
    return data.startswith(b"\xff\xd8") and data.endswith(b"\xff\xd9")
