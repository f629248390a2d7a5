import django.db.models.deletion
from django.db import migrations, models

import collector.models.installation


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0003_awaits_tags"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedText",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(help_text="A keyed hash of the emotion and the text.", max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="UpsettingPainting",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.RemoveIndex(
            model_name="assignment",
            name="assignment_upsetting",
        ),
        migrations.AlterField(
            model_name="assignment",
            name="dropped",
            field=models.BooleanField(
                db_default=False, help_text="Out of the dataset: excluded, returned or repeated."
            ),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="seconds",
            field=models.FloatField(help_text="Unknown if the clock was set back meanwhile.", null=True),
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
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="installation",
            name="key",
            field=models.CharField(
                default=collector.models.installation.new_key,
                help_text="Keys the hashes of ids and erased texts.",
                max_length=64,
            ),
        ),
        migrations.AddField(
            model_name="erasedtext",
            name="painting",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="upsettingpainting",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="upsettingpainting",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="collector.participant",
            ),
        ),
        migrations.AddField(
            model_name="upsettingpainting",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                help_text="Where they said so.",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="collector.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasedtext",
            constraint=models.UniqueConstraint(fields=("painting", "digest"), name="one_row_per_erased_text"),
        ),
        migrations.AddConstraint(
            model_name="upsettingpainting",
            constraint=models.UniqueConstraint(fields=("participant", "painting", "study"), name="upsetting_once"),
        ),
    ]
