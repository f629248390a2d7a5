"""Receives what is dropped on the Import page: first the list of files, and then their bytes by the tus protocol."""

from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST
from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from annotation_ui.console.posting import stores_nothing
from annotation_ui.console.site import ADMIN, needs, staff
from collector.core.errors import Conflict, InputError
from collector.imports import drops

LISTING = TypeAdapter(list[tuple[str, NonNegativeInt, int]])
MOST_BYTES_AT_ONCE = 64 * 2**20


@needs(ADMIN)
@require_POST
@stores_nothing  # that a repeat would add to
def begin(request: HttpRequest) -> HttpResponse:
    try:
        files = [drops.Dropped(*each) for each in LISTING.validate_json(request.read(MOST_BYTES_AT_ONCE))]
        drop = drops.begin(files, user_id=staff(request).pk)
    except ValidationError:
        return JsonResponse({"error": "The list of files cannot be read. Reload the page."}, status=422)
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=422)
    address = reverse("admin:drop", args=[drop.rpartition("/")[2]])
    return JsonResponse({"drop": drop, "address": address, "name": drops.name_of(drop)})


@needs(ADMIN)
@require_http_methods(["POST", "HEAD", "PATCH", "DELETE"])
@stores_nothing
def tus(request: HttpRequest, name: str) -> HttpResponse:
    """The client creates its upload here, and is sent back here. A drop that is cancelled stays, so it can resume."""
    drop, headers = f"drops/{name}", {"Tus-Resumable": "1.0.0"}
    try:
        received, size = drops.state_of(drop)
    except InputError:
        return HttpResponse(status=404, headers=headers)
    if request.method == "PATCH":
        try:
            offset = int(request.headers.get("Upload-Offset", ""))
            received = drops.append(drop, offset, request.read(MOST_BYTES_AT_ONCE))
        except (InputError, ValueError, UnreadablePostError) as error:
            return HttpResponse(status=409 if isinstance(error, Conflict) else 400, headers=headers)
    headers |= {"Upload-Offset": str(received), "Upload-Length": str(size)}
    if request.method == "POST":
        return HttpResponse(status=201, headers=headers | {"Location": request.path})
    return HttpResponse(status=204, headers=headers)
