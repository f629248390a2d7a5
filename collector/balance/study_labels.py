"""How often one study's participants chose each label."""

import numpy as np
from django.db.models import Count

from collector.annotations.tallies import in_dataset
from collector.balance.figures import Figures, distribution
from collector.labels.setup import current_labels
from collector.models import Study


def label_figures(study: Study) -> Figures:
    """Count the study's annotations that are in the dataset now: all together, and in each language."""
    rows = list(in_dataset().filter(assignment__study=study).values_list("language", "emotion").annotate(Count("pk")))
    labels, languages = current_labels(), sorted({language for language, _, _ in rows})
    counts = np.zeros((len(languages), len(labels)), int)
    for language, emotion, count in rows:
        counts[languages.index(language), emotion] = count
    by_language = {language: distribution(counts[[row]], labels) for row, language in enumerate(languages)}
    return distribution(counts, labels) | {"languages": by_language}
