"""Lists the pictures of a folder or a zip file. A picture's style is the name of the folder that holds it."""

from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from collector.core.errors import InputError
from collector.pictures.decoding import FORMATS_IN_WORDS
from collector.pictures.names import COMMON_SUFFIXES, LOOSE, PICTURE_SUFFIXES, without_suffix
from collector.pictures.sources.base import PictureSource
from collector.pictures.sources.listing import Listing, PictureFile, shown

# Archives and network drives leave these beside the pictures.
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}
SYSTEM_FILES = {"thumbs.db", "desktop.ini"}
# Of Hugging Face's imagefolder layout.
SHEET_NAMES = {"metadata.csv", "metadata.jsonl", "metadata.parquet"}
SPLITS = {"train", "training", "validation", "valid", "val", "dev", "test", "testing", "eval", "evaluation"}


class Entry(NamedTuple):
    parts: tuple[str, ...]  # below the source
    place: Any
    stamp: str


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in SYSTEM_FOLDERS or name.lower() in SYSTEM_FILES


def list_tree(
    source: PictureSource, root: PurePath, entries: Iterable[Entry], listing: Listing, as_file: Callable[[Entry], Path]
) -> Listing:
    """Add the entries to the listing. `root` names the style of loose pictures, and `as_file` gives a table's path."""
    # Of a photograph's HEIC and JPEG, or a painting's GIF preview and its TIFF, the common format is taken.
    for entry in sorted(entries, key=lambda entry: not entry.parts[-1].lower().endswith(COMMON_SUFFIXES)):
        path, label = root.joinpath(*entry.parts), "/".join([source.name, *entry.parts])
        if path.name in SHEET_NAMES:
            listing.sheets.append((as_file(entry), path))
        elif path.suffix.lower() not in PICTURE_SUFFIXES:
            listing.ignored.append(shown(label))
        else:
            is_loose = len(entry.parts) == 1
            style = (source.options.style if is_loose else "") or path.parent.name.strip()
            picture = PictureFile(path, style, without_suffix(path.name), place=entry.place, label=label)
            picture.depth, picture.stamp = max(1, len(entry.parts) - 1), entry.stamp
            picture.may_replace = not (is_loose and root.name == LOOSE and not source.options.style)
            if (split := path.parent.parent.name).lower() in SPLITS:  # train/cat/1.jpg is not test/cat/1.jpg
                picture.names = picture.name, f"{split}-{picture.name}"
            listing.add(picture)
    if not listing.by_key and not listing.skipped:
        packed = any(name.lower().endswith((".zip", ".parquet")) for name in listing.ignored)
        advice = " Import each zip file by itself, and Parquet files without a zip around them." if packed else ""
        raise InputError(f"{source.name} holds no {FORMATS_IN_WORDS} files.{advice}")
    return listing
