"""Embeds stored pictures. Imports torch only when there is work."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import batched
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from PIL import Image

from collector.core import jobs
from collector.core.database import Affects, bulk_step, exclusive
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.models import Embedding, Job, Painting
from collector.pictures.renditions import LARGE
from collector.similarity.duplicates import sketch
from collector.similarity.model_change import refuse_model_change_under_study
from collector.similarity.stored import encoder_name

if TYPE_CHECKING:
    from collector.similarity.encoder import Encoder

PAINTINGS_PER_JOB = 128


def configured_encoder(*, for_patches: bool = False) -> Encoder:
    from collector.similarity.encoder import check_patches, load_encoder

    if for_patches:
        check_patches(settings.CLIP_MODEL)
    return load_encoder(settings.CLIP_MODEL, settings.CLIP_WEIGHTS, settings.CLIP_INT8)


def try_new_model() -> None:
    """Try a newly chosen model, so that a bad one is refused at once and not after hours of reading pictures."""
    is_default = (settings.CLIP_MODEL, settings.CLIP_WEIGHTS) == settings.DEFAULT_CLIP
    if not is_default and not Embedding.objects.filter(encoder=encoder_name()).exists():
        configured_encoder().try_out()


def unembedded() -> QuerySet[Painting]:
    """Pictures with no embedding, or one from another model."""
    return Painting.objects.exclude(digest="").exclude(embedding__encoder=encoder_name()).order_by("pk")


def open_picture(digest: str, least_side: int) -> Image.Image:
    with default_storage.open(LARGE.path(digest)) as file:
        image = Image.open(file)
        image.draft("RGB", (least_side * 3 // 2, least_side * 3 // 2))
        image.load()
    return image


def embed_all(progress: Progress) -> int:
    """Embed every picture that needs it. With Celery, this process shares the work with the heavy workers."""
    ids = list(unembedded().values_list("pk", flat=True))
    if settings.REDIS_URL and len(ids) > PAINTINGS_PER_JOB:
        for part in batched(ids, PAINTINGS_PER_JOB):
            jobs.request(jobs.Kind.EMBED, first=part[0], last=part[-1], encoder=encoder_name())
        shares = jobs.unfinished(jobs.Kind.EMBED)
        while left := shares.count():
            progress("Embedding", max(0, len(ids) - left * PAINTINGS_PER_JOB), len(ids))
            # Workers start at the front, so this one starts at the back.
            if job := shares.filter(state=Job.State.QUEUED).order_by("pk").last():
                jobs.run(job.pk, embed_range, on_runner=False)
            else:
                time.sleep(0.5)
                jobs.revive_dead()
    # Whatever a job failed on is tried here, where its error reaches the user.
    embed(unembedded(), progress)
    return len(ids)


def embed_range(*, first: int, last: int, encoder: str, progress: Progress) -> int:
    if encoder != encoder_name():
        raise InputError(f"The import uses {encoder}, but this worker is set to {encoder_name()}.")
    return embed(unembedded().filter(pk__range=(first, last)), progress)


def embed(paintings: QuerySet[Painting], progress: Progress) -> int:
    """Embed these paintings, saving each batch as it is done, so that an interrupted run loses little."""
    pending = list(paintings.values_list("pk", "digest"))
    if not pending:
        return 0
    progress("Embedding", 0, len(pending))
    encoder = configured_encoder()

    def prepare(batch: Sequence[tuple[int, str]]) -> list[tuple[int, Any, bytes]]:
        images = ((pk, open_picture(digest, encoder.side)) for pk, digest in batch)
        return [(pk, encoder.pixels(image), sketch(image)) for pk, image in images]

    def compute(prepared: list[tuple[int, Any, bytes]]) -> list[Embedding]:
        vectors = encoder.images([pixels for _, pixels, _ in prepared])
        return [
            Embedding(
                painting_id=pk,
                encoder=encoder_name(),
                indexed=False,
                vector=vector.astype("<f4").tobytes(),
                sketch=small,
            )
            for (pk, _, small), vector in zip(prepared, vectors, strict=True)
        ]

    done = 0
    for batch, embeddings in encoder.in_batches(prepare, compute, pending):
        # Once one embedding of a new model is saved, no study opens until all are.
        with exclusive("opening") if not done else nullcontext(), bulk_step(Affects.NOTHING):
            if not done:
                refuse_model_change_under_study()
            Embedding.objects.bulk_create(
                embeddings,
                update_conflicts=True,
                unique_fields=["painting"],
                update_fields=["encoder", "indexed", "vector", "sketch"],
            )
        done += len(batch)
        progress("Embedding", done, len(pending))
    return done
