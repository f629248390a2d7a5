"""Makes and restores backups. One is a folder with database.zip and the stored files that it refers to."""

import io
import json
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from collector.annotations.tallies import in_dataset
from collector.backups.soundness import checksum, looks_whole, release_checksums
from collector.backups.tables import dump_tables, load_tables
from collector.core import home, results
from collector.core.database import exclusive, snapshot
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.models import Installation, Painting, PaintingChange, Release, Report, Speaker, Study
from collector.pictures.renditions import BY_FILE_NAME
from collector.releases.building import CHECKSUMS, describe_file
from collector.releases.retraction import withdrawn_in

FORMAT = 1
DATABASE, CONTENTS, DRAFT = "database.zip", "contents.json", ".unfinished"


def back_up(folder: Path, progress: Progress) -> dict[str, Any]:
    """Write a backup into a new folder, or over an earlier backup, which stays whole until this one is."""
    if not _holds_data():
        raise InputError(
            "This installation is empty. Are DIPTYCH_HOME and DATABASE_URL set as they are for the server?"
        )
    if (folder / DATABASE).exists():
        if _read_contents(folder)["installation"] != _fingerprint():
            raise InputError(f"{folder} holds the backup of another installation. Choose a new folder.")
    elif folder.exists() and any(folder.iterdir()) and not (folder / DRAFT).exists():
        raise InputError(f"{folder} is not empty, and holds no backup. Choose a new folder.")
    # After a restore, a release can be given a number that another had.
    for release in Release.objects.filter(retracted_at=None):
        copy = folder / "files" / release.folder / CHECKSUMS
        if copy.exists() and describe_file(copy.parent, copy) not in release.manifest["files"]:
            raise InputError(f"{folder} holds a different release {release.number}. Choose a new folder.")
    home.make_private(folder, [DATABASE, "files"])
    with exclusive("backup"):
        with suppress(FileNotFoundError):  # a retraction or an analysis deleted a file that the snapshot listed
            return _summary(_write(folder, progress, needs_all=True))
        try:
            return _summary(_write(folder, progress, needs_all=False))
        except FileNotFoundError as error:
            raise InputError(
                f"A stored file is missing ({error}). Are DIPTYCH_HOME and DIPTYCH_S3_BUCKET set as for the server?"
            ) from None


def _write(folder: Path, progress: Progress, *, needs_all: bool) -> dict[str, Any]:
    (folder / DRAFT).touch(mode=0o600)
    fingerprint, made_at = _fingerprint(), timezone.now()  # before the snapshot, which has all that happened by then
    with ZipFile(folder / DRAFT, "w") as archive, snapshot():
        contents: dict[str, Any] = {
            **dump_tables(archive, progress),
            "format": FORMAT,
            "made_at": made_at.isoformat(),
            "installation": fingerprint,
            "secret_key": settings.SECRET_KEY,
            "annotations": in_dataset().count(),
            "files": _files_in_use(),
            "releases_with_withdrawn_text": sorted(withdrawn_in(Release.objects.defer("manifest"))),
        }
        in_use = set(_renditions(Painting.objects.values_list("digest", flat=True)))
    earlier = _read_contents(folder).get("checksums", {}) if (folder / DATABASE).exists() else {}
    expected = earlier | {
        f"{release.folder}/{file['path']}": file["sha256"]
        for release in Release.objects.filter(retracted_at=None)
        for file in release.manifest["files"]
    }
    names = contents["files"]
    if in_use and not any(map(default_storage.exists, in_use)):
        raise FileNotFoundError(min(in_use))
    found = _for_each_file(
        names, lambda name: _copy(name, folder / "files" / name, expected.get(name), needs_all), progress
    )
    contents["checksums"] = {name: sha256 for name, sha256 in zip(names, found, strict=True) if sha256}
    # A damaged picture that has been replaced cannot be mended, and only an undo would want it.
    contents["files"] = [
        name for name in names if name in contents["checksums"] or name in in_use or not name.startswith("pictures/")
    ]
    contents["damaged"] = [name for name in contents["files"] if name not in contents["checksums"]]
    with ZipFile(folder / DRAFT, "a") as archive:
        archive.writestr(CONTENTS, json.dumps(contents))
    (folder / DRAFT).replace(folder / DATABASE)
    wanted = {folder / "files" / name for name in contents["files"]}
    for path in (folder / "files").rglob("*"):
        if path not in wanted and path.is_file():
            path.unlink()
    return contents


def _copy(name: str, target: Path, expected: str | None, is_needed: bool) -> str | None:
    """Copy a stored file into the backup. Returns the copy's checksum, or None if the stored file itself is damaged."""
    # Stored files never change, so a copy that still has its checksum is right.
    if expected and checksum(target) == expected:
        return expected
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}{DRAFT}")
    with draft.open("wb") as copy:
        try:
            with default_storage.open(name) as source:
                shutil.copyfileobj(source, copy)
        except FileNotFoundError:
            if is_needed:
                raise
    found = checksum(draft)
    # A mended picture may have been encoded differently, so only a release is held to its earlier checksum.
    is_whole = found == expected if name.startswith("releases/") else looks_whole(draft, name)
    if not is_whole and not expected and looks_whole(target, name):
        return checksum(target)  # from a backup that kept no checksums
    draft.replace(target)
    return found if is_whole else None


def restore(folder: Path, progress: Progress, *, allow_damaged: bool = False) -> dict[str, Any]:
    """Restore a backup. The installation must be empty, so that nothing can be lost. Migrate afterwards."""
    contents = _read_contents(folder)
    if contents["format"] > FORMAT:
        raise InputError("This backup was made by a newer Diptych. Upgrade first.")
    if any(
        ".." in Path(name).parts or not name.startswith(("pictures/", "releases/", "analyses/", "speakers/"))
        for name in contents["files"]
    ):
        raise InputError(f"{folder / DATABASE} lists files that no backup holds.")
    contents["damaged"] = _damaged_files(folder / "files", contents, progress)
    if (damaged := contents["damaged"]) and not allow_damaged:
        raise InputError(
            f"The backup is incomplete: {len(damaged):,} of its files are missing or damaged, such as "
            f"files/{damaged[0]}. Nothing was restored. Use another copy, or restore the rest with --allow-damaged."
        )

    def store(name: str) -> None:
        path = folder / "files" / name
        with path.open("rb") if path.is_file() else io.BytesIO() as file:
            default_storage.save(name, File(file))

    with exclusive("migrate"), ZipFile(folder / DATABASE) as archive:
        if _holds_data():
            raise InputError(
                "This installation already holds data. Restore into a new DIPTYCH_HOME and, on PostgreSQL, a "
                "new database."
            )
        if archive.testzip():
            raise InputError(f"{folder / DATABASE} is damaged.")
        _for_each_file(contents["files"], store, progress)
        load_tables(archive, contents, progress)
    # So that people on a plain link are still recognised. DIPTYCH_SECRET_KEY, if set, comes first.
    (settings.HOME / "secret-key").touch(mode=0o600)
    (settings.HOME / "secret-key").write_text(contents["secret_key"])
    return _summary(contents)


def _damaged_files(files: Path, contents: dict[str, Any], progress: Progress) -> list[str]:
    """List the backup's missing or damaged files. The earliest backups kept no checksums to go by."""
    expected = release_checksums(files) | contents.get("checksums", {})

    def is_whole(name: str) -> bool:
        return checksum(files / name) == expected[name] if name in expected else looks_whole(files / name, name)

    verdicts = _for_each_file(contents["files"], is_whole, progress, "Checking files")
    found = {name for name, whole in zip(contents["files"], verdicts, strict=True) if not whole}
    return sorted(found.union(contents.get("damaged", [])))


def _holds_data() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._base_manager.exists() for model in (Painting, Study, User))


def _fingerprint() -> str:
    return Installation.get().keyed_hash("backup")[:16]


def _read_contents(folder: Path) -> dict[str, Any]:
    try:
        with ZipFile(folder / DATABASE) as archive:
            return json.loads(archive.read(CONTENTS))
    except FileNotFoundError, NotADirectoryError, BadZipFile, KeyError, ValueError:
        raise InputError(f"{folder} holds no readable backup.") from None


def _renditions(digests: Iterable[str | None]) -> list[str]:
    return [rendition.path(str(digest)) for digest in set(digests) if digest for rendition in BY_FILE_NAME.values()]


def _files_in_use() -> list[str]:
    # Replaced pictures too, which undoing an import brings back.
    replaced = PaintingChange.objects.values_list("before__digest", flat=True)
    names = _renditions([*Painting.objects.values_list("digest", flat=True), *replaced])
    for release in Release.objects.filter(retracted_at=None):
        names += [f"{release.folder}/{file['path']}" for file in release.manifest["files"]]
    for data in Report.objects.filter(name__startswith=results.PREFIX).values_list("data", flat=True):
        names += data["files"].values()
    names += Speaker.objects.filter(weights__startswith="speakers/").values_list("weights", flat=True)
    return sorted(names)


def _for_each_file(
    names: list[str], action: Callable[[str], Any], progress: Progress, step: str = "Copying files"
) -> list[Any]:
    outcomes: list[Any] = []
    with ThreadPoolExecutor(8) as pool:
        for batch in batched(names, 500):
            outcomes += pool.map(action, batch)
            progress(step, len(outcomes), len(names))
    return outcomes


def _summary(contents: dict[str, Any]) -> dict[str, Any]:
    return {
        "made_at": contents["made_at"],
        "annotations": contents.get("annotations", contents["rows"]["collector_annotation"]),
        "files": len(contents["files"]),
        "damaged": contents["damaged"],
        "releases_with_withdrawn_text": contents.get("releases_with_withdrawn_text", []),
    }
