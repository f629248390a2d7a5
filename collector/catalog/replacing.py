"""A different picture never takes the place of one that answers describe."""

import io

import numpy as np
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, Q
from PIL import Image

from collector.catalog.likeness import is_same_picture
from collector.catalog.renditions import MEDIUM, Rendition
from collector.database import batched
from collector.models import Anchor, Annotation, Assignment, Example, Painting


def differs_from_stored(renditions: dict[Rendition, bytes], digest: str) -> bool:
    try:
        with default_storage.open(MEDIUM.path(digest)) as file:
            return not is_same_picture(Image.open(file), Image.open(io.BytesIO(renditions[MEDIUM])))
    except OSError:  # a stored copy that is lost or damaged vouches for nothing
        return True


class PaintingsInUse:
    """Annotated, labelled in a lesson, asked about by a study, or shown in a grid."""

    def __init__(self) -> None:
        self.shown: set[int] = set()
        self.last_grid = 0

    def among(self, keys: list[str]) -> set[str]:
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
