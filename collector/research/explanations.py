"""The answers that the text analyses can read."""

from django.db.models import Q, QuerySet

from collector.annotations.tallies import in_dataset
from collector.models import Annotation


def english_explanations() -> QuerySet[Annotation]:
    """The dataset's rows that have a text in English, of any region."""
    return in_dataset().filter(Q(language="en") | Q(language__startswith="en-")).exclude(utterance="")
