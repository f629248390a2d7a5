import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0008_drop_moved_columns"),
    ]

    operations = [
        migrations.AddField(
            model_name="annotation",
            name="anchor_join",
            field=models.IntegerField(help_text="The join by which it came to its anchor.", null=True),
        ),
        migrations.AddField(
            model_name="annotation",
            name="painting_join",
            field=models.IntegerField(help_text="The join by which it came to its painting.", null=True),
        ),
        migrations.AddField(
            model_name="release",
            name="sources",
            field=models.ManyToManyField(
                help_text="Whose rows or pictures it holds.", related_name="releases", to="collector.source"
            ),
        ),
        migrations.AddField(
            model_name="source",
            name="shareable",
            field=models.BooleanField(db_default=False, help_text="An admin has said that it may be passed on."),
        ),
        migrations.AlterField(
            model_name="source",
            name="rows",
            field=models.PositiveIntegerField(default=0, help_text="Those in the dataset, without repeats."),
        ),
        migrations.CreateModel(
            name="FormerName",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                (
                    "painting",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.painting"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Join",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("art_style", models.TextField()),
                ("name", models.TextField()),
                ("split", models.CharField(help_text="Of the name, in the last release that held it.", max_length=7)),
                ("hidden", models.BooleanField()),
                ("before", models.JSONField(help_text="What it changed of the painting.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "painting",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="joins", to="collector.painting"
                    ),
                ),
            ],
        ),
    ]
