"""Finds the explanations that participants signed with their recruiter's id. Only the console shows that id."""

import re
from itertools import batched

import polars as pl
from django.db.models import QuerySet

from collector.core.frames import read_frame
from collector.models import Annotation, Visit

REMOVED = "[removed]"
PERSONAL_COLUMNS = ("recruiter_participant_id", "submission_id")
# A link can give any word as an id, and removing a plain word or a year would damage the explanation.
TELLING_ID = r"^(?:.{5,}[0-9@].*|.*[0-9@].{5,})$"


def signed_texts(annotations: QuerySet[Annotation]) -> dict[str, str]:
    """Map each of these explanations that holds its own author's id to the text that may leave the server."""
    signed: dict[str, str] = {}
    columns = [f"participant__visits__{column}" for column in PERSONAL_COLUMNS]
    for text, *ids in annotations.values_list("utterance", *columns):
        for each in sorted((each for each in ids if each and re.match(TELLING_ID, each)), key=len, reverse=True):
            if (unsigned := re.sub(re.escape(each), REMOVED, signed.get(text, text), flags=re.IGNORECASE)) != text:
                signed[text] = unsigned
    return signed


def without_signatures(texts: pl.Series) -> pl.Series:
    """Take the id out of each text that is a signed answer. Only the few that hold some id are looked up."""
    if (possible := texts.filter(texts.str.contains("[0-9@]"))).is_empty():
        return texts
    visits = read_frame(Visit.objects.all(), **dict.fromkeys(PERSONAL_COLUMNS, pl.String))
    ids = pl.concat(visits.get_columns()).unique()
    telling = ids.filter(ids.str.contains(TELLING_ID)).to_list()
    if not telling:
        return texts
    suspects = possible.filter(possible.str.contains_any(telling, ascii_case_insensitive=True))
    signed: dict[str, str] = {}
    for some in batched(set(suspects), 500):
        signed |= signed_texts(Annotation.objects.filter(source=None, utterance__in=some))
    return texts.replace(signed) if signed else texts
