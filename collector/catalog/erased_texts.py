"""Keeps out the texts that participants took back, by keyed hashes from which they cannot be read."""

import unicodedata
from collections.abc import Iterable

from django.db.models import QuerySet

from collector import write_ahead_log
from collector.catalog.tallies import subtract_from_sources
from collector.models import Annotation, ErasedText, Installation

Row = tuple[int, int | None, int, str]  # any id, the painting's id if the name has a picture, emotion, text


def _digest(installation: Installation, emotion: int, text: str) -> str:
    """Blind to case, spacing and punctuation, which spreadsheets and tidying scripts change."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
    return installation.keyed_hash("erased", str(emotion), letters)


def erase(annotations: QuerySet[Annotation]) -> list[int]:
    """Delete collected annotations, and any copy imported since. Returns the paintings, to be recounted."""
    columns = ("pk", "painting", "emotion", "utterance")
    rows, installation = list(annotations.values_list(*columns)), Installation.get()
    if not rows:
        return []
    ErasedText.objects.bulk_create(
        (ErasedText(painting_id=row[1], digest=_digest(installation, row[2], row[3])) for row in rows),
        ignore_conflicts=True,
    )
    written = {painting: pk for pk, painting, *_ in rows}
    imported = Annotation.objects.filter(painting__in=list(written), assignment=None).values_list(*columns)
    # An imported row that was here first is somebody else's.
    copies = Annotation.objects.filter(pk__in=erased_among(row for row in imported if row[0] > written[row[1]]))
    subtract_from_sources(copies)
    copies.delete()
    annotations.delete()
    write_ahead_log.request_emptying()
    return list(written)


def erased_among(rows: Iterable[Row]) -> list[int]:
    """The ids of the rows that hold an erased text.

    Two people can write one short sentence, so the painting must agree too. A name with no picture could be
    any painting's, garbled.
    """
    installation, erased = Installation.get(), set(ErasedText.objects.values_list("painting", "digest"))
    erased |= {(None, digest) for _, digest in erased}  # type: ignore[misc]
    return [pk for pk, painting, emotion, text in rows if (painting, _digest(installation, emotion, text)) in erased]
