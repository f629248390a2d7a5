from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0002_visit_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="painting",
            name="awaits_tags",
            field=models.BooleanField(db_default=False, help_text="Its picture is new to the lessons that have tags."),
        ),
    ]
