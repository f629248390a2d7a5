"""A small collection written straight into the database, for tests that are not about CLIP."""

import csv
import hashlib
import io
import itertools
from datetime import timedelta
from functools import cache

import numpy as np
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection
from django.utils import timezone
from PIL import Image

from collector.annotations.importing import import_annotations
from collector.core.database import execute, note_growth, writing
from collector.core.jobs import Kind
from collector.models import Embedding, Job, Label, Neighbourhood, Painting, Revision
from collector.pictures.renditions import BY_FILE_NAME
from collector.similarity.stored import encoder_name

V1 = ["art_style", "painting", "emotion", "utterance", "repetition"]
LABELS = "amusement,awe,contentment,excitement,anger,disgust,fear,sadness,something else".split(",")
POSITIVE = ["contentment", "contentment", "awe", "amusement", "excitement"]
NEGATIVE = ["sadness", "sadness", "fear", "anger", "disgust"]
MIXED = ["contentment", "awe", "sadness", "fear", "something else"]
_files = itertools.count()
_copies = {}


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


def store_pictures(paintings):
    for number, painting in enumerate(paintings):
        for rendition in BY_FILE_NAME.values():
            if not default_storage.exists(path := rendition.path(painting.digest)):
                default_storage.save(path, ContentFile(picture_bytes(number * 37 % 256)))


def make_gallery(size=40, *, positive=15, negative=5, annotated=True, seed=0):
    """The first paintings are biased, and the rest have mixed votes."""
    paintings = []
    for number in range(size):
        style, name = ("Baroque", "Cubism")[number % 2], f"p{number}"
        digest = hashlib.md5(name.encode()).hexdigest()
        paintings.append(
            Painting(key=f"{style}/{name}", art_style=style, name=name, digest=digest, width=120, height=90)
        )
    store_pictures(paintings)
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


def copied_gallery(size=40, **options):
    """`make_gallery`, which in an empty database inserts the rows that it made the first time."""
    if filled_models():
        return make_gallery(size, **options)
    if (key := (repr(rows_of(Label)), encoder_name(), size, *options.items())) not in _copies:
        paintings = make_gallery(size, **options)
        _copies[key] = {model: rows_of(model) for model in filled_models() if model is not Revision}
        return paintings
    with writing(), connection.cursor() as cursor:  # with a new revision, so that nothing cached passes for this one's
        for model, (columns, rows) in _copies[key].items():
            places = f"({', '.join(['%s'] * len(rows[0]))})"
            statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {', '.join([places] * len(rows))}"
            cursor.execute(statement, list(itertools.chain(*rows)))
        for statement in connection.ops.sequence_reset_sql(no_style(), _copies[key]):
            cursor.execute(statement)
    note_growth("collector_annotation (painting_id, source_id)", "collector_painting (id)")
    paintings = list(Painting.objects.order_by("pk"))
    store_pictures(paintings)
    return paintings


def filled_models():
    """Those with rows, but for the labels, which a new installation has too."""
    models = [
        each for each in apps.get_app_config("collector").get_models(include_auto_created=True) if each is not Label
    ]
    [filled] = execute("SELECT " + ", ".join(f"EXISTS (SELECT 1 FROM {each._meta.db_table})" for each in models))
    return list(itertools.compress(models, filled))


def rows_of(model):
    """The names of its columns, and its rows as the database takes them."""
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    return columns, execute(f"SELECT {columns} FROM {model._meta.db_table}")


def put_off_heavy_jobs():
    """Or every served site would start a second job process, to compare CLIP with random vectors."""
    tomorrow = timezone.now() + timedelta(days=1)
    times = {"started_at": tomorrow, "finished_at": tomorrow}
    for kind in (Kind.SCREEN_RELEVANCE, Kind.COMPARE_CAPTIONS):
        Job.objects.create(kind=kind, lane=Job.Lane.HEAVY, state=Job.State.DONE, **times)
