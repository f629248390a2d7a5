from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("collector", "0012_lessons_keep_their_speaker")]

    operations = [
        migrations.RemoveIndex("assignment", "assignment_wording"),
        migrations.RemoveConstraint("wording", "one_row_per_wording"),
        migrations.RenameModel("Wording", "TextVersion"),
        migrations.RenameField("visit", "wording", "text_version"),
        migrations.RenameField("assignment", "wording", "text_hash"),
        migrations.DeleteModel("Tally"),  # derived, and counted again in its new shape
    ]
