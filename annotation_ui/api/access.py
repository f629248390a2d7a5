"""Which token may use a route. Each route names one of these as its `auth`."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import AuthenticationError, AuthorizationError
from ninja.security import HttpBearer

from collector.releases.tokens import Scope, allows, find_token


class Token(HttpBearer):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> User:
        found = find_token(token.strip())
        if found is None:
            raise AuthenticationError(message="This token is unknown, has expired or has been revoked.")
        if not allows(found, self.scope):
            raise AuthorizationError(message=f"This needs an admin's token with the scope {self.scope}.")
        return found.user


RELEASES, READ, WRITE = Token(Scope.RELEASES), Token(Scope.READ), Token(Scope.WRITE)


def caller(request: HttpRequest) -> User:
    """The token's owner."""
    return request.auth  # type: ignore[attr-defined]
