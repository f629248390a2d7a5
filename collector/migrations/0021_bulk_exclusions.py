import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0020_typing_evidence"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="answer_count",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="decision",
            name="count_key",
            field=models.CharField(db_default="", help_text="Of the count that it confirmed.", max_length=32),
        ),
        migrations.AddField(
            model_name="decision",
            name="flag",
            field=models.CharField(db_default="", help_text="A flag's key, or “no-evidence”.", max_length=20),
        ),
        migrations.AddField(
            model_name="decision",
            name="people_count",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="decision",
            name="settled_through",
            field=models.IntegerField(
                help_text="While it is being carried out or undone: the id of the last participant done.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="participant",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decisions",
                to="collector.participant",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("text_hash__isnull", False), ("typing__isnull", True)),
                fields=["visit", "status"],
                name="assignment_without_typing",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("settled_through__isnull", False)),
                fields=["study", "settled_through"],
                name="decision_in_progress",
            ),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(fields=["kind", "assignment"], name="flag_of_kind"),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("count_key", ""), _negated=True),
                fields=("count_key",),
                name="one_decision_per_count",
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("flag", ""), ("participant__isnull", False)),
                    models.Q(
                        models.Q(("flag", ""), _negated=True),
                        ("assignment", None),
                        ("participant", None),
                        ("verdict", "excluded"),
                    ),
                    _connector="OR",
                ),
                name="about_a_person_or_a_flag",
            ),
        ),
        migrations.CreateModel(
            name="CoveredAnswer",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "decision",
                        "participant",
                        "assignment",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="collector.assignment",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="covered",
                        to="collector.decision",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="collector.participant"
                    ),
                ),
            ],
        ),
    ]
