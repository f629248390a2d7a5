from django.conf import settings
from django.db import models
from django.utils import timezone

from collector.models.annotations import Source


class Release(models.Model):
    """A frozen, numbered dataset. The row is written last, so a release that exists is complete."""

    number = models.PositiveIntegerField(primary_key=True)
    request = models.CharField(max_length=32, unique=True, help_text="So that a job run twice makes one release.")
    folder = models.CharField(max_length=100, help_text="In storage.")
    manifest = models.JSONField()
    visits = models.BinaryField(help_text="int32 ids of the visits whose answers it holds.")
    sources = models.ManyToManyField(Source, related_name="releases", help_text="Whose rows or pictures it holds.")
    created_at = models.DateTimeField(auto_now_add=True)
    public = models.BooleanField(default=False)
    retracted_at = models.DateTimeField(null=True)
    retracted_because = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Release {self.number}"


class ApiToken(models.Model):
    class Scope(models.TextChoices):
        """Each allows what those before it do."""

        RELEASES = "releases"
        READ = "read"
        WRITE = "write"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, help_text="SHA-256. The token itself is not kept.")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.RELEASES)
    expires_at = models.DateTimeField(null=True, help_text="Empty for a token that was made before tokens expired.")

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
