"""Reading embeddings and neighbour lists back. Imports neither torch nor FAISS."""

from collections.abc import Iterable

import numpy as np
from django.conf import settings
from django.db.models import BinaryField
from django.db.models.functions import Substr

from collector.core.errors import InputError
from collector.models import Embedding, Neighbourhood, Painting

GRID = 24
STORED = 100  # neighbours of each painting


def encoder_name() -> str:
    return f"{settings.CLIP_MODEL}/{settings.CLIP_WEIGHTS}"


def encoder_in_use() -> str:
    return Embedding.objects.filter(indexed=True).values_list("encoder", flat=True).first() or ""


def load_vectors(painting_ids: Iterable[int] | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Painting ids in rising order, and their unit vectors from the configured encoder."""
    embeddings = Embedding.objects.filter(encoder=encoder_name())
    if painting_ids is not None:
        embeddings = embeddings.filter(pk__in=list(painting_ids))
    ids, data = [], bytearray()
    for painting_id, vector in embeddings.order_by("pk").values_list("pk", "vector").iterator(5000):
        ids.append(painting_id)
        data += vector
    return np.array(ids, np.int32), np.frombuffer(data, "<f4").reshape(len(ids), -1 if ids else 0)


def load_neighbours(size: int, width: int = GRID) -> np.ndarray:
    """Row i holds the nearest of the painting with id i, padded with 0, which is no painting's id."""
    rows = list(Neighbourhood.objects.values_list("pk", Substr("ids", 1, 4 * width, output_field=BinaryField())))
    neighbours = np.zeros((size, width), np.int32)
    data = b"".join(bytes(ids or b"").ljust(4 * width, b"\0") for _, ids in rows)
    neighbours[[painting_id for painting_id, _ in rows]] = np.frombuffer(data, "<i4").reshape(-1, width)
    return neighbours


def nearest(painting: Painting) -> list[tuple[Painting, float]]:
    stored = Neighbourhood.objects.filter(painting=painting).first()
    if stored is None:
        raise InputError(f"{painting} has no neighbours yet. Import its picture with import_paintings.")
    ids = np.frombuffer(stored.ids, "<i4")[:GRID].tolist()
    paintings = Painting.objects.in_bulk(ids)
    similarities = np.frombuffer(stored.similarities, "<f4").tolist()
    return [(paintings[pk], similarity) for pk, similarity in zip(ids, similarities, strict=False)]
