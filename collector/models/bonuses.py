from django.db import models


class BonusBatch(models.Model):
    """Bonuses that are sent together, as one file."""

    study = models.ForeignKey("Study", models.PROTECT, related_name="bonus_batches")
    recruiter_study_id = models.CharField(max_length=100, blank=True, help_text="Whose bonus form takes it.")
    created_at = models.DateTimeField(auto_now_add=True)
    paid_at = models.DateTimeField(null=True)


class Bonus(models.Model):
    """An amount on top of a visit's pay. It can change until it is in a batch."""

    visit = models.ForeignKey("Visit", models.PROTECT, related_name="bonuses")
    amount = models.DecimalField(max_digits=8, decimal_places=2)
    batch = models.ForeignKey(BonusBatch, models.PROTECT, null=True, related_name="bonuses")

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(amount__gt=0), name="bonus_above_zero")]
