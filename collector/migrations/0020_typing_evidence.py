from typing import Any

from django.db import migrations, models

from collector.crowd.flags.assistant_phrases import evidence_of_assistant


def keep_studies_as_they_were(apps: Any, schema_editor: Any) -> None:
    studies = apps.get_model("collector", "Study").objects
    studies.update(typing_evidence=False)
    studies.exclude(state="draft").update(asks_own_words=False)


def flag_assistant_texts(apps: Any, schema_editor: Any) -> None:
    """Exports now carry flags. This is much quicker than screening every stored answer again."""
    answers, flags = apps.get_model("collector", "Assignment").objects, apps.get_model("collector", "Flag").objects
    collected = apps.get_model("collector", "Annotation").objects.filter(assignment__isnull=False)
    for pk, text in collected.values_list("assignment", "utterance").iterator():
        if evidence := evidence_of_assistant(text):
            flags.create(assignment_id=pk, kind="assistant-text", evidence=evidence)
            answers.filter(pk=pk).update(suspicion=models.F("suspicion") + 1)


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0019_indexes_as_queries_spell_them"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="typing",
            field=models.JSONField(
                help_text="The page's numbers on how the text was entered, if it sent any.", null=True
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="asks_own_words",
            field=models.BooleanField(
                default=True, editable=False, help_text="False if it opened before the built-in texts asked for that."
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="typing_evidence",
            field=models.BooleanField(
                default=True,
                help_text="A few numbers on how each explanation was entered. A fixed paragraph on the consent page says so.",
                verbose_name="collect typing evidence",
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="agreed_to_typing_evidence",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="flag",
            name="kind",
            field=models.CharField(
                choices=[
                    ("copy", "Near-copy"),
                    ("template", "Template"),
                    ("speed", "Implausibly fast"),
                    ("position", "Same grid position"),
                    ("no-image", "Often “No Image Available”"),
                    ("pasted", "Mostly pasted"),
                    ("gibberish", "May be keyboard mashing"),
                    ("unrelated", "Text unrelated to the painting"),
                    ("attention", "Failed attention check"),
                    ("not-typed", "Not typed"),
                    ("automated", "Signs of automation"),
                    ("left-page", "Left the page before writing"),
                    ("assistant-text", "A chatbot's phrase"),
                ],
                max_length=20,
            ),
        ),
        migrations.RunPython(keep_studies_as_they_were, migrations.RunPython.noop),
        migrations.RunPython(flag_assistant_texts, migrations.RunPython.noop),
    ]
