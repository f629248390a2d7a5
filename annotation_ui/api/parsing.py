"""Reads requests, and refuses the values that a database or a file could not hold, whichever route they are for."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja.parser import Parser
from pydantic import BaseModel, ConfigDict, Field

from annotation_ui.console.forms import LARGEST_ID
from collector.core.errors import InputError

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
DEEPEST = 20

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]  # in an address, write `number: Path[Id]`
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$", max_length=50)]


class Asked(BaseModel):
    """A request's body. A misspelt key is refused, since ignoring it could do what its sender ruled out."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


def body_like(shape: type[BaseModel], *, needs: Sequence[str] = ()) -> dict[str, Any]:
    """Describe a body that the domain checks itself, with the messages that a file would get.

    The shape must be part of some route's answer, which puts it in the description.
    """
    schema = {"allOf": [{"$ref": f"#/components/schemas/{shape.__name__}"}], "required": list(needs)}
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}


class StorableOnly(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        return _checked(super().parse_body(request))

    def parse_querydict(self, data: MultiValueDict, list_fields: list[str], request: HttpRequest) -> dict[str, Any]:
        return _checked(super().parse_querydict(data, list_fields, request))


def _checked(value: Any, depth: int = 0) -> Any:
    if depth > DEEPEST:
        raise InputError(f"The request is nested more than {DEEPEST} deep.")
    if isinstance(value, str) and UNSTORABLE.search(value):
        raise InputError("A text holds a NUL character, or half of a surrogate pair.")
    if isinstance(value, int | float) and not abs(value) <= LARGEST_ID:  # so written that NaN fails too
        raise InputError(f"Numbers go from -{LARGEST_ID:,} to {LARGEST_ID:,}.")
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _checked(each, depth + 1)
    return value
