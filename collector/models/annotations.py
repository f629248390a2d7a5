from django.db import models

from collector.models.labels import MOST_LABELS


class Source(models.Model):
    """One import. An annotation file's rows are written in batches, and count once it is published."""

    class State(models.TextChoices):
        LOADING = "loading"
        PUBLISHED = "published"
        UNDONE = "undone"

    name = models.TextField()
    of_pictures = models.BooleanField(default=False)
    sha256 = models.CharField(max_length=64)
    terms = models.TextField(blank=True)
    shareable = models.BooleanField(db_default=False, help_text="An admin has said that it may be passed on.")
    synthetic = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.LOADING)
    tallied = models.BooleanField(default=False, help_text="Whether the tallies reflect its state.")
    rows = models.PositiveIntegerField(default=0, help_text="Those in the dataset, without repeats.")
    counts = models.JSONField(default=list, help_text="First impressions by label, then contrastive rows by label.")
    mapped_labels = models.JSONField(default=dict, help_text="The file's own labels, each with the number it got.")
    headings = models.JSONField(default=dict, help_text="The file's own heading for each column that was read.")
    kept_columns = models.JSONField(default=list, help_text="The headings of the other columns that the user picked.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Annotation(models.Model):
    """One person's emotion for one painting, imported or collected."""

    painting = models.ForeignKey("Painting", models.PROTECT, related_name="annotations")
    emotion = models.SmallIntegerField(help_text="The number of a label.")
    contrastive = models.BooleanField()
    # An imported row is dropped while it repeats another file's.
    dropped = models.BooleanField(db_default=False, help_text="Kept for the record, but out of the dataset.")
    # Most rows leave these empty, so their indexes are partial.
    anchor = models.ForeignKey("Painting", models.PROTECT, null=True, related_name="+", db_index=False)
    source = models.ForeignKey(Source, models.PROTECT, null=True, db_index=False)
    assignment = models.ForeignKey("Assignment", models.PROTECT, null=True, db_index=False)
    participant = models.ForeignKey("Participant", models.PROTECT, null=True, db_index=False)
    language = models.CharField(max_length=35)
    split = models.CharField(max_length=5, db_default="", help_text="As the imported file gave it.")
    utterance = models.TextField()
    # Null and not empty, so that the rows without them take no room and no time.
    rater = models.CharField(max_length=16, null=True, help_text="The pseudonym of who answered.")  # noqa: DJ001
    kept = models.TextField(null=True, help_text="JSON: its cells in the source's kept columns.")  # noqa: DJ001
    # Plain ids, since a foreign key would need an index over millions of empty cells.
    painting_join = models.IntegerField(null=True, help_text="The join by which it came to its painting.")
    anchor_join = models.IntegerField(null=True, help_text="The join by which it came to its anchor.")

    class Meta:
        indexes = [
            models.Index(
                fields=[name, *more],
                name=f"annotation_{name}",
                condition=models.Q((f"{name}__isnull", False)),
            )
            for name, *more in (["anchor"], ["source"], ["participant", "painting"])
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["assignment"], condition=models.Q(assignment__isnull=False), name="one_row_per_answer"
            ),
            models.CheckConstraint(condition=models.Q(emotion__range=(0, MOST_LABELS - 1)), name="known_emotion"),
            models.CheckConstraint(
                condition=models.Q(source__isnull=False, assignment__isnull=True)
                | models.Q(source__isnull=True, assignment__isnull=False, participant__isnull=False),
                name="imported_or_collected",
            ),
            models.CheckConstraint(
                condition=models.Q(contrastive=True) | models.Q(anchor__isnull=True),
                name="first_impression_has_no_anchor",
            ),
        ]


class ErasedText(models.Model):
    """An explanation that its author withdrew or replaced, so that no import brings it back. It names nobody."""

    painting = models.ForeignKey("Painting", models.PROTECT, db_index=False, related_name="+")
    digest = models.CharField(max_length=64, help_text="A keyed hash of the emotion and the text.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["painting", "digest"], name="one_row_per_erased_text")]


class Tally(models.Model):
    """How many votes of one kind a painting has in the dataset. Derived."""

    pk = models.CompositePrimaryKey("painting", "language", "emotion", "contrastive")
    painting = models.ForeignKey("Painting", models.CASCADE, db_index=False, related_name="tallies")
    language = models.CharField(max_length=35)
    emotion = models.SmallIntegerField()
    contrastive = models.BooleanField()
    count = models.IntegerField()
