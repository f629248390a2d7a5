from django.db import models


class Dissent(models.Model):
    """A minority answer that the majority model doubts, by the last analysis. Context for review, and no more."""

    class Kind(models.TextChoices):
        CONSISTENT = "consistent"
        UNEXPLAINED = "unexplained"

    assignment = models.OneToOneField("Assignment", models.CASCADE, primary_key=True)
    kind = models.CharField(max_length=12, choices=Kind)
    majority_probability = models.FloatField()
    personal_probability = models.FloatField()
