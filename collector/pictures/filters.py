"""Limits a study to some styles, a tag, or values of metadata columns."""

from django.db.models import Q, QuerySet

from collector.core.errors import InputError
from collector.models import Detail, Painting, Study
from collector.pictures.tags import tagged

OWN_COLUMNS = ("title", "artist", "rights")  # the metadata that a painting has fields for


def metadata_columns() -> list[str]:
    """The columns that have a value for some painting."""
    own = [column for column in OWN_COLUMNS if Painting.objects.exclude(**{column: ""}).exists()]
    return [*own, *Detail.objects.order_by("column").values_list("column", flat=True).distinct()]


def having(column: str, values: list[str]) -> Q:
    """The condition that a painting's metadata column holds exactly one of these values."""
    if column in OWN_COLUMNS:
        return Q(**{f"{column}__in": values})
    return Q(pk__in=Detail.objects.filter(column=column, value__in=values).values("painting"))


def within(study: Study) -> QuerySet[Painting]:
    """The paintings with a picture that pass all of the study's filters."""
    paintings = Painting.objects.exclude(digest="")
    if study.styles:
        paintings = paintings.filter(art_style__in=study.styles)
    if study.tag_id:
        paintings = paintings.filter(pk__in=tagged(study.tag_id))
    return paintings.filter(*(having(column, values) for column, values in study.where.items()))


def check_filters(study: Study) -> None:
    """Refuse a filter that matches nothing, which is most likely a slip."""
    pictured = Painting.objects.exclude(digest="")
    if unknown := [style for style in sorted(study.styles) if not pictured.filter(art_style=style).exists()]:
        raise InputError(f"No painting has the style {', '.join(unknown)}.")
    for column, values in study.where.items():
        if column not in (columns := metadata_columns()):
            raise InputError(f"No metadata column is called {column}. The columns: {', '.join(columns) or 'none'}.")
        if unknown := [value for value in values if not pictured.filter(having(column, [value])).exists()]:
            raise InputError(f"No painting has the {column} {', '.join(unknown)}.")
    if not within(study).exists():
        if study.where:
            raise InputError("No painting passes all of the study's filters: its styles, its tag and its metadata.")
        raise InputError(f"No painting of these styles has the tag {study.tag}.")
