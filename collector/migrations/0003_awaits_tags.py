import struct
from typing import Any

from django.db import migrations, models


def mark_paintings_of_an_unfinished_job(apps: Any, schema_editor: Any) -> None:
    """Such a job would otherwise find nothing to tag."""
    jobs, lessons, paintings = (apps.get_model("collector", name).objects for name in ("Job", "Lesson", "Painting"))
    if not jobs.filter(kind="tag_new_paintings").exclude(state="done").exists():
        return
    pictured = set(paintings.exclude(digest="").values_list("pk", flat=True))
    for lesson in lessons.filter(tags__isnull=False).distinct():
        new = list(pictured - {pk for pk, _, _ in struct.iter_unpack("<iif", lesson.predictions)})
        for start in range(0, len(new), 500):
            paintings.filter(pk__in=new[start : start + 500]).update(awaits_tags=True)


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0002_visit_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="painting",
            name="awaits_tags",
            field=models.BooleanField(db_default=False, help_text="Its picture is new to the lessons that have tags."),
        ),
        migrations.RunPython(mark_paintings_of_an_unfinished_job, migrations.RunPython.noop),
    ]
