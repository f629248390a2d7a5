import re
from typing import Any

from django.db import migrations
from django.utils.text import get_valid_filename

from collector.languages.codes import language_code

NEW_SUFFIXES = r"\.(jfif|jpe|heic|heif|avif|gif|bmp|jp2|j2k|jpf|jpx)$"
ANY_SUFFIXES = r"(\.(jpg|jpeg|png|webp|tif|tiff|jfif|jpe|heic|heif|avif|gif|bmp|jp2|j2k|jpf|jpx))+$"


def give_languages_codes(apps: Any, schema_editor: Any) -> None:
    imported = apps.get_model("collector", "Annotation").objects.filter(source__isnull=False)
    for name in list(imported.exclude(language="en").values_list("language", flat=True).distinct()):
        if (code := language_code(name)) != name:
            imported.filter(language=name).update(language=code)


def keep_names_with_new_suffixes(apps: Any, schema_editor: Any) -> None:
    """Imports now read `a.gif.jpg` as `a`, and must still find the painting that was stored as `a.gif`."""
    paintings, aliases = (apps.get_model("collector", name).objects for name in ("Painting", "Alias"))
    for pk, key in paintings.filter(key__iregex=NEW_SUFFIXES).values_list("pk", "key"):
        shorter = re.sub(ANY_SUFFIXES, "", key, flags=re.IGNORECASE)
        if not paintings.filter(key=shorter).exists():
            aliases.get_or_create(key=shorter, defaults={"painting_id": pk})


def describe_sources(apps: Any, schema_editor: Any) -> None:
    sources = apps.get_model("collector", "Source").objects
    if apps.get_model("collector", "Installation").objects.filter(demo=True).exists():
        sources.filter(of_pictures=True, name__contains="/generated/").update(shareable=True)
    sources.filter(synthetic=True).update(shareable=True)
    for source in sources.exclude(terms=""):  # the upload form put the file's name into an empty field
        if get_valid_filename(f"_{source.terms}")[1:] == source.name:
            sources.filter(pk=source.pk).update(terms="")


def link_releases_to_sources(apps: Any, schema_editor: Any) -> None:
    sources = apps.get_model("collector", "Source").objects
    for release in apps.get_model("collector", "Release").objects.all():
        for listed in release.manifest["sources"]:
            if listed["rows"]:
                same = sources.filter(sha256=listed["sha256"])
                release.sources.add(same.filter(created_at__lt=release.created_at).last() or same.first())
        if release.manifest["pictures"]:
            release.sources.add(*sources.filter(of_pictures=True, created_at__lt=release.created_at))


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0009_joins_and_shareable_sources"),
    ]

    # Only `restore` migrates backwards, and it then replaces every row.
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (give_languages_codes, keep_names_with_new_suffixes, describe_sources, link_releases_to_sources)
    ]
