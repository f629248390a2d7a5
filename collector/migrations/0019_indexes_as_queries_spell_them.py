from django.db import migrations, models
from django.db.models import Q

# SQLite uses a partial index only for a query that spells its condition alike.
# Django 5.2 wrote `NOT hidden` in both, and Django 6.1 writes `hidden = 0`.
INDEXES = [
    ("anchor", "anchor_queue", ["study", "turn"], Q(free_places__gt=0, hidden=False)),
    ("assignment", "assignment_unscreened", ["id"], Q(screened=False, ended_at__isnull=False)),
    (
        "assignment",
        "assignment_review_queue",
        ["study", "-suspicion", "id", "status"],
        Q(review="unreviewed", dropped=False, ended_at__isnull=False),
    ),
]


class Migration(migrations.Migration):
    dependencies = [("collector", "0018_raters_and_kept_columns")]

    operations = [
        operation
        for model, name, fields, condition in INDEXES
        for operation in (
            migrations.RemoveIndex(model, name),
            migrations.AddIndex(model, models.Index(fields=fields, name=name, condition=condition)),
        )
    ]
