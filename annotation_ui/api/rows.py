"""The live annotations, and the pictures' embeddings and neighbours."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from django.http import FileResponse, HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from annotation_ui.api.access import READ
from annotation_ui.api.errors import ERROR_SCHEMA
from annotation_ui.console.forms import LARGEST_ID
from annotation_ui.downloads.access import site_address
from collector.core.errors import InputError
from collector.pictures.names import find_painting
from collector.releases.live import reading
from collector.releases.live.filters import Filters
from collector.similarity.stored import nearest

PARQUET = "application/vnd.apache.parquet"
PRIVATE = {"Cache-Control": "no-store"}
BUSY = {
    429: {
        "description": "Several downloads are being prepared already. Try again shortly.",
        "content": {"application/json": {"schema": ERROR_SCHEMA}},
    }
}
AS_PARQUET = {"responses": {200: {"description": "A Parquet file.", "content": {PARQUET: {}}}} | BUSY}

router = Router()


class PageQuery(Filters):
    after: int = Field(0, ge=0, le=LARGEST_ID, description="Only rows with a higher id.")
    limit: int = Field(1000, ge=1, le=10_000)


class AnnotationPage(Schema):
    rows: list[dict[str, Any]] = Field(description="With the columns of annotations.parquet, in the order of `id`.")
    next: str | None = Field(description="The address of the next page, or null on the last.")


class Neighbour(Schema):
    art_style: str
    painting: str
    similarity: float = Field(description="The cosine of the two embeddings.")
    hidden: bool


@router.get("/annotations.parquet", auth=READ, openapi_extra=AS_PARQUET)
def annotations_file(request: HttpRequest, filters: Query[Filters]) -> FileResponse:
    """The dataset as it stands now, with the columns of a release's annotations.parquet. A row's `id` never changes."""
    _refuse_unknown(request, filters)
    with _unless_busy():
        return _download(reading.open_annotations(filters), "annotations.parquet")


@router.get("/annotations", response=AnnotationPage, auth=READ, openapi_extra={"responses": BUSY})
def annotations_page(request: HttpRequest, page: Query[PageQuery]) -> HttpResponse:
    """The same rows, a page at a time. Follow `next` until it is null."""
    _refuse_unknown(request, page)
    with _unless_busy():
        rows, has_more = reading.read_page(page, after=page.after, limit=page.limit)
    query = request.GET.copy()
    query["after"] = str(rows["id"].max())
    following = f"{site_address(request)}{request.path}?{query.urlencode()}" if has_more else None
    # Written by polars, since making Python objects of every cell would hold up the process's other threads.
    body = f'{{"rows": {rows.write_json()}, "next": {json.dumps(following)}}}'
    return HttpResponse(body, content_type="application/json", headers=PRIVATE)


@router.get("/embeddings.parquet", auth=READ, openapi_extra=AS_PARQUET)
def embeddings_file(request: HttpRequest) -> FileResponse:
    """A row for each picture: its CLIP embedding, and its 24 nearest neighbours with their similarities."""
    with _unless_busy():
        return _download(reading.open_embeddings(), "embeddings.parquet")


@router.get("/neighbours", response=list[Neighbour], auth=READ)
def neighbours(request: HttpRequest, painting: str = Query(..., description="As style/name.")) -> list[Neighbour]:
    """A painting's 24 nearest neighbours, the nearest first."""
    try:
        found = find_painting(painting)
    except InputError as error:
        raise HttpError(404, str(error)) from None
    return [
        Neighbour(art_style=each.art_style, painting=each.name, similarity=similarity, hidden=each.hidden)
        for each, similarity in nearest(found)
    ]


def _refuse_unknown(request: HttpRequest, filters: Filters) -> None:
    """A mistyped filter would give every row."""
    known = type(filters).model_fields
    if unknown := request.GET.keys() - known.keys():
        raise InputError(f'There is no filter called "{min(unknown)[:40]}". These exist: {", ".join(known)}.')


@contextmanager
def _unless_busy() -> Iterator[None]:
    try:
        yield
    except reading.Busy:
        raise HttpError(429, str(BUSY[429]["description"])) from None


def _download(file: BinaryIO, name: str) -> FileResponse:
    response = FileResponse(file, content_type=PARQUET, as_attachment=True, filename=name, headers=PRIVATE)
    response.block_size = 2**20
    return response
