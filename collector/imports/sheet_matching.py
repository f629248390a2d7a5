"""Finds the picture that each row of a metadata table means."""

import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

from collector.pictures.names import without_suffix
from collector.pictures.sources.listing import PictureFile

FULL_PATH = re.compile(r"/|~|[A-Za-z]+:")  # or an address


class Reference(NamedTuple):
    folders: list[str]
    file_name: str
    style: str
    is_full_path: bool


class Match(NamedTuple):
    found: list[PictureFile]  # that the row may mean
    namesakes: list[PictureFile]  # all of that name, in any folder


def match_rows(rows: list[tuple[str, str]], pictures: list[PictureFile]) -> list[Match]:
    """Return the matching pictures for each pair of a file name and a style."""
    by_name = defaultdict(list)
    for picture in pictures:
        by_name[_folded(without_suffix(picture.path.name))].append(picture)
    references = [_parsed(*row) for row in rows]
    namesakes = [by_name.get(_folded(without_suffix(each.file_name)), []) for each in references]
    matches = list(map(_candidates, references, namesakes, strict=True))
    pairs = [(reference, picture) for reference, found in zip(references, matches, strict=True) for picture in found]

    # A full path may be from another machine, where the imported folder had another name. That name counts only in
    # a sheet that has several.
    covers_several = len({_top_folder(*pair) for pair in pairs if pair[0].is_full_path}) > 1
    # A style is the picture's new one, unless it names another of the folders, or another row has the picture's own.
    folders = {_folded(picture.art_style) for picture in pictures}
    claimed = {picture.key for reference, picture in pairs if reference.style == _folded(picture.art_style)}

    def is_another(reference: Reference, picture: PictureFile) -> bool:
        if reference.is_full_path and covers_several:
            return _top_folder(reference, picture) != _folders_of(picture)[-picture.depth - 1]
        if reference.folders or reference.style in ("", _folded(picture.art_style), _stored_style(picture)):
            return False
        return reference.style in folders or picture.key in claimed

    return [
        Match([picture for picture in found if not is_another(reference, picture)], of_that_name)
        for reference, found, of_that_name in zip(references, matches, namesakes, strict=True)
    ]


def _parsed(given: str, style: str) -> Reference:
    path = given.replace("\\", "/")
    *folders, file_name = [part.strip() for part in path.split("/") if part not in ("", ".", "..")] or [""]
    return Reference(list(map(_folded, folders)), file_name, _folded(style), bool(folders and FULL_PATH.match(path)))


def _candidates(reference: Reference, found: list[PictureFile]) -> list[PictureFile]:
    found = [each for each in found if not _names_a_skipped_file(reference, each)]
    if reference.folders:
        found = [each for each in found if _lies_in(reference, each)]
    elif reference.style:
        found = [each for each in found if _folded(each.art_style) == reference.style] or found
    if len(found) > 1:
        found = [each for each in found if each.name == without_suffix(reference.file_name)] or found
    return found


def _names_a_skipped_file(reference: Reference, picture: PictureFile) -> bool:
    others = {_folded(path.name) for path in picture.namesakes} - {_folded(picture.path.name)}
    return _folded(reference.file_name) in others


def _lies_in(reference: Reference, picture: PictureFile) -> bool:
    given = reference.folders[-picture.depth :] if reference.is_full_path else reference.folders
    return given in (_folders_of(picture)[-len(given) :], [_stored_style(picture)])


def _top_folder(reference: Reference, picture: PictureFile) -> str:
    """Return the row's name for the folder that holds the picture's style folders."""
    return "".join(reference.folders[-picture.depth - 1 : -picture.depth])


def _stored_style(picture: PictureFile) -> str:
    """Return the painting's style, which differs from its folder's name once a sheet has changed it."""
    return _folded(picture.key.partition("/")[0])


def _folders_of(picture: PictureFile) -> list[str]:
    return [_folded(name.strip()) for name in picture.path.parent.parts]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
