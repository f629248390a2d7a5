"""Turns refusals into answers. Each is `{"detail": "a message"}`."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from collector.core.errors import Conflict, InputError
from collector.models import Study

ERROR_SCHEMA = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
MEANINGS = {
    400: "The request cannot be read.",
    401: "There is no token, or it has expired or been revoked.",
    403: "The token's scope, or its owner's role, does not allow this.",
    404: "There is no such thing.",
    409: "This rests on something that has changed. Nothing was done.",
    422: "Something in the request is wrong. Nothing was done.",
}


def handle_errors(api: NinjaAPI) -> None:
    api.exception_handler(InputError)(_refused)
    api.exception_handler(ValidationError)(_invalid)
    api.exception_handler(HttpError)(_with_status)
    api.exception_handler(Study.DoesNotExist)(_deleted)


def _answer(message: str, status: int) -> HttpResponse:
    return JsonResponse({"detail": message}, status=status)


def _refused(request: HttpRequest, error: InputError) -> HttpResponse:
    return _answer(str(error), 409 if isinstance(error, Conflict) else 422)


def _deleted(request: HttpRequest, error: Exception) -> HttpResponse:
    return _answer("The draft has been deleted meanwhile.", 404)


def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    def place(location: tuple[str | int, ...]) -> str:
        # A body's location starts with the name of the view's argument, which means nothing to the caller.
        return ".".join(map(str, location[2 if location[0] == "body" else 1 :])) or str(location[0])

    return _answer(" ".join(f"{place(each['loc'])}: {each['msg'].rstrip('.')}." for each in error.errors), 422)


def _with_status(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, InputError):  # the library wraps whatever the parser raises
        return _refused(request, error.__cause__)
    if not isinstance(error, AuthenticationError):
        return _answer(str(error), error.status_code)
    was_sent = "Authorization" in request.headers
    response = _answer(str(error) if was_sent else "Send a token as 'Authorization: Bearer TOKEN'.", 401)
    response["WWW-Authenticate"] = "Bearer"
    return response
