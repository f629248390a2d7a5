import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0005_upsetting_skips_and_negative_times"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bonus",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("amount", models.DecimalField(decimal_places=2, max_digits=8)),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "digest",
                    models.CharField(
                        help_text="A keyed hash of all that was sent.", max_length=64, primary_key=True, serialize=False
                    ),
                ),
                ("location", models.TextField(help_text="Where its sender went next.")),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("name", models.CharField(max_length=10, primary_key=True, serialize=False)),
                ("stamp", models.CharField(max_length=16)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="assignment",
            name="assignment_review_queue",
        ),
        migrations.AddField(
            model_name="bonusbatch",
            name="recruiter_study_id",
            field=models.CharField(blank=True, help_text="Whose bonus form takes it.", max_length=100),
        ),
        migrations.AddField(
            model_name="study",
            name="recruiter_study_ids",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="visit",
            name="approval_sent_at",
            field=models.DateTimeField(help_text="Set while Prolific's reply is awaited.", null=True),
        ),
        migrations.AddField(
            model_name="visit",
            name="cut_short",
            field=models.BooleanField(default=False, help_text="It was under way when the study closed."),
        ),
        migrations.AddField(
            model_name="visit",
            name="marked_owed",
            field=models.BooleanField(default=False, help_text="By staff, whatever else is true of it."),
        ),
        migrations.AddField(
            model_name="visit",
            name="owed_at",
            field=models.DateTimeField(help_text="When it last became owed, if that is known.", null=True),
        ),
        migrations.AddField(
            model_name="visit",
            name="recruiter_parent_id",
            field=models.CharField(blank=True, help_text="If that study is a child.", max_length=100),
        ),
        migrations.AddField(
            model_name="visit",
            name="recruiter_study_id",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="visit",
            name="trial",
            field=models.CharField(
                blank=True, choices=[("", "No"), ("held", "Held"), ("kept", "Kept")], default="", max_length=4
            ),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="dropped",
            field=models.BooleanField(
                db_default=False, help_text="Out of the dataset: excluded, returned, a trial, or repeated."
            ),
        ),
        migrations.AlterField(
            model_name="visit",
            name="sidelined",
            field=models.BooleanField(
                default=False, help_text="Excluded, returned or a trial, so new answers are dropped."
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("dropped", False), ("ended_at__isnull", False), ("review", "unreviewed")),
                fields=["study", "-suspicion", "id", "status"],
                name="assignment_review_queue",
            ),
        ),
        migrations.AddField(
            model_name="bonus",
            name="batch",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="bonuses",
                to="collector.bonusbatch",
            ),
        ),
        migrations.AddField(
            model_name="bonus",
            name="visit",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="bonuses", to="collector.visit"
            ),
        ),
        migrations.AddConstraint(
            model_name="bonus",
            constraint=models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="bonus_above_zero"),
        ),
    ]
