"""Decides whether a new file may replace a stored picture."""

import io
from collections.abc import Sequence
from enum import StrEnum
from itertools import batched
from typing import NamedTuple

import numpy as np
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, Q
from PIL import Image

from collector.models import Anchor, Annotation, Assignment, Example, Painting
from collector.pictures.likeness import is_same_picture
from collector.pictures.renditions import MEDIUM, Rendition

SMALLEST_SHARE = 0.8  # of the stored picture's long side, which leaves room for a tighter crop
LEAST_COLOUR_SHARE, GREY_BELOW = 0.3, 4


class Stored(NamedTuple):
    stamp: str = ""
    digest: str = ""
    long_side: int = 0


class Objection(StrEnum):
    DIFFERENT = "a different picture than"
    POORER = "a smaller or colourless copy of"


def objection_to(renditions: dict[Rendition, bytes], size: tuple[int, int], stored: Stored) -> Objection | None:
    new = Image.open(io.BytesIO(renditions[MEDIUM]))
    try:
        with default_storage.open(MEDIUM.path(stored.digest)) as file:
            old = Image.open(file)
            old.load()
    except OSError:  # a stored copy that is lost or damaged vouches for nothing
        return Objection.DIFFERENT
    if not is_same_picture(old, new):
        return Objection.DIFFERENT
    lost_colour = (had := _colourfulness(old)) > GREY_BELOW and _colourfulness(new) < LEAST_COLOUR_SHARE * had
    return Objection.POORER if lost_colour or max(size) < SMALLEST_SHARE * stored.long_side else None


def _colourfulness(image: Image.Image) -> float:
    return float(np.ptp(np.asarray(image.convert("RGB").resize((48, 48))), axis=2).mean())


class PaintingsInUse:
    """Finds the paintings that are annotated, labelled in a lesson, asked about by a study or shown in a grid."""

    def __init__(self) -> None:
        self.shown: set[int] = set()
        self.last_grid = 0

    def among(self, keys: Sequence[str]) -> set[str]:
        if not keys:
            return set()
        self._read_new_grids()
        painting = OuterRef("pk")
        is_used = Q(Exists(Annotation.objects.filter(anchor=painting)))
        for model in (Annotation, Anchor, Example):
            is_used |= Q(Exists(model._default_manager.filter(painting=painting)))
        found = Painting.objects.filter(key__in=keys).annotate(is_used=is_used).values_list("pk", "key", "is_used")
        return {key for pk, key, used in found if used or pk in self.shown}

    def _read_new_grids(self) -> None:
        grids = Assignment.objects.filter(pk__gt=self.last_grid).order_by("pk").values_list("pk", "candidates")
        for batch in batched(grids.iterator(5000), 5000):
            self.shown.update(np.unique(np.frombuffer(b"".join(ids for _, ids in batch), "<i4")).tolist())
            self.last_grid = batch[-1][0]
