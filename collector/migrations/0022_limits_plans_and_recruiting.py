from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


def keep_studies_as_they_were(apps: Any, schema_editor: Any) -> None:
    """They have no limit per painting. One that people came to may have taken its recruiter's id from a link."""
    came = (
        apps.get_model("collector", "Visit").objects.filter(study=models.OuterRef("pk")).exclude(recruiter_study_id="")
    )
    apps.get_model("collector", "Study").objects.update(most_per_painting=0, ids_are_doubtful=models.Exists(came))


def forget_forecasts(apps: Any, schema_editor: Any) -> None:
    """They are derived, and are now made for one study at a time, with a range."""
    apps.get_model("collector", "Report").objects.filter(name__startswith="forecast:").delete()
    apps.get_model("collector", "Job").objects.filter(kind="forecast").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0021_bulk_exclusions"),
    ]

    operations = [
        migrations.CreateModel(
            name="RecruiterDraft",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="collector.study",
                    ),
                ),
                (
                    "remote_id",
                    models.CharField(
                        blank=True, help_text="Empty until the recruiter has confirmed it.", max_length=100
                    ),
                ),
                ("sent_at", models.DateTimeField()),
                ("offer", models.JSONField(help_text="What was sent.")),
                (
                    "total",
                    models.DecimalField(
                        decimal_places=2, help_text="The recruiter's own, with fee and tax.", max_digits=14
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recruiting",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="collector.study",
                    ),
                ),
                (
                    "handled",
                    models.CharField(blank=True, help_text="A hash of the state and ids last acted on.", max_length=16),
                ),
                ("states", models.JSONField(default=dict, help_text="At the recruiter, by study id.")),
                ("terms", models.JSONField(default=dict, help_text="The reward and the codes there, by study id.")),
                ("error", models.TextField(blank=True)),
                ("next_check", models.DateTimeField(help_text="Empty once it is followed no more.", null=True)),
            ],
        ),
        migrations.AddField(
            model_name="study",
            name="fee_percent",
            field=models.FloatField(
                blank=True,
                help_text="On top of the pay, with any tax. For the plan. Leave it empty for the recruiter's usual fee.",
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(200)],
                verbose_name="recruiter's fee, in percent",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="most_per_painting",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Of one sign, in this study. The next nearest then takes its place. Leave it empty for 5, or for no limit with the paper's order or candidates. 0 is no limit.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000),
                ],
                verbose_name="most answers on one picture",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="project_id",
            field=models.SlugField(
                blank=True,
                db_index=False,
                help_text="Where Diptych creates its draft. Leave it empty for your first project.",
                verbose_name="Prolific project id",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="seconds_per_task",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="For the plan, until there are real times. Leave it empty for Diptych's guess.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(3600),
                ],
                verbose_name="seconds that a task takes",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="sign",
            field=models.SmallIntegerField(help_text="The anchor's.", null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="ids_are_doubtful",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="The ids may have been taken from a link, as version 0.2.0 did.",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("dropped", False), ("status", "answered")),
                fields=["choice", "study", "sign"],
                name="assignment_piles",
            ),
        ),
        migrations.RunPython(keep_studies_as_they_were, migrations.RunPython.noop),
        migrations.RunPython(forget_forecasts, migrations.RunPython.noop),
    ]
