from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["participant", "study"], name="visit_person_in_study"),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["study", "consented_at"], name="visit_recent"),
        ),
    ]
