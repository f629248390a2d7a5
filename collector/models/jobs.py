from django.db import models


class Job(models.Model):
    """A request for background work, with its progress and outcome."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Lane(models.TextChoices):
        QUICK = "quick"
        HEAVY = "heavy"

    kind = models.CharField(max_length=40, db_index=True)
    lane = models.CharField(max_length=5, choices=Lane)
    arguments = models.JSONField(default=dict)
    merge_key = models.CharField(max_length=64, blank=True, help_text="Equal requests merge until one starts.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    step = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    dispatched_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["merge_key"], condition=~models.Q(merge_key=""), name="requests_merge")
        ]

    def __str__(self) -> str:
        return f"{self.kind} #{self.pk}"


class Runner(models.Model):
    """When each lane last had a process to serve it."""

    lane = models.CharField(max_length=5, primary_key=True)
    seen_at = models.DateTimeField()


class Revision(models.Model):
    """Changes with every write that figures depend on. Random, so that a restored database repeats none."""

    name = models.CharField(max_length=10, primary_key=True)
    stamp = models.CharField(max_length=16)


class Report(models.Model):
    """The latest figures of one kind, computed in the background for pages to read. Derived."""

    name = models.CharField(max_length=100, primary_key=True)
    data = models.JSONField()
    as_of = models.DateTimeField()
