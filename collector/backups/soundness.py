"""Whether a copied file is whole."""

import hashlib
from pathlib import Path

from collector.database import Affects, batched, bulk_step
from collector.models import Painting


def checksum(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def looks_whole(path: Path, name: str) -> bool:
    """For a file with no checksum to go by. A picture shows whether it has been cut short."""
    if not path.is_file():
        return False
    if name.startswith("pictures/"):
        data = path.read_bytes()
        is_whole_webp = data.startswith(b"RIFF") and int.from_bytes(data[4:8], "little") + 8 == len(data)
        return is_whole_webp or (data.startswith(b"\xff\xd8") and data.endswith(b"\xff\xd9"))
    return path.stat().st_size > 0


def release_checksums(files: Path) -> dict[str, str]:
    """By name in storage, from the list that each release carries."""
    return {
        f"{listing.parent.relative_to(files).as_posix()}/{name}": sha256
        for listing in files.glob("releases/*/SHA256SUMS")
        for sha256, _, name in (line.partition("  ") for line in listing.read_text(errors="replace").splitlines())
    }


def let_imports_mend(names: list[str]) -> None:
    """With no stamp, a picture's file is read again by the next import of its folder."""
    digests = {Path(name).name.partition("-")[0] for name in names if name.startswith("pictures/")}
    for batch in batched(digests, 500):
        with bulk_step(Affects.NOTHING):
            Painting.objects.filter(digest__in=batch).update(file_stamp="")


def describe_damage(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"Damaged files: {len(names):,}, such as {names[0]}. To mend pictures, import their folder again. A release "
        "cannot be mended: retract it, and make another."
    ]
