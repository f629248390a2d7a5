"""Every kind of source, and which of them reads a given file, folder or address."""

import re
import shutil
from pathlib import Path

from collector.core.errors import InputError
from collector.fetching.addresses import is_address, parsed, without_secrets
from collector.fetching.downloader import Limits
from collector.pictures.names import PICTURE_SUFFIXES
from collector.pictures.sources.address_table import AddressTable
from collector.pictures.sources.base import PictureSource, Workspace
from collector.pictures.sources.folder import Folder
from collector.pictures.sources.iiif import Iiif
from collector.pictures.sources.parquet_pictures import ParquetPictures
from collector.pictures.sources.stored import StoredPictures
from collector.pictures.sources.zip_file import Zip
from collector.tables.limits import MAX_BYTES

# The first that recognises a path reads it. Any other file is taken for a table of addresses.
SOURCES: list[type[PictureSource]] = [ParquetPictures, Folder, Zip, Iiif, AddressTable]
WHOLE_SOURCE = Limits(MAX_BYTES, 3600, "application/ld+json,application/json;q=0.9,*/*;q=0.8")


def source_at(place: Path | str, workspace: Workspace, *, name: str = "") -> PictureSource:
    """Return the source at a path or an address. `name` stands for it in messages."""
    if not place:
        return StoredPictures(Path(), "the stored pictures", workspace)
    if is_address(str(place)):
        name = without_secrets(str(place))
        path = _downloaded(str(place), name, workspace)
    else:
        path, name = Path(place), name or str(place).rstrip("/")
    if path.suffix.lower() in PICTURE_SUFFIXES and path.is_file():
        raise InputError(f"{name} is one picture. Give the folder that holds it, or a table of addresses.")
    try:
        kind = next((kind for kind in SOURCES if kind.recognises(path)), None)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    if not kind:
        raise InputError(f"{name} is not a folder, a file or an http address.")
    return kind(path, name, workspace)


def _downloaded(address: str, name: str, workspace: Workspace) -> Path:
    downloader = workspace.downloader
    try:
        file = downloader.portal.call(downloader.get, address, WHOLE_SOURCE)
    except InputError as error:
        raise InputError(f"{name} could not be downloaded: {error}.") from None
    file_name = re.sub(r"[^\w .-]", "_", parsed(address).name)[-60:].strip(". ") or "download"
    path = workspace.scratch / "downloaded" / file_name
    path.parent.mkdir()
    with file, path.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return path
