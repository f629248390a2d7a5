"""Brings a source's pictures into the catalogue."""

import os
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.core.database import bulk_step
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.imports.change_log import ChangeLog
from collector.models import Detail, Embedding, Painting, Tagging
from collector.pictures import decoding
from collector.pictures.metadata import OWN_COLUMNS, details_of
from collector.pictures.renditions import Rendition, digest_of
from collector.pictures.replacing import Objection, PaintingsInUse, Stored, objection_to
from collector.pictures.sources.base import Opener, PictureSource
from collector.pictures.sources.listing import Listing, PictureFile, advice_if_joined
from collector.pictures.tags import await_tags

NO_PICTURE: dict[str, Any] = {"digest": "", "file_stamp": "", "width": 0, "height": 0}
NO_DESCRIPTION = dict.fromkeys(OWN_COLUMNS, "")
PICTURES_PER_STEP, SECONDS_PER_STEP = 64, 2
DOWNLOADS_PER_PREVIEW = 20


@dataclass
class Rendered:
    picture: PictureFile
    digest: str = ""
    size: tuple[int, int] | None = None  # None if the stored picture is this very file
    objection: Objection | None = None  # to its replacing the stored picture, if anything depends on that
    held_back: dict[Rendition, bytes] = field(default_factory=dict)  # until that is known


@dataclass
class PictureCounts:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    untried: int = 0  # downloads that a preview left out
    replaced: list[str] = field(default_factory=list)  # those of the changed that now show something else


def store_pictures(
    source: PictureSource, listing: Listing, log: ChangeLog | None, progress: Progress, *, mend: bool = False
) -> PictureCounts:
    """Render and record the pictures that are new or changed; with no log, only look at them.

    Each batch stays if the run is interrupted.
    """
    pictured = Painting.objects.exclude(digest="").values_list("key", "file_stamp", "digest", "width", "height")
    known = {key: Stored("" if mend else stamp, digest, max(size)) for key, stamp, digest, *size in pictured}
    due = [each for each in listing.pictures if each.key not in known or each.stamp != known[each.key].stamp or mend]
    counts, in_use = PictureCounts(unchanged=len(listing.by_key) - len(due)), PaintingsInUse()
    if source.is_remote and not log and len(due) > DOWNLOADS_PER_PREVIEW:
        counts.untried = len(due) - DOWNLOADS_PER_PREVIEW
        due = [due[number * len(due) // DOWNLOADS_PER_PREVIEW] for number in range(DOWNLOADS_PER_PREVIEW)]
    done = counts.unchanged
    step, total = "Downloading pictures" if source.is_remote else "Reading pictures", done + len(due)
    progress(step, done, total)

    def counted(results: Iterator[Rendered]) -> Iterator[Rendered]:
        for number, result in enumerate(results, done + 1):
            progress(step, number, total)
            yield result

    for batch in _in_steps(counted(_render_all(source, due, known, keep=bool(log)))):
        _vet_replacements([each for each in batch if each.objection], in_use, keep=bool(log))
        for each in batch:
            if each.picture.problem:
                listing.skip(each.picture.shown, each.picture.problem)
            elif not each.size:
                counts.unchanged += 1
            elif each.picture.key in known:
                counts.changed += 1
                counts.replaced += [each.picture.key] if each.objection == Objection.DIFFERENT else []
            else:
                counts.added += 1
        if log and (touched := [each for each in batch if not each.picture.problem]):
            _record(touched, log)
    return counts


def _in_steps(results: Iterator[Rendered]) -> Iterator[list[Rendered]]:
    """Group the results to be recorded. Slow ones go in small groups, so that an interruption loses few."""
    step, due = [], time.monotonic() + SECONDS_PER_STEP
    for result in results:
        step.append(result)
        if len(step) == PICTURES_PER_STEP or time.monotonic() > due:
            yield step
            step, due = [], time.monotonic() + SECONDS_PER_STEP
    if step:
        yield step


def _render_all(
    source: PictureSource, pictures: list[PictureFile], known: dict[str, Stored], *, keep: bool
) -> Iterator[Rendered]:
    """Render on every core, with only a few pictures open at a time."""
    threads = min(8, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        under_way: deque[Future[Rendered]] = deque()
        for picture, opener in source.open_pictures(pictures) if pictures else ():
            under_way.append(pool.submit(_render, picture, opener, known.get(picture.key, Stored()), keep=keep))
            while under_way and (under_way[0].done() or len(under_way) > 4 * threads):
                yield under_way.popleft().result()
        yield from (each.result() for each in under_way)


def _render(picture: PictureFile, opener: Opener, stored: Stored, *, keep: bool) -> Rendered:
    result = Rendered(picture)
    try:
        with opener() as file:
            decoding.check_file_size(file.seek(0, os.SEEK_END))
            result.digest = digest_of(file)
            if result.digest == stored.digest and stored.stamp:  # with no stamp, the stored copies are made again
                return result
            size, renditions = decoding.render(file)
        if result.digest != stored.digest:
            result.size = size
        if result.size and stored.digest and (objection := objection_to(renditions, size, stored)):
            result.objection, result.held_back = objection, renditions
            return result
    except OSError as error:
        picture.problem = error.strerror or "cannot be read"
    except InputError as error:
        picture.problem = str(error)
    else:
        if keep:
            _save(result.digest, renditions)
    return result


def _save(digest: str, renditions: dict[Rendition, bytes]) -> None:
    for rendition, data in renditions.items():
        default_storage.save(rendition.path(digest), ContentFile(data))


def _vet_replacements(replacements: list[Rendered], in_use: PaintingsInUse, *, keep: bool) -> None:
    taken = in_use.among([each.picture.key for each in replacements])
    for each in replacements:
        picture = each.picture
        if not picture.may_replace and each.objection == Objection.DIFFERENT:
            picture.problem = f"it is {each.objection} {picture.key}; to add it, give it a style of its own"
        elif picture.key in taken:
            cause = f"it is {each.objection} {picture.key}, which has been annotated or shown"
            advice = advice_if_joined(picture.key) or "; to add it, give the file or its folder another name"
            picture.problem = cause + advice
        elif keep:
            _save(each.digest, each.held_back)
        each.held_back = {}  # which frees the memory


def _record(results: list[Rendered], log: ChangeLog) -> None:
    rendered = [
        Painting(
            key=each.picture.key,
            art_style=each.picture.art_style,
            name=each.picture.name,
            digest=each.digest,
            file_stamp=each.picture.stamp,
            width=each.size[0],
            height=each.size[1],
        )
        for each in results
        if each.size
    ]
    with bulk_step():
        held = Painting.objects.filter(key__in=[painting.key for painting in rendered])
        before = {row.pop("key"): row for row in held.values("key", *NO_PICTURE)}
        # The old picture's metadata would be wrong for the new one.
        replaced = held.filter(key__in=[each.picture.key for each in results if each.objection == Objection.DIFFERENT])
        details = details_of(replaced.values_list("pk", flat=True))
        for row in replaced.values("pk", "key", *NO_DESCRIPTION):
            key, pk = row.pop("key"), row.pop("pk")
            before[key] |= row | {"details": details[pk]}
        Detail.objects.filter(painting__in=replaced).delete()
        replaced.update(**NO_DESCRIPTION)
        Tagging.objects.filter(painting__in=replaced, present=False).delete()  # staff cleared the old picture only
        Painting.objects.bulk_create(
            rendered,
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=list(NO_PICTURE),
        )
        log.record({painting.pk: before.get(painting.key, NO_PICTURE) for painting in rendered})
        Embedding.objects.filter(painting__in=[painting.pk for painting in rendered]).delete()
        await_tags([painting.pk for painting in rendered])  # now, or an interrupted import would leave them showing
        for each in results:
            if not each.size:
                Painting.objects.filter(key=each.picture.key).update(file_stamp=each.picture.stamp)
