"""The ways in which archives and other systems change a name, so that two spellings can be known for one."""

import re
import unicodedata
from contextlib import suppress

# UTF-8 is taken for one of these by Windows, macOS and zip tools.
CODE_PAGES = ("latin-1", "cp1252", "cp437", "cp850", "cp866", "cp1251", "mac-roman")
MOST_GARBLINGS = 4
SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
WITHOUT_MARKS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "þ": "th", "ð": "d"}
LATIN_LETTER = re.compile("[à-öø-ɏḀ-ỿß]")
# In lower case, as ArtEmis has them, these no longer begin a UTF-8 sequence of two bytes.
LOWERED_FIRST_BYTE = re.compile("[â-þ](?=[^\0-\x7f])")


def readings(name: str) -> set[str]:
    """The name as it is, and as it was before each garbling that can be reversed."""
    found = latest = {name}
    for _ in range(0 if name.isascii() else MOST_GARBLINGS):
        latest = {earlier for spelling in latest for earlier in _before_garbling(spelling)} - found
        found = found | latest
    return set(map(_loosely, found))


def _before_garbling(name: str) -> set[str]:
    found = set()
    for spelling in {name, LOWERED_FIRST_BYTE.sub(lambda letter: letter[0].upper(), name)}:
        for code_page in CODE_PAGES:
            with suppress(UnicodeError):
                found.add(unicodedata.normalize("NFC", spelling.encode(code_page).decode()))
    return found


def without_accents(reading: str) -> set[str]:
    """What is left where accented Latin letters were simplified, dropped or replaced. Other scripts stay."""
    if not LATIN_LETTER.search(reading):
        return set()

    def bare(letter: str) -> str:
        return WITHOUT_MARKS.get(letter) or unicodedata.normalize("NFD", letter)[0]

    ways = (
        lambda found: bare(found[0]),
        lambda found: SPELLED_OUT.get(found[0]) or bare(found[0]),
        lambda found: bare(found[0]) + "?",
        lambda found: "?",
        lambda found: "_",
        lambda found: "",
    )
    return {_loosely(LATIN_LETTER.sub(way, reading)) for way in ways}


def _loosely(name: str) -> str:
    return re.sub(r"[?\ufffd]+", "?", re.sub(r"[ \t\n\xa0_-]+", "-", name.lower()))
