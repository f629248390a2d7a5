"""Finding paintings, and hiding them from participants."""

from typing import Any, Literal

from django.db.models import Prefetch
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation_ui.api.access import READ, WRITE
from annotation_ui.api.paging import Page, Paging, page_of
from annotation_ui.api.parsing import Asked, Id
from collector.balance.painting_search import search
from collector.core.errors import InputError
from collector.models import Detail, Painting, Tag
from collector.pictures import hiding
from collector.pictures.filters import find_column, metadata_columns

router = Router()


class Search(Paging):
    q: str = Field("", max_length=1000, description="Words in its name or metadata.")
    style: str = ""
    tag: str = ""
    column: str = Field("", description="A metadata column, which must hold `value` or, with none, anything.")
    value: str = ""
    show: Literal["", "positive", "negative", "hidden", "duplicates", "missing"] = Field(
        "", description="Only those biased one way, hidden, with duplicates, or annotated but with no picture."
    )


class PaintingOut(Schema):
    id: int
    art_style: str
    painting: str
    title: str
    artist: str
    rights: str
    metadata: dict[str, str]
    width: int
    height: int
    hidden: bool
    hidden_by_tag: bool
    duplicate_group: int | None


class Chosen(Asked):
    ids: list[Id] = Field(min_length=1)


class Hidden(Schema):
    count: int = Field(description="How many of them were not hidden before.")


class Shown(Schema):
    count: int = Field(description="How many of them were hidden, and are shown now.")
    hidden_by_tag: int = Field(description="How many stay hidden, because a tag hides them.")


def _described(paintings: list[Painting]) -> list[dict[str, Any]]:
    return [
        vars(painting)
        | {
            "painting": painting.name,
            "duplicate_group": painting.twin_group,
            "metadata": {detail.column: detail.value for detail in painting.details.all()},
        }
        for painting in paintings
    ]


def _known(ids: list[int]) -> list[int]:
    if unknown := set(ids) - set(Painting.objects.filter(pk__among=ids).values_list("pk", flat=True)):
        raise InputError(f"There is no painting with the id {min(unknown)}. Nothing was changed.")
    return ids


@router.get("/paintings", response=Page[PaintingOut], auth=READ)
def paintings(request: HttpRequest, wanted: Query[Search]) -> dict[str, Any]:
    query = wanted.model_dump()
    if wanted.column:
        query["column"] = find_column(wanted.column, columns := metadata_columns())
        if query["column"] not in columns:
            raise InputError(f"No metadata column is called {wanted.column}.")
    if wanted.tag:
        query["tag"] = Tag.objects.filter(name=wanted.tag).values_list("pk", flat=True).first()
        if query["tag"] is None:
            raise InputError(f"There is no tag called {wanted.tag}.")
    found = search(query).prefetch_related(Prefetch("details", Detail.objects.order_by("column")))
    return page_of(found, wanted, _described)


@router.post("/paintings/hide", response=Hidden, auth=WRITE)
def hide_paintings(request: HttpRequest, chosen: Chosen) -> dict[str, int]:
    """Hide them and their duplicates from participants, in every study. Their annotations stay."""
    return {"count": hiding.hide(_known(chosen.ids))}


@router.post("/paintings/show", response=Shown, auth=WRITE)
def show_paintings(request: HttpRequest, chosen: Chosen) -> hiding.Shown:
    return hiding.show(_known(chosen.ids))
