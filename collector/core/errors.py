class InputError(Exception):
    """Something that the user can put right. The message says what, and is shown as it is."""


class Conflict(InputError):
    """What the user asked for rests on something that has changed since they saw it."""
