"""API tokens, by which a program downloads releases as one of the staff."""

import hashlib
import secrets

from django.contrib.auth.models import User

from collector.core.database import writing
from collector.models import ApiToken

PERMISSION = "collector.view_release"


def issue_token(user: User, name: str) -> str:
    token = f"dpt_{secrets.token_urlsafe(32)}"
    with writing():
        ApiToken.objects.create(
            user=user, name=name.replace("\0", "").strip()[:100] or "Unnamed", digest=_digest(token)
        )
    return token


def token_owner(token: str) -> User | None:
    found = ApiToken.objects.select_related("user").filter(digest=_digest(token), revoked_at=None).first()
    return found.user if found and found.user.has_perm(PERMISSION) else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
