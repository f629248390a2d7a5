"""Recognises text that is no language at all. It needs no dictionary, so no language is at a disadvantage."""

import re
import unicodedata

from collector.collecting.words import words

KEYBOARD_ROWS = (
    "qwertyuiop",
    "asdfghjkl",
    "zxcvbnm",
    "azertyuiop",
    "ضصثقفغعهخحج",
    "شسيبلاتنمك",
    "йцукенгшщз",
    "фывапролдж",
)
KEY_RUNS = {
    keys[start : start + 4] for row in KEYBOARD_ROWS for keys in (row, row[::-1]) for start in range(len(keys) - 3)
} - {"erty", "прол"}  # "poverty", "пролив"
UNPRONOUNCEABLE = re.compile(
    r"^[^aeiouy]{3,}$|[^aeiouy]{5}|[aeiou]{4}|q[^uia]|[fghjkvxz][jqx]|j[bcfghpvwz]|[cfgpx][kvz](?<!ck)(?<!cz)|^[dfjkx][fkd]"
)
STUTTER = re.compile(r"(.)\1{3}|(..+)\2{2}")


def is_gibberish(text: str) -> bool:
    tokens = words(text)
    if not tokens:
        return True
    if len(tokens) >= 4 and len(set(tokens)) <= max(2, len(tokens) // 4):
        return True
    if len(tokens) >= 4 and all(len(token) == 1 and token.isascii() for token in tokens):
        return True
    return sum(map(_is_mashed, tokens)) > len(tokens) / 2


def _is_mashed(word: str) -> bool:
    if word.isdigit() or STUTTER.search(word) or any(word[i : i + 4] in KEY_RUNS for i in range(len(word) - 3)):
        return True
    plain = "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
    return plain.isascii() and bool(UNPRONOUNCEABLE.search(plain))
