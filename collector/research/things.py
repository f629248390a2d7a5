"""The things that can be seen in a picture, and which of them an English explanation names."""

from functools import cache
from importlib.resources import files

import polars as pl


@cache
def _lines() -> dict[str, list[str]]:
    lines = (files(__package__) / "things.txt").read_text(encoding="utf-8").splitlines()
    parts = [line.partition(":") for line in lines if line and not line.startswith("#")]
    return {name: [word.strip() for word in others.split(",") if word] for name, _, others in parts}


def things() -> list[str]:
    return list(_lines())


def words_for(thing: str) -> list[str]:
    found = [thing]
    for word in _lines()[thing]:
        found += words_for(word[1:]) if word.startswith("+") else [word]
    return found


def _forms(word: str) -> set[str]:
    if word.endswith(("s", "x", "ch", "sh")):
        return {word, word + "es"}
    if word.endswith("y") and word[-2] not in "aeiou":
        return {word, word[:-1] + "ies"}
    return {word, word + "s"}


def mentions(texts: pl.Series) -> pl.DataFrame:
    """Find the things that the texts name. Each result has a text's `row` and the thing's `word`."""
    pairs = [(form, thing) for thing in things() for word in words_for(thing) for form in _forms(word)]
    meanings = pl.DataFrame(pairs, ["form", "word"], orient="row")
    # The longest first, so that a hot dog is no dog.
    forms = sorted(set(meanings["form"]), key=lambda form: (-len(form), form))
    plain = texts.str.to_lowercase().str.replace_all(r"[\s-]+", " ")
    found = pl.DataFrame({"form": plain.str.extract_all(rf"\b(?:{'|'.join(forms)})\b")}).with_row_index("row")
    named = found.explode("form").join(meanings, on="form", maintain_order="left_right")
    return named.select("row", "word").unique(maintain_order=True)
