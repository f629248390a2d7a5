"""Recognises text that is no language at all. It needs no dictionary, so no language is at a disadvantage.

What is certain is refused. What is only doubtful is saved, and flagged for a person to read.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

from collector.collecting.words import words

LATIN_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "azertyuiop")
KEYBOARD_ROWS = (*LATIN_ROWS, "ضصثقفغعهخحج", "شسيبلاتنمك", "йцукенгшщз", "фывапролдж")
BOTH_WAYS = [keys for row in KEYBOARD_ROWS for keys in (row, row[::-1])]
CONSONANTS_OF_A_ROW = [set(row) - set("aeiouy") for row in LATIN_ROWS]
REPEATED = re.compile(r"(.+?)\1*")
ROW_OF_KEY = {key: row for row in LATIN_ROWS[:3] for key in row}
ONE_SOUND = re.compile(r"sch|[cgkpqst]h|ck|n[gy]|[crs]z|([^aeiou])\1")
VOWELS = set("aeiouyw")
# Shares of the pairs of neighbouring letters. About 3 in 10,000 short real texts exceed one of them.
MOST_WITHOUT_VOWEL, MOST_ON_ONE_ROW = 0.4, 0.8
FEWEST_PAIRS = 15


def is_gibberish(text: str) -> bool:
    tokens = words(text)
    if not any(map(str.isalpha, "".join(tokens))):
        return True
    if len(tokens) >= 4 and len(set(tokens)) <= max(2, len(tokens) // 4):
        return True
    if len(tokens) >= 4 and all(len(token) == 1 and token.isascii() for token in tokens):
        return True
    return sum(map(_is_mashed, tokens)) > len(tokens) / 2


def doubt_about(tokens: Sequence[str]) -> str:
    """Why a text in Latin letters looks like random keys, if it does."""
    unaccented = (re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", token)) for token in tokens)
    latin = [word for word in unaccented if word.isascii() and word.isalpha()]
    sounds = [pair for word in latin for pair in pairwise(ONE_SOUND.sub("t", word))]
    if len(sounds) < FEWEST_PAIRS:
        return ""
    if (share := fmean(VOWELS.isdisjoint(pair) for pair in sounds)) > MOST_WITHOUT_VOWEL:
        return f"{share:.0%} of its neighbouring letters are both consonants."
    keys = [pair for word in latin for pair in pairwise(word)]
    if (share := fmean(ROW_OF_KEY[one] == ROW_OF_KEY[other] for one, other in keys)) > MOST_ON_ONE_ROW:
        return f"{share:.0%} of its neighbouring letters are on one row of the keyboard."
    return ""


@lru_cache(maxsize=20_000)
def _is_mashed(word: str) -> bool:
    """Whether a word is mashed keys.

    The whole word is one key held down, a run of neighbouring keys, or consonants from one row.
    """
    if len(word) < 4 or not word.isalpha():
        return False
    unit = REPEATED.fullmatch(word)[1]  # type: ignore[index]
    return (
        len(unit) == 1
        or (len(unit) >= 3 and any(unit in row for row in BOTH_WAYS))
        or any(set(word) <= consonants for consonants in CONSONANTS_OF_A_ROW)
    )
