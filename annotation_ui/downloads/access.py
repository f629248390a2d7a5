"""Who may have a release: anybody if it is public, and otherwise a researcher, by session or by token."""

from django.conf import settings
from django.http import HttpRequest

from collector.models import Release
from collector.releases.tokens import PERMISSION, find_token


def has_permission(request: HttpRequest, permission: str) -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return request.user.has_perm(permission)
    found = find_token(token.strip())
    return bool(found and found.user.has_perm(permission))


def may_read(request: HttpRequest, release: Release | None) -> bool:
    return bool(release and release.public) or has_permission(request, PERMISSION)


def site_address(request: HttpRequest) -> str:
    """With no public URL, the address by which this visitor came."""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
