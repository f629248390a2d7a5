"""Remembers which staff forms have been acted on."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from collector.core.database import Affects, writing
from collector.models import Receipt


def location_of(digest: str) -> str | None:
    """Where the form's sender went next, if it has been acted on."""
    return Receipt.objects.filter(digest=digest).values_list("location", flat=True).first()


def keep(digest: str, location: str) -> None:
    with writing(Affects.NOTHING):
        Receipt.objects.create(digest=digest, location=location)


def forget_old() -> None:
    """Delete the receipts that no repeat can need. A form is valid only for the sign-in that showed it."""
    with writing(Affects.NOTHING):
        Receipt.objects.filter(created_at__lt=timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
