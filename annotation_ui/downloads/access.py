"""Who may have a release: anybody if it is public, and otherwise a researcher, by session or by token."""

from django.http import HttpRequest

from collector.models import Release
from collector.releases.shelf import PERMISSION, token_owner


def may_read(request: HttpRequest, release: Release | None) -> bool:
    if release and release.public:
        return True
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token_owner(token.strip()) is not None
    return request.user.has_perm(PERMISSION)
