from django.db import models


class Painting(models.Model):
    """One image, known by style and name. Annotations can name it before its picture arrives."""

    key = models.TextField(unique=True, help_text="style/name in Unicode NFC, by which files are matched.")
    art_style = models.TextField()
    name = models.TextField()
    # Spelled as the first annotation file had it, which a picture's file name must not override.
    spelled_by_table = models.BooleanField(db_default=False)

    digest = models.CharField(max_length=32, db_default="", help_text="Of the file; empty with no picture.")
    file_stamp = models.CharField(max_length=50, db_default="", help_text="Size and modification time.")
    width = models.PositiveIntegerField(db_default=0)
    height = models.PositiveIntegerField(db_default=0)
    twin_group = models.IntegerField(null=True, help_text="The lowest id among its duplicates, if it has any.")
    hidden = models.BooleanField(db_default=False)
    hidden_by_tag = models.BooleanField(db_default=False, help_text="So that correcting the tag shows it again.")
    awaits_tags = models.BooleanField(db_default=False, help_text="Its picture is new to the lessons that have tags.")
    split = models.CharField(max_length=7, db_default="", help_text="Fixed by the first release that holds it.")

    title = models.TextField(db_default="")
    artist = models.TextField(db_default="")
    rights = models.TextField(db_default="")

    class Meta:
        indexes = [
            models.Index(fields=["art_style"], name="painting_style"),
            models.Index(fields=["twin_group"], name="painting_twins", condition=models.Q(twin_group__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"{self.art_style}/{self.name}"


class Detail(models.Model):
    """One cell of a metadata column that Diptych has no field for, such as a painting's year or country."""

    painting = models.ForeignKey(Painting, models.CASCADE, related_name="details", db_index=False)
    column = models.CharField(max_length=100)
    value = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["painting", "column"], name="one_detail_per_column")]


class Alias(models.Model):
    """Another name by which files know a painting."""

    key = models.TextField(unique=True)
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="aliases")


class FormerName(models.Model):
    """A name that an undo took from a painting. Exports from before then still use it."""

    key = models.TextField()
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="+")


class Join(models.Model):
    """A name that only annotations knew, given to a picture. It keeps what undoing that needs."""

    painting = models.ForeignKey(Painting, models.CASCADE, related_name="joins")
    key = models.TextField(unique=True)
    art_style = models.TextField()
    name = models.TextField()
    split = models.CharField(max_length=7, help_text="Of the name, in the last release that held it.")
    hidden = models.BooleanField()
    before = models.JSONField(help_text="What it changed of the painting.")
    created_at = models.DateTimeField(auto_now_add=True)


class PaintingChange(models.Model):
    """What a picture import overwrote, so that it can be undone."""

    source = models.ForeignKey("Source", models.CASCADE, related_name="changes")
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="+")
    before = models.JSONField()


class Embedding(models.Model):
    painting = models.OneToOneField(Painting, models.CASCADE, primary_key=True)
    encoder = models.TextField()
    indexed = models.BooleanField(db_default=False, help_text="Whether every neighbour list reflects it.")
    vector = models.BinaryField(help_text="float32, unit length.")
    sketch = models.BinaryField(help_text="16 by 16 grey pixels, which confirm duplicates.")

    class Meta:
        indexes = [
            models.Index(fields=["encoder", "indexed"], name="embedding_state"),
        ]


class Neighbourhood(models.Model):
    """Up to 100 nearest paintings, nearest first: no twin of this one, and no picture twice."""

    painting = models.OneToOneField(Painting, models.CASCADE, primary_key=True)
    ids = models.BinaryField(help_text="int32.")
    similarities = models.BinaryField(help_text="float32.")
