from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("collector", "0015_fill_labels_texts_and_tallies")]

    operations = [
        migrations.RemoveField("study", name)
        for name in ("instructions", "consent_text", "content_notice", "debrief", "questions")
    ]
