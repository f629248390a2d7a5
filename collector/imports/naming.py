"""Settles which painting each listed picture is, so that a stored picture keeps its name whatever comes with it."""

from collections import defaultdict
from contextlib import suppress

from collector.core.errors import InputError
from collector.models import Painting
from collector.pictures.renditions import digest_of
from collector.pictures.sources.base import PictureSource
from collector.pictures.sources.listing import Listing, PictureFile

Stored = dict[str, tuple[str, str]]  # from a painting's key to its stamp and digest


def settle_names(source: PictureSource, listing: Listing) -> None:
    pictures = listing.pictures
    if not any(each.follows_stamp or each.names for each in pictures):
        return
    rows = Painting.objects.exclude(digest="").values_list("key", "file_stamp", "digest")
    stored = {key: (stamp, digest) for key, stamp, digest in rows}
    known = _follow_stamps(listing, stored)
    rivals = defaultdict(list)
    for picture in pictures:
        if picture.names and picture not in known:
            wanted, spare = (listing.key_of(picture.art_style, name) for name in picture.names)
            listing.rename(picture, picture.names[1])
            if spare not in stored:
                rivals[wanted].append(picture)
    taken = {each.key for each in pictures}
    for key in taken & rivals.keys():
        del rivals[key]
    contested = [each for key, group in rivals.items() if key in stored and _is_contested(group) for each in group]
    digests = _digests(source, contested)
    for key, group in rivals.items():
        same = [each for each in group if key in stored and digests.get(each) == stored[key][1]]
        if winners := same or [each for each in group if key not in stored or each.may_replace]:
            listing.rename(winners[0], winners[0].names[0])
    listing.by_key = {each.key: each for each in pictures}


def _follow_stamps(listing: Listing, stored: Stored) -> set[PictureFile]:
    """Give its key to each picture whose stamp is stored under its name, and return those pictures.

    The style may differ, so a renamed table or zip file, or a newly mapped style, adds no second copy of everything.
    """
    by_stamp = {(stamp, key.partition("/")[2]): key for key, (stamp, _) in stored.items() if stamp}
    known, followed = set(), set()
    for picture in listing.pictures:
        for name in picture.names or [picture.name]:
            own = listing.key_of(picture.art_style, name)
            other = by_stamp.get((picture.stamp, own.partition("/")[2])) if picture.follows_stamp else None
            is_free = other not in listing.by_key and other not in followed
            if (own in stored and stored[own][0] == picture.stamp) or (other and is_free):
                listing.rename(picture, name)
                picture.key = other if other and is_free and own not in stored else own
                known.add(picture)
                followed.add(picture.key)
                break
    return known


def _is_contested(group: list[PictureFile]) -> bool:
    return len(group) > 1 or not group[0].may_replace


def _digests(source: PictureSource, pictures: list[PictureFile]) -> dict[PictureFile, str]:
    digests = {}
    for picture, opener in source.open_pictures(pictures) if pictures else ():
        with suppress(InputError, OSError), opener() as file:  # the import will say why it cannot be read
            digests[picture] = digest_of(file)
    return digests
