from django.db import models

from collector.models.studies import between


class Dissent(models.Model):
    """A minority answer that the majority model doubts, by the last analysis. Context for review, and no more."""

    class Kind(models.TextChoices):
        CONSISTENT = "consistent"
        UNEXPLAINED = "unexplained"

    assignment = models.OneToOneField("Assignment", models.CASCADE, primary_key=True)
    kind = models.CharField(max_length=12, choices=Kind)
    majority_probability = models.FloatField()
    personal_probability = models.FloatField()


class Speaker(models.Model):
    """A captioner. No table of annotations ever holds what it says."""

    class Architecture(models.TextChoices):
        MESHED_MEMORY = "m2", "Meshed-Memory Transformer"
        SHOW_ATTEND_TELL = "sat", "Show-Attend-Tell"
        NEAREST = "nn", "Nearest neighbour"

    class Features(models.TextChoices):
        PATCHES = "patches", "A grid of patches"
        OBJECTS = "objects", "Detected objects"

    name = models.SlugField(max_length=100, unique=True)
    release = models.ForeignKey("Release", models.PROTECT, related_name="+")
    training_set = models.CharField(max_length=20, default="full_combined")
    language = models.CharField(max_length=35, default="en")
    architecture = models.CharField(max_length=3, choices=Architecture, default=Architecture.MESHED_MEMORY)
    features = models.CharField(max_length=10, choices=Features, default=Features.PATCHES, db_default=Features.PATCHES)
    with_emotion = models.BooleanField(default=False)
    epochs = models.PositiveIntegerField(default=15, validators=between(1, 1000))
    seed = models.PositiveIntegerField(default=0)
    most_captions = models.PositiveIntegerField(null=True, blank=True)

    captions = models.PositiveIntegerField(default=0)
    encoder = models.TextField(blank=True)
    shape = models.JSONField(default=dict, blank=True)
    vocabulary = models.JSONField(default=list, blank=True)
    usage = models.JSONField(default=dict, blank=True, help_text="Which words may end a caption, or come twice.")
    weights = models.CharField(max_length=100, blank=True, help_text="In storage; a checkpoint until it is trained.")
    losses = models.JSONField(default=list, blank=True, help_text="On the validation set, after each epoch.")
    trained_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def origin(self) -> str:
        """Of its captions."""
        return "borrowed" if self.architecture == self.Architecture.NEAREST else "generated"


class Evaluation(models.Model):
    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="evaluations")
    test_set = models.CharField(max_length=20)
    scores = models.JSONField()
    samples = models.JSONField(help_text="Painting id, emotion and caption.")
    baselines = models.JSONField(null=True, help_text="Empty in evaluations that were made without them.")
    fixed_sentences = models.JSONField(null=True, help_text="Of the baseline. They may be training texts.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["speaker", "test_set"], name="one_evaluation_per_set")]


class Comparison(models.Model):
    """The paper's test: two speakers that differ only in their training set."""

    combined = models.ForeignKey(Speaker, models.CASCADE, related_name="+")
    old_large = models.ForeignKey(Speaker, models.CASCADE, related_name="+")
    test_set = models.CharField(max_length=20)
    differences = models.JSONField(null=True)
