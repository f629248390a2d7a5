from typing import Any

from django.db import migrations


def note_upsetting_paintings(apps: Any, schema_editor: Any) -> None:
    """A skip named its anchor, and the painting selected in it, if any."""
    upsetting = apps.get_model("collector", "UpsettingPainting")
    skips = apps.get_model("collector", "Assignment").objects.filter(status="upsetting")
    upsetting.objects.bulk_create(
        (
            upsetting(participant_id=person, study_id=study, painting_id=painting)
            for person, study, *paintings in skips.values_list("participant", "study", "anchor__painting", "choice")
            for painting in filter(None, paintings)
        ),
        ignore_conflicts=True,
    )


def forget_negative_times(apps: Any, schema_editor: Any) -> None:
    apps.get_model("collector", "Assignment").objects.filter(seconds__lt=0).update(seconds=None)


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0004_erased_texts_and_upsetting_paintings"),
    ]

    operations = [
        migrations.RunPython(note_upsetting_paintings, migrations.RunPython.noop),
        migrations.RunPython(forget_negative_times, migrations.RunPython.noop),
    ]
