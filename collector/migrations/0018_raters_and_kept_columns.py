from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0017_token_scopes_and_expiry"),
    ]

    operations = [
        migrations.AddField(
            model_name="annotation",
            name="kept",
            field=models.TextField(help_text="JSON: its cells in the source's kept columns.", null=True),
        ),
        migrations.AddField(
            model_name="annotation",
            name="rater",
            field=models.CharField(help_text="The pseudonym of who answered.", max_length=16, null=True),
        ),
        migrations.AddField(
            model_name="source",
            name="headings",
            field=models.JSONField(default=dict, help_text="The file's own heading for each column that was read."),
        ),
        migrations.AddField(
            model_name="source",
            name="kept_columns",
            field=models.JSONField(default=list, help_text="The headings of the other columns that the user picked."),
        ),
    ]
