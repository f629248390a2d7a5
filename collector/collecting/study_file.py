"""A study as one TOML file: creating a study from one, and writing one of a study."""

from decimal import Decimal
from itertools import count
from typing import IO, Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, create_model

from collector.collecting.redaction import without_secrets
from collector.collecting.studies import create_study
from collector.collecting.study_schema import INNER_KEYS, KEYS, PRIVATE, SHAPES
from collector.core.database import exclusive
from collector.core.settings_files import Table, Text, WrongSettings, as_toml, read_toml, validated
from collector.models import Study, Tag

# As text, so that 1.10 does not become a binary fraction.
Amount = Annotated[str, BeforeValidator(lambda given: str(given) if type(given) in (int, float) else given)]
TYPES = {"PositiveIntegerField": int, "FloatField": float, "BooleanField": bool, "DecimalField": Amount}
_SINGLE = {field.name: TYPES.get(field.get_internal_type(), Text) for field in Study._meta.fields}
_FIELDS: dict[str, Any] = {key: ((_SINGLE | SHAPES)[key], None) for key in ["slug", *KEYS]}
StudyFile = create_model("StudyFile", __base__=Table, **_FIELDS)
_SHAPE = TypeAdapter(StudyFile)


def create_from_settings(slug: str, settings: dict[str, Any], *, draft: bool = False) -> Study:
    """Create a study from a file's keys and values. A `slug` among them gives way to this one."""
    return create_study(draft=draft, **fields_from(settings) | {"slug": slug})


def fields_from(settings: dict[str, Any]) -> dict[str, Any]:
    """Check a file's keys and values, and return them as a study's fields."""
    fields = validated(_SHAPE, settings, keys=[*KEYS, *INNER_KEYS])
    if "tag" in fields:
        name = fields["tag"]
        fields["tag"] = Tag.objects.filter(name=name).first()
        if name and fields["tag"] is None:
            raise WrongSettings({"tag": f"There is no tag called {name}."})
    return fields


def create_from_file(
    slug: str, file: IO[bytes], name: str, *, draft: bool, overrides: dict[str, Any] | None = None
) -> Study:
    try:
        return create_from_settings(slug, read_toml(file, name) | (overrides or {}), draft=draft)
    except WrongSettings as error:
        is_in_file = error.problems.keys().isdisjoint(["slug", *(overrides or {})])
        raise WrongSettings(error.problems, name if is_in_file else "") from None


def settings_of(study: Study, *, private: bool) -> dict[str, Any]:
    """Every setting that has a value, defaults too, since those may change. Its link is never among them.

    Without `private`, its codes are left out, also where they were typed into a text.
    """
    values = {key: _in_order(getattr(study, key)) for key in KEYS if private or key not in PRIVATE}
    if study.shows_neighbours and study.vote_languages and set(study.vote_languages) != set(study.languages):
        values["votes_from"] = study.vote_languages  # its languages alone would not give these again
    if not private:
        values |= without_secrets({key: values[key] for key in ("title", "texts")})
    return {key: value for key, value in values.items() if value not in (None, "", [], {})}


def _in_order(value: Any) -> Any:
    """A value as plain data, with its keys in one order: PostgreSQL does not keep the one that they came in."""
    if isinstance(value, dict):
        place = {key: number for number, key in enumerate(INNER_KEYS)}
        return {key: _in_order(value[key]) for key in sorted(value, key=lambda key: (place.get(key, len(place)), key))}
    if isinstance(value, list):
        return list(map(_in_order, value))
    return str(value) if isinstance(value, Decimal | Tag) else value


def file_of(study: Study, *, private: bool) -> str:
    return as_toml(settings_of(study, private=private))


def copy_study(study: Study) -> Study:
    """Make a draft with the same settings, and codes of its own."""
    with exclusive("copying"):
        slugs = (f"{study.slug[:40]}-{number}" for number in count(2))
        slug = next(slug for slug in slugs if not Study.objects.filter(slug=slug).exists())
        settings = {key: value for key, value in settings_of(study, private=True).items() if key not in PRIVATE}
        return create_from_settings(slug, settings, draft=True)
