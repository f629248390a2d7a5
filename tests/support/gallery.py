"""A small collection written straight into the database, for tests that are not about CLIP."""

import csv
import hashlib
import io
import itertools
from functools import cache

import numpy as np
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from collector.annotations.importing import import_annotations
from collector.models import Embedding, Neighbourhood, Painting
from collector.pictures.renditions import BY_FILE_NAME
from collector.similarity.stored import encoder_name

V1 = ["art_style", "painting", "emotion", "utterance", "repetition"]
LABELS = "amusement,awe,contentment,excitement,anger,disgust,fear,sadness,something else".split(",")
POSITIVE = ["contentment", "contentment", "awe", "amusement", "excitement"]
NEGATIVE = ["sadness", "sadness", "fear", "anger", "disgust"]
MIXED = ["contentment", "awe", "sadness", "fear", "something else"]
_files = itertools.count()


@cache
def picture_bytes(shade):
    data = io.BytesIO()
    Image.new("RGB", (120, 90), (shade, 255 - shade, 120)).save(data, "JPEG")
    return data.getvalue()


def write_csv(path, rows, header=V1, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows([header, *rows])
    return path


def import_rows(rows, header=V1, **options):
    path = write_csv(settings.HOME / f"rows-{next(_files)}.csv", rows, header)
    return import_annotations([path], **options)["files"][0]


def make_gallery(size=40, *, positive=15, negative=5, annotated=True, seed=0):
    """The first paintings are biased, and the rest have mixed votes."""
    paintings = []
    for number in range(size):
        style, name = ("Baroque", "Cubism")[number % 2], f"p{number}"
        digest = hashlib.md5(name.encode()).hexdigest()
        paintings.append(
            Painting(key=f"{style}/{name}", art_style=style, name=name, digest=digest, width=120, height=90)
        )
        for rendition in BY_FILE_NAME.values():
            if not default_storage.exists(rendition.path(digest)):
                default_storage.save(rendition.path(digest), ContentFile(picture_bytes(number * 37 % 256)))
    Painting.objects.bulk_create(paintings)
    ids = np.array([painting.pk for painting in paintings], "<i4")
    vectors = np.random.default_rng(seed).normal(size=(size, 512)).astype("<f4")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    order = np.argsort(-cosines, axis=1)[:, 1:101]
    Embedding.objects.bulk_create(
        Embedding(int(pk), encoder_name(), True, vector.tobytes(), bytes(256))
        for pk, vector in zip(ids, vectors, strict=True)
    )
    Neighbourhood.objects.bulk_create(
        Neighbourhood(int(ids[row]), ids[order[row]].tobytes(), cosines[row, order[row]].tobytes())
        for row in range(size)
    )
    if annotated:
        votes = [POSITIVE] * positive + [NEGATIVE] * negative + [MIXED] * size
        import_rows(
            [painting.art_style, painting.name, emotion, f"imported remark {n} about {painting.name}", 5]
            for painting, emotions in zip(paintings, votes, strict=False)
            for n, emotion in enumerate(emotions)
        )
    return list(Painting.objects.order_by("pk"))
