from typing import Any

from django.db import migrations

POLES = {
    "amusement": 1,
    "awe": 1,
    "contentment": 1,
    "excitement": 1,
    "anger": -1,
    "disgust": -1,
    "fear": -1,
    "sadness": -1,
    "something else": 0,
}
TEXT_COLUMNS = {
    "instructions": "instructions",
    "consent": "consent_text",
    "content_notice": "content_notice",
    "debrief": "debrief",
}
COUNT_VOTES = """INSERT INTO collector_tally (painting_id, language, emotion, contrastive, count)
    SELECT painting_id, language, emotion, contrastive, COUNT(*) FROM collector_annotation
    WHERE NOT dropped AND (source_id IS NULL OR source_id IN (SELECT id FROM collector_source WHERE state = 'published'))
    GROUP BY 1, 2, 3, 4"""


def add_artemis_labels(apps: Any, schema_editor: Any) -> None:
    labels = apps.get_model("collector", "Label").objects
    labels.all().delete()  # a restore may have taken this migration back
    for number, (key, pole) in enumerate(POLES.items()):
        labels.create(number=number, position=number, key=key, pole=pole, other_keys=[] if pole else ["other"])


def describe_studies(apps: Any, schema_editor: Any) -> None:
    """A study's own texts were shown in every language, and it went by the votes of all."""
    for study in apps.get_model("collector", "Study").objects.all():
        own = {name: getattr(study, column).replace("\r\n", "\n").strip() for name, column in TEXT_COLUMNS.items()}
        own["questions"] = [line.strip() for line in study.questions.splitlines() if line.strip()]
        own = {name: text for name, text in own.items() if text}
        study.texts = dict.fromkeys(study.languages, own) if own else {}
        study.votes_from = ["all"]
        study.shows_neighbours = study.kind == "contrastive" and study.state != "draft"
        study.kind = "blind-check" if study.checks_study_id else study.kind
        study.save()


def put_questions_with_each_language(apps: Any, schema_editor: Any) -> None:
    for version in apps.get_model("collector", "TextVersion").objects.all():
        questions = version.texts.pop("questions")
        for texts in version.texts.values():
            texts |= {"consent": texts.pop("consent_text"), "examples": "", "questions": questions}
        version.save()


def update_reports(apps: Any, schema_editor: Any) -> None:
    reports = apps.get_model("collector", "Report").objects
    reports.filter(name__in=["dataset", "revisions"]).delete()  # the statistics job makes them again
    for report in reports.filter(name="analysis:disagreement"):
        report.data["redo_on_erasure"] = {name: report.data[name] for name in ("labels", "seed")}
        report.save()


class Migration(migrations.Migration):
    dependencies = [("collector", "0014_labels_languages_and_scales")]

    operations = [
        migrations.RunPython(add_artemis_labels, migrations.RunPython.noop),
        migrations.RunPython(describe_studies, migrations.RunPython.noop),
        migrations.RunPython(put_questions_with_each_language, migrations.RunPython.noop),
        migrations.RunPython(update_reports, migrations.RunPython.noop),
        migrations.RunSQL(COUNT_VOTES, migrations.RunSQL.noop),
    ]
