"""Checks whether a copied file is whole."""

from pathlib import Path

from collector.core.storage import sha256_of
from collector.pictures.renditions import is_whole


def checksum(path: Path) -> str | None:
    try:
        return sha256_of(path)
    except FileNotFoundError:
        return None


def looks_whole(path: Path, name: str) -> bool:
    """Check a file that has no checksum: a picture must not be cut short, and any other file must not be empty."""
    if not path.is_file():
        return False
    return is_whole(path.read_bytes()) if name.startswith("pictures/") else path.stat().st_size > 0


def release_checksums(files: Path) -> dict[str, str]:
    """Read the checksums that each release lists, keyed by the file's name in storage."""
    return {
        f"{listing.parent.relative_to(files).as_posix()}/{name}": sha256
        for listing in files.glob("releases/*/SHA256SUMS")
        for sha256, _, name in (line.partition("  ") for line in listing.read_text(errors="replace").splitlines())
    }


def describe_damage(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"Damaged files: {len(names):,}, such as {names[0]}. To mend pictures, run import_paintings --mend on their "
        "folder. A release cannot be mended: retract it, and make another."
    ]
