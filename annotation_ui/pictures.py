"""Serves paintings to those who hold a pass, which costs no query to check."""

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseForbidden
from django.views.decorators.http import require_safe

from collector.pictures.renditions import BY_FILE_NAME, Rendition

PASS_COOKIE = "pictures"
PASS_PATH = "/pictures/"
PASS_SECONDS = 12 * 3600


def picture_url(digest: str, rendition: Rendition) -> str:
    return f"{PASS_PATH}{digest}/{rendition.file_name}"


def grant_pass(response: HttpResponseBase) -> None:
    """Let the browser load pictures. For pages that only a participant or signed-in staff can reach."""
    response.set_signed_cookie(PASS_COOKIE, "1", path=PASS_PATH, httponly=True, samesite="Lax", secure=settings.HTTPS)


def revoke_pass(response: HttpResponseBase) -> None:
    response.delete_cookie(PASS_COOKIE, path=PASS_PATH)


@require_safe
def picture(request: HttpRequest, digest: str, file_name: str) -> HttpResponse:
    if not request.get_signed_cookie(PASS_COOKIE, default="", max_age=PASS_SECONDS):
        return HttpResponseForbidden("Paintings are shown only to participants and staff.", content_type="text/plain")
    try:
        rendition = BY_FILE_NAME[file_name]
        with default_storage.open(rendition.path(digest)) as file:
            content = file.read()
    except KeyError, FileNotFoundError:
        raise Http404 from None
    # The address holds the content's digest, so it never goes stale.
    headers = {"Cache-Control": "private, max-age=2592000, immutable"}
    return HttpResponse(content, content_type=rendition.content_type, headers=headers)
