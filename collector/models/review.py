from django.conf import settings
from django.db import models


class Flag(models.Model):
    """A reason to look at an answer sooner. It decides nothing."""

    class Kind(models.TextChoices):
        COPY = "copy", "Near-copy"
        TEMPLATE = "template", "Template"
        SPEED = "speed", "Implausibly fast"
        POSITION = "position", "Same grid position"
        NO_IMAGE = "no-image", "Often “No Image Available”"
        PASTED = "pasted", "Mostly pasted"
        GIBBERISH = "gibberish", "May be keyboard mashing"
        UNRELATED = "unrelated", "Text unrelated to the painting"
        ATTENTION = "attention", "Failed attention check"
        NOT_TYPED = "not-typed", "Not typed"
        AUTOMATED = "automated", "Signs of automation"
        LEFT_PAGE = "left-page", "Left the page before writing"
        ASSISTANT_TEXT = "assistant-text", "A chatbot's phrase"

    # The others are about care. These are about who wrote the text.
    OF_AUTHORSHIP = (Kind.PASTED, Kind.NOT_TYPED, Kind.AUTOMATED, Kind.LEFT_PAGE, Kind.ASSISTANT_TEXT)

    assignment = models.ForeignKey("Assignment", models.CASCADE, related_name="flags", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    evidence = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["kind", "assignment"], name="flag_of_kind")]
        constraints = [models.UniqueConstraint(fields=["assignment", "kind"], name="one_flag_of_a_kind")]


class Shingle(models.Model):
    """A hash of three words in a row of a collected explanation, by which near-copies are found. Derived."""

    key = models.IntegerField()
    annotation = models.ForeignKey("Annotation", models.CASCADE, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["key", "annotation"], name="shingle_lookup")]


class Decision(models.Model):
    """The audit trail of review: one answer or one whole participant, accepted or excluded, or a bulk exclusion."""

    study = models.ForeignKey("Study", models.PROTECT, related_name="decisions")
    participant = models.ForeignKey("Participant", models.PROTECT, null=True, related_name="decisions")
    assignment = models.ForeignKey("Assignment", models.PROTECT, null=True, related_name="decisions")
    verdict = models.CharField(max_length=10)
    reason = models.TextField(blank=True)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    # A bulk exclusion has no participant. It has these, and a CoveredAnswer for each answer that it took.
    flag = models.CharField(max_length=20, db_default="", help_text="A flag's key, or “no-evidence”.")
    answer_count = models.IntegerField(null=True)
    people_count = models.IntegerField(null=True)
    count_key = models.CharField(max_length=32, db_default="", help_text="Of the count that it confirmed.")
    settled_through = models.IntegerField(
        null=True, help_text="While it is being carried out or undone: the id of the last participant done."
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["study", "settled_through"],
                name="decision_in_progress",
                condition=models.Q(settled_through__isnull=False),
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["count_key"], condition=~models.Q(count_key=""), name="one_decision_per_count"
            ),
            models.CheckConstraint(
                condition=models.Q(flag="", participant__isnull=False)
                | (~models.Q(flag="") & models.Q(participant=None, assignment=None, verdict="excluded")),
                name="about_a_person_or_a_flag",
            ),
        ]

    @property
    def is_bulk(self) -> bool:
        return self.participant_id is None

    @property
    def in_progress(self) -> bool:
        return self.settled_through is not None


class CoveredAnswer(models.Model):
    """An answer that a bulk exclusion took. Flags come and go, so the decision keeps its own list."""

    pk = models.CompositePrimaryKey("decision", "participant", "assignment")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="covered", db_index=False)
    participant = models.ForeignKey("Participant", models.PROTECT, related_name="+")
    assignment = models.ForeignKey("Assignment", models.PROTECT, related_name="+", db_index=False)
