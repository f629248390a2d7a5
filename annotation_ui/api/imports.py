"""Uploads, and the imports that read them."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Path, Router, Schema, Status, UploadedFile
from pydantic import ConfigDict

from annotation_ui.api.access import READ, WRITE
from annotation_ui.api.jobs import JobOut, job_out
from annotation_ui.api.parsing import Id
from collector.imports import drops, requests, uploads
from collector.models import Source
from collector.pictures.sources.options import DEFAULT_CONNECTIONS, LONGEST_WAIT, MOST_CONNECTIONS

router = Router()
Words = Annotated[str, Field(max_length=2000)]


class UploadOut(Schema):
    upload: str = Field(description="Give this to an import within a day.")


class ImportIn(Schema):
    model_config = ConfigDict(extra="forbid")

    columns: dict[Words, Words] = Field({}, description="From one of Diptych's columns to a heading of the table.")
    encoding: Words = "utf-8"
    skip_bad_rows: bool = False
    dry_run: bool = Field(False, description="Report what would happen, and change nothing.")

    def options(self) -> dict[str, Any]:
        return self.model_dump() | {"columns": list(self.columns.items())}


class PaintingsIn(ImportIn):
    upload: Words = Field("", description="A zip of pictures, Parquet, a table of addresses or a IIIF manifest.")
    address: Words = Field("", description="Or the public address of such a file, or a folder on the server.")
    metadata: Words = Field("", description="An upload: a table of file names with titles or other columns.")
    style: Words = Field("", description="Of pictures that have none. By default, the source's name.")
    url_template: Words = Field("", description="A picture's address, with a column's name in braces.")
    name_encoding: Words = Field("", description="Of the names in a zip file that does not say.")
    connections: int = Field(DEFAULT_CONNECTIONS, ge=1, le=MOST_CONNECTIONS, description="At once, to one host.")
    wait: float = Field(0, ge=0, le=LONGEST_WAIT, description="Seconds between two requests to one host.")


class AnnotationsIn(ImportIn):
    upload: Words
    keep: list[Words] = Field([], description="The other columns to keep. The rest are only named.")
    labels: dict[Words, Words] = Field({}, description="From a label of the file's own to one of the dataset's.")
    language: Words = Field("", description="Of rows that name none. By default, en.")
    terms: Words = Field("", description="The source's terms of use, quoted in datasheets.")
    shareable: bool = Field(False, description="Its terms allow a public release to hold it.")


class ImportOut(Schema):
    id: int
    name: str
    of_pictures: bool
    rows: int
    terms: str
    shareable: bool
    created_at: datetime


@router.post("/uploads", response={201: UploadOut}, auth=WRITE)
def upload(request: HttpRequest, file: File[UploadedFile]) -> Status[dict[str, str]]:
    """Store one file for an import. Send a folder of pictures as a zip file."""
    drops.check_room(file.size or 0)
    return Status(201, {"upload": uploads.keep(file)})


@router.post("/imports/paintings", response={202: JobOut}, auth=WRITE)
def import_paintings(request: HttpRequest, given: PaintingsIn) -> Status[dict[str, Any]]:
    """Import pictures. A repeat handles only what is new, changed or unfinished."""
    options = given.options()
    source = {"pictures": options.pop("upload"), "place": options.pop("address")}
    return Status(202, job_out(requests.request_paintings(**source, **options)))


@router.post("/imports/annotations", response={202: JobOut}, auth=WRITE)
def import_annotations(request: HttpRequest, given: AnnotationsIn) -> Status[dict[str, Any]]:
    """Import a table of emotions. Rows that are already held add nothing."""
    options = given.options()
    mapping = list(options.pop("labels").items())
    return Status(202, job_out(requests.request_annotations(label_mapping=mapping, **options)))


@router.get("/imports", response=list[ImportOut], auth=READ)
def imports(request: HttpRequest) -> list[Source]:
    """The imports that stand, newest first."""
    return list(Source.objects.filter(state=Source.State.PUBLISHED).order_by("-pk"))


@router.post("/imports/{source_id}/undo", response={202: JobOut}, auth=WRITE)
def undo_import(request: HttpRequest, source_id: Path[Id]) -> Status[dict[str, Any]]:
    """Take back what an import added or changed."""
    return Status(202, job_out(requests.request_undo(get_object_or_404(Source, pk=source_id).pk)))
