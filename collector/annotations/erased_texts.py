"""Keeps out the texts that participants took back, by keyed hashes from which they cannot be read."""

import unicodedata
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Case, Q, QuerySet, When

from collector.annotations import live_cache
from collector.annotations.signatures import signed_texts
from collector.annotations.tallies import subtract_from_sources
from collector.core import write_ahead_log
from collector.models import Annotation, ErasedText, Installation

Row = tuple[int, int | None, int, str]  # any id, the painting's id if the name has a picture, emotion, text


def _digest(installation: Installation, emotion: int, text: str) -> str:
    """A keyed hash of an answer.

    Blind to case, spacing and punctuation, which spreadsheets and tidying scripts change.
    """
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
    return installation.keyed_hash("erased", str(emotion), letters)


def erase(annotations: QuerySet[Annotation]) -> list[int]:
    """Delete collected annotations, and any copy imported since. Returns the paintings, to be recounted."""
    # Locked first, or screening could add a shingle between the deletion of a text's shingles and its own.
    locked = annotations.select_for_update(of=["self"]).order_by("pk")
    rows, installation = list(locked.values_list("pk", "painting", "emotion", "utterance")), Installation.get()
    if not rows:
        return []
    exported_as = signed_texts(annotations)
    # A vote with no text cannot be told from other people's, which must not be kept out with it.
    ErasedText.objects.bulk_create(
        (
            ErasedText(painting_id=painting, digest=_digest(installation, emotion, form))
            for _, painting, emotion, text in rows
            for form in {text, exported_as.get(text, text)}
            if text
        ),
        ignore_conflicts=True,
    )
    paintings = {row[1] for row in rows}
    # An imported row that was here first is somebody else's.
    imported_since = Annotation.objects.filter(pk__gt=min(row[0] for row in rows), source__isnull=False)
    suspects = imported_since.filter(Q(painting__in=paintings) | Q(painting__digest=""))
    pictured = Case(When(~Q(painting__digest=""), then="painting"))
    copies = Annotation.objects.filter(
        pk__in=erased_among(suspects.values_list("pk", pictured, "emotion", "utterance"))
    )
    paintings.update(copies.values_list("painting", flat=True))
    subtract_from_sources(copies)
    copies.delete()
    annotations.delete()
    write_ahead_log.request_emptying()
    transaction.on_commit(live_cache.empty, robust=True)
    return list(paintings)


def erased_among(rows: Iterable[Row]) -> list[int]:
    """The ids of the rows that hold an erased text.

    Two people can write one short sentence, so the painting must agree too. A name with no picture could be
    any painting's, garbled.
    """
    installation, erased = Installation.get(), set(ErasedText.objects.values_list("painting", "digest"))
    erased |= {(None, digest) for _, digest in erased}  # type: ignore[misc]
    return [pk for pk, painting, emotion, text in rows if (painting, _digest(installation, emotion, text)) in erased]
