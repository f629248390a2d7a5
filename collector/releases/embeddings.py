"""The table of the pictures' CLIP embeddings and nearest neighbours."""

import polars as pl
from django.db.models import BinaryField
from django.db.models.functions import Substr

from collector.core.frames import read_frame
from collector.models import Neighbourhood, Painting
from collector.releases.dataset import Dataset
from collector.releases.frames import as_lists, looked_up, unpacked
from collector.releases.studies import citable
from collector.similarity.stored import GRID, encoder_name, load_vectors


def embedding_table(dataset: Dataset) -> pl.DataFrame:
    """A row for each picture. What has not been computed yet is null. Call inside a snapshot."""
    pictures = read_frame(
        Painting.objects.exclude(digest="").order_by("pk"), painting_id=("id", pl.Int32), hidden=pl.Boolean
    )
    ids, vectors = load_vectors()
    embedded = pl.DataFrame(
        {
            "painting_id": ids,
            "encoder": pl.repeat(citable(encoder_name()), len(ids), eager=True),
            "embedding": as_lists(pl.Series(vectors.ravel()), pl.repeat(vectors.shape[1], len(ids), eager=True)),
        }
    )
    rows = dataset.named(pictures, painting_id="").select("art_style", "painting", "hidden")
    for table in (embedded, _neighbours(dataset)):
        rows = rows.hstack(looked_up(table, pictures["painting_id"]))
    return rows


def _neighbours(dataset: Dataset) -> pl.DataFrame:
    nearest = {
        name: (Substr(name, 1, 4 * GRID, output_field=BinaryField()), pl.Binary) for name in ("ids", "similarities")
    }
    stored = read_frame(Neighbourhood.objects.all(), painting_id=pl.Int32, **nearest)
    ids, sizes = unpacked(stored["ids"], "<i4")
    return stored.select(
        "painting_id",
        neighbours=as_lists(dataset.full_names.gather(ids), sizes),
        similarities=as_lists(*unpacked(stored["similarities"], "<f4")),
    )
