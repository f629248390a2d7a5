import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0010_language_codes_and_release_sources"),
    ]

    operations = [
        migrations.AddField(
            model_name="evaluation",
            name="baselines",
            field=models.JSONField(help_text="Empty in evaluations that were made without them.", null=True),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="fixed_sentences",
            field=models.JSONField(help_text="Of the baseline. They may be training texts.", null=True),
        ),
        migrations.AddField(
            model_name="lesson",
            name="speaker",
            field=models.ForeignKey(
                help_text="That made the predictions.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="lessons",
                to="collector.speaker",
            ),
        ),
        migrations.AddField(
            model_name="speaker",
            name="features",
            field=models.CharField(
                choices=[("patches", "A grid of patches"), ("objects", "Detected objects")],
                db_default="patches",
                default="patches",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="speaker",
            name="usage",
            field=models.JSONField(blank=True, default=dict, help_text="Which words may end a caption, or come twice."),
        ),
        migrations.AlterField(
            model_name="evaluation",
            name="samples",
            field=models.JSONField(help_text="Painting id, emotion and caption."),
        ),
    ]
