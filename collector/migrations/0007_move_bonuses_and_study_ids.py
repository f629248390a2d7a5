from typing import Any

from django.db import migrations


def move_bonuses(apps: Any, schema_editor: Any) -> None:
    bonus = apps.get_model("collector", "Bonus")
    given = apps.get_model("collector", "Visit").objects.filter(bonus__gt=0).order_by("pk")
    bonus.objects.bulk_create(
        bonus(visit_id=visit, amount=amount, batch_id=batch)
        for visit, amount, batch in given.values_list("pk", "bonus", "bonus_batch")
    )


def list_study_ids(apps: Any, schema_editor: Any) -> None:
    for study in apps.get_model("collector", "Study").objects.exclude(recruiter_study_id=""):
        study.recruiter_study_ids = [study.recruiter_study_id]
        study.save(update_fields=["recruiter_study_ids"])
        study.visits.update(recruiter_study_id=study.recruiter_study_id)
        study.bonus_batches.update(recruiter_study_id=study.recruiter_study_id)


def drop_requests_for_statistics(apps: Any, schema_editor: Any) -> None:
    """They carry an argument that the revision replaces. The schedule asks again."""
    apps.get_model("collector", "Job").objects.filter(kind="statistics").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0006_bonuses_trials_and_revisions"),
    ]

    # Only `restore` migrates backwards, and it then replaces every row.
    operations = [
        migrations.RunPython(move_bonuses, migrations.RunPython.noop),
        migrations.RunPython(list_study_ids, migrations.RunPython.noop),
        migrations.RunPython(drop_requests_for_statistics, migrations.RunPython.noop),
    ]
