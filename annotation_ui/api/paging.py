"""Long lists come a page at a time."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from ninja import Field, Schema
from pydantic import BaseModel

from annotation_ui.console.forms import LARGEST_ID


class Paging(Schema):
    offset: int = Field(0, ge=0, le=LARGEST_ID, description="How many to leave out at the start.")
    limit: int = Field(100, ge=1, le=1000)


class Page[Item](BaseModel):
    count: int = Field(description="On all pages together.")
    items: list[Item]


def page_of(rows: QuerySet[Any], paging: Paging, describe: Callable[[list[Any]], list[Any]]) -> dict[str, Any]:
    return {"count": rows.count(), "items": describe(list(rows[paging.offset : paging.offset + paging.limit]))}
