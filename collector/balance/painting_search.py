"""Finding paintings by their names, metadata, tags and lean."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from collector.core.database import snapshot
from collector.labels.poles import is_biased, scores
from collector.models import Detail, Painting, Tally
from collector.pictures.filters import having
from collector.pictures.metadata import OWN_COLUMNS
from collector.pictures.tags import tagged
from collector.tables.extras import clean_text

SHOWN = {
    "": "With a picture",
    "positive": "Biased, positive",
    "negative": "Biased, negative",
    "hidden": "Hidden from participants",
    "duplicates": "Duplicates",
    "missing": "Annotated, but with no picture",
}
MOST_WORDS = 10


def _leaning(pole: int) -> list[int]:
    """Return the ids of the paintings that are biased toward this pole."""
    from collector.annotations.votes import load_votes

    with snapshot():
        votes = load_votes()
    score = scores(votes.combined, votes.labels.poles)
    return (is_biased(score) & (score * pole > 0)).nonzero()[0].tolist()


def search(query: dict[str, Any]) -> QuerySet[Painting]:
    """Return the paintings that match `q`, `style`, `show`, `column`, `value` and the tags `tag` and `without`."""
    shown = query.get("show", "")
    paintings = Painting.objects.exclude(digest="").order_by("pk")
    if shown == "missing":
        paintings = Painting.objects.filter(digest="", pk__in=Tally.objects.values("painting")).order_by("pk")
    elif shown in ("positive", "negative"):
        paintings = paintings.filter(pk__among=_leaning(1 if shown == "positive" else -1))
    elif shown == "hidden":
        paintings = paintings.filter(hidden=True)
    elif shown == "duplicates":
        paintings = paintings.filter(twin_group__isnull=False).order_by("twin_group", "pk")
    if tag := query.get("tag"):
        paintings = paintings.filter(pk__in=tagged(tag))
    if without := query.get("without"):
        paintings = paintings.exclude(pk__in=tagged(without))
    if style := query.get("style"):
        paintings = paintings.filter(art_style=style)
    if (column := query.get("column")) and (value := query.get("value")):
        paintings = paintings.filter(having(column, [value]))
    elif column in OWN_COLUMNS:
        paintings = paintings.exclude(**{column: ""})
    elif column:
        paintings = paintings.filter(Exists(Detail.objects.filter(painting=OuterRef("pk"), column=column)))
    elif value := query.get("value"):
        in_details = Q(pk__in=Detail.objects.filter(value=clean_text(value)).values("painting"))
        paintings = paintings.filter(Q(in_details, *(having(own, [value]) for own in OWN_COLUMNS), _connector=Q.OR))
    for word in clean_text(query.get("q", "")).split()[:MOST_WORDS]:
        details = Detail.objects.filter(_containing(word, ["value"]), painting=OuterRef("pk"))
        paintings = paintings.filter(_containing(word, ["key", *OWN_COLUMNS]) | Exists(details))
    return paintings


def _containing(word: str, fields: list[str]) -> Q:
    # SQLite ignores the case of ASCII letters only, so "österreich" would miss "Österreich".
    spellings = [word] if word.isascii() else sorted({word, word.lower(), word.title(), word.upper()})
    return Q(*((f"{field}__icontains", each) for field in fields for each in spellings), _connector=Q.OR)
