"""Reads the dataset into frames. Each is read when first used, so use them inside one snapshot."""

from functools import cached_property

import polars as pl
from django.db.models import IntegerField, Max, Q, QuerySet
from django.db.models.functions import Coalesce

from collector.annotations.kept_columns import unpacked
from collector.annotations.signatures import without_signatures
from collector.annotations.tallies import in_dataset, stored
from collector.collecting.scales import column_of
from collector.core.database import SecondsSinceEpoch
from collector.core.frames import read_frame
from collector.labels.setup import Setup, current_setup
from collector.models import Annotation, Assignment, Detail, Join, Painting, Source, Study
from collector.releases.columns import kept_names, metadata_names
from collector.releases.evidence import TYPING, read_screening, with_screening
from collector.releases.frames import looked_up
from collector.releases.splits import assign_splits, named_sets, with_lots

IDS_PER_READ = 30_000
NO_IMAGE = (Assignment.Status.NO_IMAGE.value, Assignment.Status.NOT_FELT.value)
VERSION = pl.when("contrastive").then(pl.lit("new")).otherwise(pl.lit("old")).alias("version")
ORIGINS = {
    "annotation_id": ("id", pl.Int32),
    "source_id": pl.Int32,
    "assignment_id": pl.Int32,
    "rater": pl.String,
    "kept": pl.String,
}
SECONDS_A_DAY = 86_400


class Dataset:
    def __init__(self, *, collected_only: bool = False, with_origins: bool = True) -> None:
        """Without origins it is quicker to read, and gives only `annotations` and `named`."""
        self.collected_only, self.with_origins = collected_only, with_origins

    @property
    def _included(self) -> QuerySet[Annotation]:
        rows = in_dataset().order_by("pk")
        return rows.filter(source=None) if self.collected_only else rows

    @cached_property
    def setup(self) -> Setup:
        return current_setup()

    @cached_property
    def names(self) -> pl.DataFrame:
        """The paintings' styles and names. Row i is the painting with id i, or empty."""
        names = read_frame(
            Painting.objects.all(), painting_id=("id", pl.Int32), art_style=pl.String, painting=("name", pl.String)
        )
        ids = pl.select(painting_id=pl.int_range(pl.lit(names["painting_id"]).max().fill_null(0) + 1, dtype=pl.Int32))
        return ids.join(names, on="painting_id", how="left", maintain_order="left").rechunk()

    @property
    def full_names(self) -> pl.Series:
        """The same as style/name."""
        return self.names["art_style"] + "/" + self.names["painting"]

    @cached_property
    def annotations(self) -> pl.DataFrame:
        """The annotations, in the order of their arrival."""
        rows = self.stored_annotations
        version = pl.col("painting_id").cast(pl.Int64) * 2 + pl.col("contrastive")
        return rows.with_columns(repetition=pl.len().over(version, pl.col("language").cast(pl.Categorical)))

    @cached_property
    def stored_annotations(self) -> pl.DataFrame:
        return self._annotations_after(0)

    def _annotations_after(self, known_id: int) -> pl.DataFrame:
        last_id = Annotation.objects.aggregate(last=Max("pk", default=0))["last"]
        starts = range(known_id + 1, max(last_id, known_id) + 2, IDS_PER_READ)
        rows = pl.concat(map(self._annotations_from, starts), rechunk=False)
        return rows.with_columns(without_signatures(rows["utterance"]))

    def _annotations_from(self, first_id: int) -> pl.DataFrame:
        rows = read_frame(
            self._included.filter(pk__gte=first_id, pk__lt=first_id + IDS_PER_READ),
            painting_id=pl.Int32,
            emotion=pl.Int8,
            contrastive=pl.Boolean,
            anchor_id=pl.Int32,
            language=pl.String,
            utterance=pl.String,
            **(ORIGINS if self.with_origins else {}),
        )
        keys = pl.Series(self.setup.labels.keys, dtype=pl.Enum(self.setup.labels.keys))
        return rows.with_columns(emotion=keys.gather(rows["emotion"]))

    @cached_property
    def origins(self) -> pl.DataFrame:
        """Where each of the annotations came from, row for row."""
        return self.stored_annotations.select("source_id", "assignment_id")

    @cached_property
    def sources(self) -> list[Source]:
        """The imports that have a row in the dataset."""
        held = self.origins["source_id"].unique().drop_nulls().to_list()
        return list(Source.objects.filter(pk__among=held).order_by("pk"))

    @cached_property
    def kept_names(self) -> dict[str, str]:
        """The heading of each column that an import kept, with its name in the files."""
        return kept_names(heading for source in self.sources for heading in source.kept_columns)

    @cached_property
    def kept_cells(self) -> list[pl.Series]:
        """The kept columns, row for row with the annotations."""
        if not self.kept_names:
            return []
        cells = unpacked(self.annotations["kept"], max(len(source.kept_columns) for source in self.sources))

        def column(heading: str) -> pl.Expr:
            return pl.coalesce(
                pl.when(pl.col("source_id") == source.pk).then(str(source.kept_columns.index(heading)))
                for source in self.sources
                if heading in source.kept_columns
            ).alias(self.kept_names[heading])

        return cells.hstack(self.origins).select(map(column, self.kept_names)).get_columns()

    @cached_property
    def answers(self) -> pl.DataFrame:
        return self.answers_ending(*Assignment.ANSWERS)

    @cached_property
    def screening(self) -> pl.DataFrame:
        return read_screening()

    @cached_property
    def studies(self) -> list[Study]:
        """The studies that have an answer in the dataset."""
        return list(Study.objects.filter(slug__in=self.answers["study"].unique().to_list()).order_by("pk"))

    @cached_property
    def ratings(self) -> dict[str, pl.Series]:
        """The points of `answers`, row for row, on each scale that any of them has."""
        keys = dict.fromkeys(scale["key"] for study in self.studies for scale in study.scales)
        if not keys:
            return {}
        points = self.answers["ratings"].str.json_decode(pl.Struct(dict.fromkeys(keys, pl.Int16))).struct.unnest()
        return {key: points[key].alias(column_of(key)) for key in keys if points[key].count()}

    @property
    def scale_columns(self) -> list[str]:
        return [points.name for points in self.ratings.values()]

    def answers_ending(self, *statuses: str, only: Q = Q()) -> pl.DataFrame:  # noqa: B008
        rows = read_frame(
            Assignment.objects.filter(only, status__in=statuses, dropped=False).order_by("pk"),
            assignment_id=("id", pl.Int32),
            visit_id=pl.Int32,
            study=pl.Int32,
            participant=("participant__pseudonym", pl.String),
            status=pl.String,
            anchor_id=("anchor__painting", pl.Int32),
            anchor_sign=("anchor__sign", pl.Int8),
            anchor_emotions=("anchor__votes", pl.String),
            choice_id=pl.Int32,
            choice_position=("position", pl.Int16),
            choice_rank=("rank", pl.Int16),
            seconds=pl.Float64,
            language=pl.String,
            page_language=("visit__language", pl.String),
            ratings=pl.String,
            device=pl.String,
            surplus=(Q(holds_place=False), pl.Boolean),
            review=pl.String,
            typing=pl.String,
            candidates=pl.Binary,
            candidate_ranks=("ranks", pl.Binary),
            date=(SecondsSinceEpoch("ended_at"), pl.Int64),
        )
        slugs = dict(Study.objects.values_list("pk", "slug"))
        return rows.with_columns(
            pl.col("study").replace_strict(slugs, return_dtype=pl.String).cast(pl.String),
            pl.col("typing").str.json_decode(TYPING),
            # Only the day: a time could be matched with the recruiter's record of who took part when.
            (pl.col("date") // SECONDS_A_DAY).cast(pl.Date),
        )

    @cached_property
    def paintings(self) -> pl.DataFrame:
        """Every painting, with its split. Splits come from all the data, whatever a release leaves out."""
        rows = (Dataset(with_origins=False) if self.collected_only else self).stored_annotations
        counts = rows.select("painting_id", "language", "contrastive").filter(contrastive=False)
        most = (
            counts.group_by("painting_id", "language")
            .len()
            .group_by("painting_id")
            .agg(first_impressions=pl.max("len"))
        )
        return assign_splits(self.stored_paintings.join(most, on="painting_id", how="left", maintain_order="left"))

    @cached_property
    def stored_paintings(self) -> pl.DataFrame:
        """Every painting, with all that decides its split but for its votes."""
        paintings = read_frame(
            Painting.objects.all(),
            painting_id=("id", pl.Int32),
            art_style=pl.String,
            painting=("name", pl.String),
            key=pl.String,
            digest=pl.String,
            width=pl.Int32,
            height=pl.Int32,
            twins=(Coalesce("twin_group", "id", output_field=IntegerField()), pl.Int32),
            title=pl.String,
            artist=pl.String,
            rights=pl.String,
            hidden=pl.Boolean,
            own_split=("split", pl.String),
        ).with_columns(pl.col("own_split").replace("", None))
        # A row that repeats an earlier file's still brings its split.
        given = read_frame(stored().exclude(split=""), painting_id=pl.Int32, split=pl.String)
        # ArtEmis calls the paintings that it sets aside "rest".
        imported = given.group_by("painting_id").agg(imported=pl.col("split").replace("rest", "test_40").unique())
        paintings = paintings.join(imported, on="painting_id", how="left")
        joined = pl.DataFrame(
            list(Join.objects.exclude(split="").values_list("painting", "split")),
            {"painting_id": pl.Int32, "joined": pl.String},
            orient="row",
        )
        # A painting has been released under its own name, and under each that has been joined to it.
        released = pl.concat_list("own_split", pl.col("joined").fill_null([])).list.drop_nulls()
        paintings = paintings.join(joined.group_by("painting_id").agg("joined"), on="painting_id", how="left")
        paintings = paintings.with_columns(released=released, group=pl.col("key").min().over("twins"))
        return with_lots(paintings.drop("joined").sort("key"))

    @cached_property
    def metadata_names(self) -> dict[str, str]:
        """Each metadata column, with its name in the files."""
        return metadata_names(Detail.objects.values_list("column", flat=True).distinct())

    @cached_property
    def metadata(self) -> pl.DataFrame:
        """The metadata columns. Row i is the painting with id i, and a missing cell is an empty text."""
        cells = read_frame(Detail.objects.all(), painting_id=pl.Int32, column=pl.String, value=pl.String)
        columns = []
        for column, name in self.metadata_names.items():
            own, empty = cells.filter(column=column), pl.repeat("", self.names.height, eager=True)
            columns.append(empty.scatter(own["painting_id"], own["value"]).alias(name))
        return pl.DataFrame(columns)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The annotations, numbered from 1, with their names, origins, ratings, flags, splits and sets."""
        rows = self.named(self.annotations, painting_id="", anchor_id="anchor_")
        paintings = self.paintings.select("painting_id", "key", "group", "split", "painting_lot", "group_lot")
        rows = rows.hstack(looked_up(paintings, rows["painting_id"]))
        answers = self.answers.select("assignment_id", "page_language", "participant", "date", *self.ratings.values())
        sources = pl.DataFrame(
            [(each.pk, each.name, each.synthetic, each.created_at.date()) for each in self.sources],
            {"source_id": pl.Int32, "source": pl.String, "synthetic": pl.Boolean, "imported_on": pl.Date},
            orient="row",
        )
        rows = rows.hstack(looked_up(answers, rows["assignment_id"])).hstack(looked_up(sources, rows["source_id"]))
        rows = rows.with_columns(
            participant=pl.coalesce("participant", "rater"),
            date=pl.coalesce("date", "imported_on"),
            id=pl.int_range(1, pl.len() + 1, dtype=pl.Int32),
            has_text=pl.col("utterance").str.contains(r"\S"),
            version=VERSION,
            emotion=pl.col("emotion").cast(pl.String),
        )
        return with_screening(rows.hstack(named_sets(rows)), self.screening)

    def named(self, rows: pl.DataFrame, **prefixes: str) -> pl.DataFrame:
        """For each id column, add the painting's style and name under a prefix."""
        for column, prefix in prefixes.items():
            rows = rows.with_columns(
                self.names[name].gather(rows[column]).alias(prefix + name) for name in ("art_style", "painting")
            )
        return rows
