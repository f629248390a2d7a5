from django.db import models


class Anchor(models.Model):
    """A painting that a study asks about, as it stood when the study opened."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="anchors", db_index=False)
    painting = models.ForeignKey("Painting", models.PROTECT, related_name="anchors")
    sign = models.SmallIntegerField(help_text="1 or -1; 0 in a first-impression study.")
    votes = models.TextField(help_text="A count for each label that there was then, separated by commas.")
    fixed_candidates = models.BinaryField(
        null=True, help_text="Under the paper's rule: int32 pairs of id and rank, in order of preference."
    )

    free_places = models.IntegerField()
    hidden = models.BooleanField(db_default=False)
    # The lowest turn is leased next, and each lease moves it back by the stride.
    turn = models.FloatField()
    stride = models.FloatField()
    resting_turn = models.FloatField(help_text="Its turn while the adaptive plan leaves it out.")

    class Meta:
        indexes = [
            models.Index(
                fields=["study", "turn"],
                name="anchor_queue",
                condition=models.Q(free_places__gt=0, hidden=False),
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["study", "painting"], name="one_anchor_per_painting"),
            models.CheckConstraint(condition=models.Q(free_places__gte=0), name="anchor_within_limit"),
        ]


class Assignment(models.Model):
    """One anchor leased to one participant, and how it ended."""

    class Status(models.TextChoices):
        LEASED = "leased"
        EXPIRED = "expired"
        ANSWERED = "answered"
        NO_IMAGE = "no-image", "No Image Available"
        NOT_FELT = "not-felt", "Felt none of those offered"
        UPSETTING = "upsetting", "Skipped: upsetting"
        NOT_LOADED = "not-loaded", "Skipped: did not load"
        UNAVAILABLE = "unavailable", "Nothing left to show"
        WITHDRAWN = "withdrawn"

    class Review(models.TextChoices):
        UNREVIEWED = "unreviewed"
        ACCEPTED = "accepted"
        EXCLUDED = "excluded"

    OPEN = (Status.LEASED, Status.EXPIRED, Status.UNAVAILABLE)  # a page that shows one can still answer it
    ANSWERS = (Status.ANSWERED, Status.NO_IMAGE, Status.NOT_FELT)
    SKIPS = (Status.UPSETTING, Status.NOT_LOADED)

    study = models.ForeignKey("Study", models.PROTECT, related_name="assignments", db_index=False)
    anchor = models.ForeignKey(Anchor, models.PROTECT, related_name="assignments")
    visit = models.ForeignKey("Visit", models.PROTECT, related_name="assignments")
    participant = models.ForeignKey("Participant", models.PROTECT, related_name="assignments", db_index=False)
    status = models.CharField(max_length=12, choices=Status)
    # A copy, so that the limit per painting reads only an index. Studies from before that limit have none.
    sign = models.SmallIntegerField(null=True, help_text="The anchor's.")
    holds_place = models.BooleanField(help_text="Whether it counts toward the anchor's limit.")
    leased_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    choice = models.ForeignKey("Painting", models.PROTECT, null=True, related_name="+")
    position = models.SmallIntegerField(null=True, help_text="Of the choice in the grid, from 1.")
    rank = models.SmallIntegerField(null=True, help_text="Of the choice among the neighbours, from 1.")
    seconds = models.FloatField(null=True, help_text="Unknown if the clock was set back meanwhile.")
    language = models.CharField(max_length=35, db_default="", help_text="Of the text, or else of the page.")
    ratings = models.JSONField(null=True, help_text="On the study's scales, by their keys.")
    device = models.CharField(max_length=10, db_default="")
    pasted = models.SmallIntegerField(null=True, help_text="Quarters of the text that were pasted, 0 to 4.")
    typing = models.JSONField(null=True, help_text="The page's numbers on how the text was entered, if it sent any.")
    text_hash = models.BigIntegerField(null=True, help_text="A hash of the explanation's words, to find repeats.")

    review = models.CharField(max_length=10, choices=Review, db_default=Review.UNREVIEWED)
    dropped = models.BooleanField(
        db_default=False, help_text="Out of the dataset: excluded, returned, a trial, or repeated."
    )
    screened = models.BooleanField(db_default=False)
    # An id and not a quotation, so that a withdrawal leaves no text behind. The row may since have gone.
    resembles = models.IntegerField(null=True, help_text="An earlier annotation with nearly the same text.")
    relevance = models.FloatField(null=True, help_text="The share of other paintings that fit its text worse.")
    suspicion = models.SmallIntegerField(db_default=0, help_text="How many flags it has. Sorts the queue.")

    candidates = models.BinaryField(help_text="int32 painting ids, in the order shown.")
    ranks = models.BinaryField(help_text="uint8, one for each candidate.")

    class Meta:
        indexes = [
            models.Index(fields=["study", "ended_at"], name="assignment_recent"),
            models.Index(fields=["participant", "text_hash"], name="assignment_text_hash"),
            models.Index(
                fields=["choice", "study", "sign"],
                name="assignment_piles",
                condition=models.Q(status="answered", dropped=False),
            ),
            models.Index(fields=["expires_at"], name="assignment_leases", condition=models.Q(status="leased")),
            models.Index(
                fields=["id"],
                name="assignment_unscreened",
                condition=models.Q(screened=False, ended_at__isnull=False),
            ),
            models.Index(
                fields=["language", "id"],
                name="assignment_unscored",
                condition=models.Q(relevance=None, status="answered", text_hash__isnull=False),
            ),
            models.Index(
                fields=["study", "-suspicion", "id", "status"],
                name="assignment_review_queue",
                condition=models.Q(review="unreviewed", dropped=False, ended_at__isnull=False),
            ),
            models.Index(
                fields=["visit", "status"],
                name="assignment_without_typing",
                condition=models.Q(typing__isnull=True, text_hash__isnull=False),
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["participant", "anchor"], name="anchor_once_per_person"),
            models.UniqueConstraint(fields=["visit"], condition=models.Q(status="leased"), name="one_lease_per_visit"),
            models.CheckConstraint(
                condition=~models.Q(status="answered") | models.Q(choice__isnull=False),
                name="answer_has_choice",
            ),
            models.CheckConstraint(
                condition=models.Q(dropped=False) | models.Q(holds_place=False), name="dropped_frees_place"
            ),
        ]

    @property
    def surplus(self) -> bool:
        """An answer in the dataset whose place somebody else took."""
        return self.status in self.ANSWERS and not self.holds_place and not self.dropped
