import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0013_plainer_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Detail",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("column", models.CharField(max_length=100)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "number",
                    models.SmallIntegerField(
                        help_text="From 0, with no gaps. Annotations store it.", primary_key=True, serialize=False
                    ),
                ),
                ("key", models.CharField(help_text="How files and forms write it.", max_length=40, unique=True)),
                ("pole", models.SmallIntegerField(choices=[(1, "positive"), (-1, "negative"), (0, "neither")])),
                ("position", models.SmallIntegerField(help_text="In lists and charts.")),
                ("names", models.JSONField(default=dict, help_text="By language.")),
                ("definitions", models.JSONField(default=dict, help_text="By language.")),
                (
                    "other_keys",
                    models.JSONField(default=list, help_text="Former keys and other spellings, which imports accept."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "painting",
                        "language",
                        "emotion",
                        "contrastive",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("language", models.CharField(max_length=35)),
                ("emotion", models.SmallIntegerField()),
                ("contrastive", models.BooleanField()),
                ("count", models.IntegerField()),
                (
                    "painting",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to="collector.painting",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                ("language", models.CharField(max_length=35, primary_key=True, serialize=False)),
                ("strings", models.JSONField(help_text="By their English text.")),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="annotation",
            name="known_emotion",
        ),
        migrations.RemoveIndex(
            model_name="assignment",
            name="assignment_unscored",
        ),
        migrations.AddField(
            model_name="assignment",
            name="ratings",
            field=models.JSONField(help_text="On the study's scales, by their keys.", null=True),
        ),
        migrations.AddField(
            model_name="installation",
            name="setup_stamp",
            field=models.CharField(
                db_default="", help_text="Changes with the subject, the labels and the translations.", max_length=16
            ),
        ),
        migrations.AddField(
            model_name="installation",
            name="subject",
            field=models.CharField(
                choices=[("painting", "Painting"), ("image", "Image")], db_default="painting", max_length=10
            ),
        ),
        migrations.AddField(
            model_name="source",
            name="mapped_labels",
            field=models.JSONField(default=dict, help_text="The file's own labels, each with the number it got."),
        ),
        migrations.AddField(
            model_name="study",
            name="hide_votes",
            field=models.BooleanField(default=False, verbose_name="hide the anchor's votes from participants"),
        ),
        migrations.AddField(
            model_name="study",
            name="optional_explanation",
            field=models.BooleanField(default=False, verbose_name="the explanation is optional"),
        ),
        migrations.AddField(
            model_name="study",
            name="scales",
            field=models.JSONField(blank=True, default=list, help_text="Ratings that are asked for with each answer."),
        ),
        migrations.AddField(
            model_name="study",
            name="shows_neighbours",
            field=models.BooleanField(default=False, editable=False, help_text="Set by its kind when it opens."),
        ),
        migrations.AddField(
            model_name="study",
            name="subject",
            field=models.CharField(default="painting", editable=False, help_text="That it opened with.", max_length=10),
        ),
        migrations.AddField(
            model_name="study",
            name="texts",
            field=models.JSONField(
                blank=True, default=dict, help_text="The researcher's own, by language and then by name."
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="vote_languages",
            field=models.JSONField(
                blank=True, default=list, editable=False, help_text="Whose votes it opened with. Empty for all."
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="votes_from",
            field=models.JSONField(blank=True, default=list, help_text="Languages, or “all”. Empty for its own."),
        ),
        migrations.AddField(
            model_name="study",
            name="where",
            field=models.JSONField(
                blank=True, default=dict, help_text="Metadata columns, each with the values wanted."
            ),
        ),
        migrations.AlterField(
            model_name="anchor",
            name="votes",
            field=models.TextField(help_text="A count for each label that there was then, separated by commas."),
        ),
        migrations.AlterField(
            model_name="annotation",
            name="emotion",
            field=models.SmallIntegerField(help_text="The number of a label."),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="language",
            field=models.CharField(db_default="", help_text="Of the text, or else of the page.", max_length=35),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="status",
            field=models.CharField(
                choices=[
                    ("leased", "Leased"),
                    ("expired", "Expired"),
                    ("answered", "Answered"),
                    ("no-image", "No Image Available"),
                    ("not-felt", "Felt none of those offered"),
                    ("upsetting", "Skipped: upsetting"),
                    ("not-loaded", "Skipped: did not load"),
                    ("unavailable", "Nothing left to show"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="source",
            name="counts",
            field=models.JSONField(
                default=list, help_text="First impressions by label, then contrastive rows by label."
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="kind",
            field=models.CharField(default="contrastive", max_length=40),
        ),
        migrations.AlterField(
            model_name="textversion",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="text_versions", to="collector.study"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["participant", "text_hash"], name="assignment_text_hash"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("relevance", None), ("status", "answered"), ("text_hash__isnull", False)),
                fields=["language", "id"],
                name="assignment_unscored",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.CheckConstraint(condition=models.Q(("emotion__range", (0, 63))), name="known_emotion"),
        ),
        migrations.AddConstraint(
            model_name="textversion",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="one_row_per_text_version"),
        ),
        migrations.AddField(
            model_name="detail",
            name="painting",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="details",
                to="collector.painting",
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.CheckConstraint(condition=models.Q(("number__range", (0, 63))), name="label_in_range"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.CheckConstraint(condition=models.Q(("pole__range", (-1, 1))), name="known_pole"),
        ),
        migrations.AddConstraint(
            model_name="detail",
            constraint=models.UniqueConstraint(fields=("painting", "column"), name="one_detail_per_column"),
        ),
    ]
