"""Reads and writes TOML files of settings, and names the place of whatever is wrong in one."""

import difflib
import tomllib
from collections.abc import Callable, Iterable, Mapping
from typing import IO, Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError

from collector.core.errors import InputError

MAX_FILE_BYTES = 2**20
PROBLEMS_LISTED = 30
MESSAGES = {
    "missing": "This is needed.",
    "extra_forbidden": "There is no such key.",
    "int_type": "This must be a whole number, without quotes.",
    "float_type": "This must be a number, without quotes.",
    "bool_type": "This must be true or false, without quotes.",
    "string_type": "This must be a text in quotes.",
    "list_type": "This must be a list, in square brackets.",
    "dict_type": "This must be a table of keys and values.",
    "model_type": "This must be a table of keys and values.",
}


class Table(BaseModel):
    """A table of a settings file. It has no other keys, and a value of the wrong type is not converted."""

    model_config = ConfigDict(extra="forbid", strict=True)


def checked_by(check: Callable[[Any], Any]) -> AfterValidator:
    """Make a validator of a function that raises InputError."""

    def validate(value: Any) -> Any:
        try:
            return check(value)
        except InputError as error:
            raise ValueError(str(error)) from None

    return AfterValidator(validate)


def _tidy(text: str) -> str:
    if "\0" in text:
        raise InputError("This holds a NUL character.")
    return text.replace("\r\n", "\n").strip()


Text = Annotated[str, checked_by(_tidy)]


class WrongSettings(InputError):
    def __init__(self, problems: Mapping[str, str], file_name: str = "") -> None:
        """`problems` has a message for each place, such as `scales[2].high`."""
        self.problems = problems
        lines = [f"{place}: {message}" for place, message in list(problems.items())[:PROBLEMS_LISTED]]
        super().__init__("\n".join(f"{file_name}, {line}" if file_name else line for line in lines))


def validated(shape: TypeAdapter[Any], data: Any, *, at: str = "", keys: Iterable[str] = ()) -> Any:
    """Check data against a shape, and return it tidied, as plain lists and dictionaries. `keys` are suggested."""
    try:
        return shape.dump_python(shape.validate_python(data), exclude_unset=True)
    except ValidationError as error:
        problems = {}
        for each in error.errors():
            # People count a file's entries from 1.
            parts = [
                f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in each["loc"] if part != "[key]"
            ]
            message = MESSAGES.get(each["type"]) or each["msg"].removeprefix("Value error, ").rstrip(".") + "."
            if each["type"] == "extra_forbidden" and (near := difflib.get_close_matches(str(each["loc"][-1]), keys, 1)):
                is_misplaced = near[0] == each["loc"][-1]
                message += (
                    " It belongs under another heading, or above them all." if is_misplaced else f" Is it {near[0]}?"
                )
            problems[(at + "".join(parts)).lstrip(".")] = message
        raise WrongSettings(problems) from None


def read_toml(file: IO[bytes], name: str) -> dict[str, Any]:
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of 1 MB.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None


def as_toml(settings: Mapping[str, Any]) -> str:
    import tomlkit

    def readable(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: readable(each) for key, each in value.items()}
        is_paragraphs = isinstance(value, str) and "\n" in value and "\r" not in value and value[0] != "\n"
        return tomlkit.string(value, multiline=True) if is_paragraphs else value

    return tomlkit.dumps(readable(settings))
