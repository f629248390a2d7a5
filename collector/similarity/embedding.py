"""Embeds stored pictures. Imports torch only when there is work."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from PIL import Image

from collector.catalog.renditions import LARGE
from collector.database import batched, bulk_step
from collector.models import Embedding, Painting
from collector.progress import Progress
from collector.similarity.stored import encoder_name
from collector.similarity.twins import sketch

if TYPE_CHECKING:
    from collector.similarity.encoder import Encoder

BATCH = 32


def configured_encoder() -> "Encoder":
    from collector.similarity.encoder import load_encoder

    return load_encoder(settings.CLIP_MODEL, settings.CLIP_WEIGHTS)


def unembedded() -> QuerySet[Painting]:
    """Pictures with no embedding, or one from another model."""
    return Painting.objects.exclude(digest="").exclude(embedding__encoder=encoder_name()).order_by("pk")


def open_picture(digest: str, least_side: int) -> Image.Image:
    with default_storage.open(LARGE.path(digest)) as file:
        image = Image.open(file)
        image.draft("RGB", (2 * least_side, 2 * least_side))
        image.load()
    return image


def embed(paintings: QuerySet[Painting], progress: Progress) -> int:
    """Each batch is saved as it is done, so that an interrupted run loses little."""
    pending = list(paintings.values_list("pk", "digest"))
    if not pending:
        return 0
    progress("Embedding", 0, len(pending))
    encoder = configured_encoder()

    def prepare(digest: str) -> tuple[Any, bytes]:
        image = open_picture(digest, encoder.side)
        return encoder.pixels(image), sketch(image)

    done = 0
    with ThreadPoolExecutor(4) as pool:
        for batch in batched(pending, BATCH):
            pixels, sketches = zip(*pool.map(prepare, [digest for _, digest in batch]), strict=True)
            embeddings = [
                Embedding(
                    painting_id=pk,
                    encoder=encoder_name(),
                    indexed=False,
                    vector=vector.astype("<f4").tobytes(),
                    sketch=small,
                )
                for (pk, _), vector, small in zip(batch, encoder.images(pixels), sketches, strict=True)
            ]
            with bulk_step():
                Embedding.objects.bulk_create(
                    embeddings,
                    update_conflicts=True,
                    unique_fields=["painting"],
                    update_fields=["encoder", "indexed", "vector", "sketch"],
                )
            done += len(batch)
            progress("Embedding", done, len(pending))
    return done
