"""The pictures that a source holds, each under a style and name of its own."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from collector.models import Join
from collector.pictures.names import aliases, painting_key
from collector.tables.layout import Table


@dataclass(slots=True, eq=False)
class PictureFile:
    path: PurePath  # by which the rows of a metadata table find it
    art_style: str
    name: str
    key: str = ""
    depth: int = 1  # how many of the folders above it are inside the imported one, or the style's alone
    place: Any = None  # where its source finds it
    label: str = ""  # for messages, if its path will not do
    stamp: str = ""  # differs whenever the file may have changed
    line: int = 0  # of its row, if the source is a table
    follows_stamp: bool = False  # it is the stored painting of this name and stamp, even one of another style
    names: tuple[str, ...] = ()  # the name that it wants and a spare one, if others may want the first too
    may_replace: bool = True  # false where Diptych chose its name or style, which another picture may have got too
    problem: str = ""
    namesakes: list[PurePath] = field(default_factory=list)  # skipped, since they have its style and name

    @property
    def shown(self) -> str:
        return shown(self.label or self.path)


@dataclass
class Listing:
    by_key: dict[str, PictureFile] = field(default_factory=dict)
    skipped: list[dict[str, str]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    rows_without_picture: int = 0
    table: Table | None = None  # if its rows are the pictures
    repeated_lines: dict[int, PictureFile] = field(default_factory=dict)  # further rows of a picture
    sheets: list[tuple[Path, PurePath]] = field(default_factory=list)  # tables among the files, and where each lay
    known_as: dict[str, str] = field(default_factory=aliases)

    @property
    def pictures(self) -> list[PictureFile]:
        return list(self.by_key.values())

    def key_of(self, art_style: str, name: str) -> str:
        spelled = painting_key(art_style, name)
        return self.known_as.get(spelled, spelled)

    def add(self, picture: PictureFile) -> None:
        """List the picture, unless an earlier one has its style and name."""
        picture.key = self.key_of(picture.art_style, picture.name)
        if (
            picture.names
            and (earlier := self.by_key.get(picture.key))
            and earlier.names[1:] not in ((), picture.names[1:])
        ):
            self.rename(picture, picture.names[1])
        key = picture.key
        if key != key.encode(errors="replace").decode():
            self.skip(picture.shown, "its name is not valid UTF-8; rename it")
        elif earlier := self.by_key.get(key):
            self.skip(picture.shown, f"{earlier.shown} has the same style and name{advice_if_joined(key)}")
            earlier.namesakes.append(picture.path)
        else:
            self.by_key[key] = picture

    def rename(self, picture: PictureFile, name: str) -> None:
        picture.name, picture.key = name, self.key_of(picture.art_style, name)
        if picture.line:  # it has no file, so a table of metadata knows it by its name
            picture.path = PurePath("/", picture.art_style, name.replace("/", "_"))

    def skip(self, what: str | PurePath, reason: str) -> None:
        self.skipped.append({"file": shown(what), "reason": shown(reason)})


def advice_if_joined(key: str) -> str:
    if join := Join.objects.filter(painting__key=key).last():
        return f"; if {join.key} was joined to the wrong picture, undo that first"
    return ""


def shown(name: str | PurePath) -> str:
    """Return a name as text that any database can store."""
    return os.fsencode(name).decode(errors="backslashreplace").replace("\0", "")
