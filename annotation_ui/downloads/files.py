"""Streams a release's files, singly or as one archive."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any
from zipfile import ZipFile, ZipInfo

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from annotation_ui.downloads.access import may_read
from collector.core.storage import read_range
from collector.models import Release


def release_download(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @require_safe
    @wraps(view)
    def guarded(request: HttpRequest, number: int, **arguments: Any) -> HttpResponseBase:
        release = Release.objects.defer("visits").filter(number=number).first()
        if not may_read(request, release):
            message = "Sign in, or send a token as 'Authorization: Bearer TOKEN'.\n"
            return HttpResponse(message, status=401, content_type="text/plain", headers={"WWW-Authenticate": "Bearer"})
        if release is None:
            raise Http404
        if release.retracted_at:
            return HttpResponse(
                f"Retracted: {release.retracted_because}\n", status=410, content_type="text/plain; charset=utf-8"
            )
        response = view(request, release, **arguments)
        response["Cache-Control"] = "private, no-cache"
        return response

    return guarded


def _stream(request: HttpRequest, content: Iterator[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(() if request.method == "HEAD" else content, content_type=content_type)
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@release_download
def file(request: HttpRequest, release: Release, path: str) -> HttpResponseBase:
    """One byte range may be asked for, by which a download resumes and Parquet is read in part."""
    listed = next((each for each in release.manifest["files"] if each["path"] == path), None)
    if listed is None:
        raise Http404
    size = listed["bytes"]
    start, stop, etag = 0, size, f'"{listed["sha256"]}"'
    # After a restore, the same address can hold another file than the one that was begun.
    wanted = request.headers.get("Range", "") if request.headers.get("If-Range", etag) == etag else ""
    if asked := re.fullmatch(r"bytes=(?=.*\d)(\d{0,15})-(\d{0,15})", wanted):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        stop = min(size, int(last) + 1) if first and last else size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    content_type = "image/svg+xml" if path.endswith(".svg") else "application/octet-stream"
    response = _stream(
        request, read_range(f"{release.folder}/{path}", start, stop - start), path.rpartition("/")[2], content_type
    )
    response["Content-Length"], response["Accept-Ranges"], response["ETag"] = stop - start, "bytes", etag
    if asked:
        response.status_code, response["Content-Range"] = 206, f"bytes {start}-{stop - 1}/{size}"
    return response


class _Outlet:
    """Collects what ZipFile writes, until it is passed on."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.parts.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    close = flush

    def drain(self) -> bytes:
        data, self.parts = b"".join(self.parts), []
        return data


@release_download
def archive(request: HttpRequest, release: Release) -> HttpResponseBase:
    def content() -> Iterator[bytes]:
        outlet = _Outlet()
        with ZipFile(outlet, "w") as zipped:
            for listed in release.manifest["files"]:
                entry = ZipInfo(f"release-{release.number}/{listed['path']}", release.created_at.timetuple()[:6])
                entry.file_size, entry.external_attr = listed["bytes"], 0o644 << 16
                with zipped.open(entry, "w") as target:
                    for chunk in read_range(f"{release.folder}/{listed['path']}", 0, listed["bytes"]):
                        target.write(chunk)
                        yield outlet.drain()
        yield outlet.drain()

    return _stream(request, content(), f"release-{release.number}.zip", "application/zip")
