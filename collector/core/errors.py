from typing import Any


class InputError(Exception):
    """Something that the user can put right. The message says what, and is shown as it is."""

    details: dict[str, Any] | None = None  # a job keeps these as its result, so that a page can offer a way on


class Conflict(InputError):
    """What the user asked for rests on something that has changed since they saw it."""
