from django.db import models


class Lesson(models.Model):
    """Something that staff teach the collection by example, with its latest predictions."""

    class Mode(models.TextChoices):
        CATEGORY = "category", "Categories of your own"
        TEXT = "text", "Free text"

    name = models.CharField(max_length=100, unique=True)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.CATEGORY)
    round = models.PositiveIntegerField(default=0, help_text="How often Train has been pressed.")
    reach = models.PositiveIntegerField(default=0, help_text="How many paintings to generate text for.")
    trained_round = models.PositiveIntegerField(default=0)
    trained_at = models.DateTimeField(null=True)
    predictions = models.BinaryField(default=b"")
    speaker = models.ForeignKey(
        "Speaker", models.SET_NULL, null=True, related_name="lessons", help_text="That made the predictions."
    )
    outcome = models.JSONField(default=dict)
    search = models.JSONField(default=dict, help_text="The last search by description, and what it found.")

    def __str__(self) -> str:
        return self.name


class Example(models.Model):
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="examples", db_index=False)
    painting = models.ForeignKey("Painting", models.CASCADE, related_name="+")
    text = models.CharField(max_length=300)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lesson", "painting"], name="one_example_per_painting")]


class Tag(models.Model):
    name = models.CharField(max_length=120, unique=True)
    lesson = models.ForeignKey(Lesson, models.SET_NULL, null=True, related_name="tags")
    hides = models.BooleanField(default=False, help_text="Whether its paintings are kept from participants.")

    def __str__(self) -> str:
        return self.name


class Tagging(models.Model):
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="taggings", db_index=False)
    painting = models.ForeignKey("Painting", models.CASCADE, related_name="taggings")
    present = models.BooleanField()
    corrected = models.BooleanField(help_text="Set by staff, so that no prediction changes it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tag", "painting"], name="one_tagging_per_painting")]
