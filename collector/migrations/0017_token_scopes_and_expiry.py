from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0016_drop_moved_texts"),
    ]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="expires_at",
            field=models.DateTimeField(help_text="Empty for a token that was made before tokens expired.", null=True),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="scope",
            field=models.CharField(
                choices=[("releases", "Releases"), ("read", "Read"), ("write", "Write")],
                default="releases",
                max_length=10,
            ),
        ),
    ]
