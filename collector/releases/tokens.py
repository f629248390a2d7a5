"""API tokens, by which a program acts as one of the staff. A token never allows more than its owner's role does."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from collector.core.database import Affects, writing
from collector.core.errors import InputError
from collector.models import ApiToken

PERMISSION = "collector.view_release"
Scope = ApiToken.Scope
USUAL_DAYS, MOST_DAYS = 90, 3650


def scopes_for(user: User) -> list[Scope]:
    """The scopes that this person's role allows now, narrowest first."""
    if not user.has_perm(PERMISSION):
        return []
    return list(Scope) if user.is_superuser else [Scope.RELEASES]


def issue_token(user: User, name: str, scope: str = Scope.RELEASES, days: int = USUAL_DAYS) -> str:
    if not scopes_for(user):
        raise InputError(f"{user} cannot have a token. Only an active admin or researcher can.")
    if scope not in Scope.values:
        raise InputError(f"A token's scope is one of {', '.join(Scope.values)}.")
    if scope not in scopes_for(user):
        raise InputError(f"Only an admin can have a {scope} token, and {user} is not one.")
    if not 1 <= days <= MOST_DAYS:
        raise InputError(f"A token lasts from 1 to {MOST_DAYS:,} days.")
    token = f"dpt_{secrets.token_urlsafe(32)}"
    with writing(Affects.NOTHING):
        ApiToken.objects.create(
            user=user,
            name=name.replace("\0", "").strip()[:100] or "Unnamed",
            digest=_digest(token),
            scope=scope,
            expires_at=timezone.now() + timedelta(days=days),
        )
    return token


def find_token(token: str) -> ApiToken | None:
    """Find a token that works now."""
    found = ApiToken.objects.select_related("user").filter(digest=_digest(token), revoked_at=None).first()
    return found if found and not found.has_expired and scopes_for(found.user) else None


def allows(token: ApiToken, scope: Scope) -> bool:
    return scope in scopes_for(token.user) and Scope.values.index(scope) <= Scope.values.index(token.scope)


def tokens_shown_to(user: User) -> QuerySet[ApiToken]:
    """The tokens that this person may see and revoke."""
    return ApiToken.objects.all() if user.is_superuser else ApiToken.objects.filter(user=user)


def revoke(token: ApiToken) -> bool:
    """Return False if it had been revoked already."""
    with writing(Affects.NOTHING):
        return bool(ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
