from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collector", "0007_move_bonuses_and_study_ids"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="visit",
            name="amounts_not_negative",
        ),
        migrations.RemoveField(
            model_name="study",
            name="recruiter_study_id",
        ),
        migrations.RemoveField(
            model_name="visit",
            name="bonus",
        ),
        migrations.RemoveField(
            model_name="visit",
            name="bonus_batch",
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(condition=models.Q(("pay__gte", 0)), name="visit_pay_not_negative"),
        ),
    ]
