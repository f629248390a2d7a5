from typing import Any


class InputError(Exception):
    """Something that the user can put right. The message says what, and is shown as it is.

    The message names no command or flag, since the console and the API show it too. A command adds `by_command`.
    A job keeps `details` as its result; their `mend` names the setting that a page should offer.
    """

    def __init__(self, message: str = "", *, by_command: str = "", details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.by_command, self.details = by_command, details

    def about(self, subject: str) -> InputError:
        """Return the same error, said of this file or address."""
        return InputError(f"{subject}: {self}", by_command=self.by_command, details=self.details)


class Conflict(InputError):
    """What the user asked for rests on something that has changed since they saw it."""
