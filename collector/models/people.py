import secrets

from django.db import models

from collector.models.studies import new_token


def new_pseudonym() -> str:
    return secrets.token_hex(8)


class Participant(models.Model):
    """A crowd worker."""

    # Random, so that nothing links it to the recruiter's id but the key table.
    pseudonym = models.CharField(max_length=16, unique=True, default=new_pseudonym)
    identity = models.CharField(
        max_length=64, unique=True, help_text="A keyed hash that recognises them after ids are purged."
    )

    def __str__(self) -> str:
        return self.pseudonym


class TextVersion(models.Model):
    """A version of a study's texts, in all its languages, exactly as somebody consented to it."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="text_versions")
    digest = models.CharField(max_length=16)
    texts = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_row_per_text_version")]


class Visit(models.Model):
    """One sitting of a participant. It begins with their consent."""

    class Stage(models.TextChoices):
        TUTORIAL = "tutorial"
        TASKS = "tasks"
        QUESTIONS = "questions"
        DEBRIEF = "debrief"
        COMPLETE = "complete"
        FAILED_CHECK = "failed-check", "Failed the comprehension check"
        WITHDRAWN = "withdrawn"

    class Payment(models.TextChoices):
        NOT_DUE = "not-due"
        OWED = "owed"
        PAID = "paid"
        WAIVED = "waived", "Not owed, by staff's decision"

    class Trial(models.TextChoices):
        """A trial has no submission behind it, as when a researcher presses Prolific's Preview button."""

        NO = ""
        HELD = "held"
        KEPT = "kept"

    WORKING = (Stage.TUTORIAL, Stage.TASKS)

    study = models.ForeignKey("Study", models.PROTECT, related_name="visits")
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="visits")
    text_version = models.ForeignKey(TextVersion, models.PROTECT)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    entry = models.CharField(max_length=64, help_text="A keyed hash of the link's ids, by which it resumes.")
    address = models.CharField(max_length=16, blank=True, help_text="A keyed hash, erased after an hour.")
    recruiter_participant_id = models.CharField(max_length=100, blank=True)
    submission_id = models.CharField(max_length=100, blank=True)
    recruiter_study_id = models.CharField(max_length=100, blank=True)
    recruiter_parent_id = models.CharField(max_length=100, blank=True, help_text="If that study is a child.")
    trial = models.CharField(max_length=4, choices=Trial, default=Trial.NO, blank=True)

    agreed_to_typing_evidence = models.BooleanField(default=False, db_default=False)
    language = models.CharField(max_length=35)
    stage = models.CharField(max_length=15, choices=Stage, default=Stage.TUTORIAL)
    tasks_due = models.PositiveIntegerField()
    tasks_done = models.PositiveIntegerField(default=0)
    tasks_skipped = models.PositiveIntegerField(default=0)
    attention_due = models.PositiveSmallIntegerField(default=0)
    attention_done = models.PositiveSmallIntegerField(default=0)
    replies = models.JSONField(default=dict, help_text="To the researcher's own questions.")
    consented_at = models.DateTimeField(auto_now_add=True)
    waiting_since = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)

    pay = models.DecimalField(max_digits=8, decimal_places=2)
    payment = models.CharField(max_length=10, choices=Payment, default=Payment.NOT_DUE)
    marked_owed = models.BooleanField(default=False, help_text="By staff, whatever else is true of it.")
    cut_short = models.BooleanField(default=False, help_text="It was under way when the study closed.")
    owed_at = models.DateTimeField(null=True, help_text="When it last became owed, if that is known.")
    approval_wanted = models.BooleanField(default=False)
    approval_sent_at = models.DateTimeField(null=True, help_text="Set while Prolific's reply is awaited.")
    payment_error = models.TextField(blank=True)
    remote_state = models.CharField(max_length=30, blank=True)
    keep_if_returned = models.BooleanField(default=False)
    sidelined = models.BooleanField(
        default=False, help_text="Excluded, returned or a trial, so new answers are dropped."
    )

    class Meta:
        indexes = [
            models.Index(fields=["address"], name="visit_address", condition=~models.Q(address="")),
            # Without these, joining and screening would read every visit of the study.
            models.Index(fields=["participant", "study"], name="visit_person_in_study"),
            models.Index(fields=["study", "consented_at"], name="visit_recent"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["study", "entry"], name="one_visit_per_entry"),
            models.CheckConstraint(condition=models.Q(pay__gte=0), name="visit_pay_not_negative"),
        ]

    @property
    def counts_as_finished(self) -> bool:
        return self.completed_at is not None or (self.cut_short and self.remote_state != "TIMED-OUT")

    @property
    def is_over(self) -> bool:
        return self.stage in (self.Stage.COMPLETE, self.Stage.FAILED_CHECK, self.Stage.WITHDRAWN)


class UpsettingPainting(models.Model):
    """A painting that no study shows this person again, nor its duplicates."""

    participant = models.ForeignKey(Participant, models.CASCADE, db_index=False, related_name="+")
    painting = models.ForeignKey("Painting", models.CASCADE, related_name="+")
    study = models.ForeignKey(
        "Study", models.CASCADE, db_index=False, related_name="+", help_text="Where they said so."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "painting", "study"], name="upsetting_once")]


class Check(models.Model):
    """The reply to one comprehension try or attention check. Never part of the dataset."""

    class Kind(models.TextChoices):
        COMPREHENSION = "comprehension"
        ATTENTION = "attention"

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="checks", db_index=False)
    kind = models.CharField(max_length=15, choices=Kind)
    number = models.PositiveSmallIntegerField()
    passed = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "kind", "number"], name="check_counts_once")]
