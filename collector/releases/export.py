"""Writes the dataset's files into a user's folder, replacing only those of an earlier export."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.releases.building import CHECKSUMS, MANIFEST, build, describe_file
from collector.releases.options import Options


def export(
    folder: Path, options: Options, *, only: str | None = None, embeddings: bool = False, progress: Progress = silent
) -> dict[str, Any]:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".diptych-", dir=folder) as scratch:
        manifest, _ = build(Path(scratch), options, progress, only=only, embeddings=embeddings)
        names = [*(file["path"] for file in manifest["files"]), MANIFEST, CHECKSUMS]
        earlier = _earlier_export(folder)
        if foreign := [name for name in names if (folder / name).exists() and name not in earlier]:
            raise InputError(
                f"{folder / foreign[0]} is not from an earlier export, or has been edited, and would be overwritten. "
                "Choose another folder, or move that file."
            )
        # A file that is not written again could still hold text that has since been withdrawn.
        removed = sorted(earlier - set(names))
        for name in removed:
            (folder / name).unlink()
            with suppress(OSError):
                (folder / name).parent.rmdir()
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).replace(folder / name)
    return {"folder": str(folder), "annotations": manifest["counts"]["annotations"], "files": names, "removed": removed}


def _earlier_export(folder: Path) -> set[str]:
    """The files that an export wrote here and that nobody has changed."""
    if not (folder / CHECKSUMS).is_file():
        return set()
    listed = re.findall(
        r"^(\w{64})  ((?:[\w-]+/)*[\w-]+\.\w+)$", (folder / CHECKSUMS).read_text(errors="replace"), re.M
    )
    if MANIFEST not in {name for _, name in listed}:
        return set()
    return {CHECKSUMS} | {
        name
        for sha256, name in listed
        if (folder / name).is_file() and describe_file(folder, folder / name)["sha256"] == sha256
    }
