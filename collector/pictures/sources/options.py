"""How the user wants a source to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from collector.core.errors import InputError
from collector.pictures.names import MAX_NAME_CHARACTERS

DEFAULT_CONNECTIONS, MOST_CONNECTIONS, LONGEST_WAIT = 4, 64, 60


@dataclass(frozen=True)
class SourceOptions:
    columns: Sequence[Sequence[str]] = ()  # pairs of one of our columns and a heading of the table
    style: str = ""  # for pictures that have none
    url_template: str = ""
    encoding: str = "utf-8"
    name_encoding: str = ""  # of the names in a zip that does not say
    skip_bad_rows: bool = False
    connections: int = DEFAULT_CONNECTIONS  # to one host
    wait: float = 0  # seconds between two requests to one host
    public_only: bool = True  # whether downloads are kept from private addresses

    def __post_init__(self) -> None:
        if "/" in self.style or len(self.style) > MAX_NAME_CHARACTERS or self.style != self.style.strip():
            raise InputError(
                f"A style has at most {MAX_NAME_CHARACTERS} characters, no slash, and no space at its ends."
            )
        if not (1 <= self.connections <= MOST_CONNECTIONS and 0 <= self.wait <= LONGEST_WAIT):
            raise InputError(f"Use 1 to {MOST_CONNECTIONS} connections, and a wait of 0 to {LONGEST_WAIT} seconds.")
