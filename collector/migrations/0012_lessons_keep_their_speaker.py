from typing import Any

from django.db import migrations


def link_lessons_to_speakers(apps: Any, schema_editor: Any) -> None:
    """Until now, only the outcome named the speaker."""
    Lesson, Speaker = (apps.get_model("collector", name) for name in ("Lesson", "Speaker"))
    for speaker_id, name in Speaker.objects.values_list("pk", "name"):
        named = [pk for pk, outcome in Lesson.objects.values_list("pk", "outcome") if outcome.get("speaker") == name]
        Lesson.objects.filter(pk__in=named).update(speaker=speaker_id)


class Migration(migrations.Migration):
    dependencies = [("collector", "0011_speaker_features_and_baselines")]
    operations = [migrations.RunPython(link_lessons_to_speakers, migrations.RunPython.noop)]
