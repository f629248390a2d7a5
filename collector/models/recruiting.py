from django.db import models


class RecruiterDraft(models.Model):
    """The study that Diptych has created at the recruiter, or has asked it to create."""

    study = models.OneToOneField("Study", models.CASCADE, primary_key=True, related_name="+")
    remote_id = models.CharField(max_length=100, blank=True, help_text="Empty until the recruiter has confirmed it.")
    sent_at = models.DateTimeField()
    offer = models.JSONField(help_text="What was sent.")
    total = models.DecimalField(max_digits=14, decimal_places=2, help_text="The recruiter's own, with fee and tax.")


class Recruiting(models.Model):
    """How a study last stood at its recruiter. One that was paused or closed with no such row is left alone."""

    LIVE = ("SCHEDULED", "PUBLISHING", "ACTIVE", "PAUSED")  # in these it recruits, or soon may

    study = models.OneToOneField("Study", models.CASCADE, primary_key=True, related_name="+")
    handled = models.CharField(max_length=16, blank=True, help_text="A hash of the state and ids last acted on.")
    states = models.JSONField(default=dict, help_text="At the recruiter, by study id.")
    terms = models.JSONField(default=dict, help_text="The reward and the codes there, by study id.")
    error = models.TextField(blank=True)
    next_check = models.DateTimeField(null=True, help_text="Empty once it is followed no more.")
