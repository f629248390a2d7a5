"""The job that compares first impressions with contrastive answers, study by study. Runs in the heavy lane."""

import logging
from typing import Any

import numpy as np
from django.utils import timezone

from collector.collecting.words import words
from collector.core.database import Affects, exclusive, snapshot, writing
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.languages.codes import base_language
from collector.models import Embedding, Report, Study
from collector.reporting import measures, stored
from collector.reporting.intervals import Clusters
from collector.reporting.pairs import Pairs, draw_pairs
from collector.reporting.specificity import embed_texts, neighbours_of, specificity
from collector.reporting.stored import Missing
from collector.similarity.stored import encoder_name

log = logging.getLogger("diptych.reporting")


def refresh_comparisons(*, study_id: int | None = None, progress: Progress = silent) -> None:
    """Bring one study's comparison up to date, or those of all that have answers."""
    opened = Study.objects.exclude(state=Study.State.DRAFT)
    for study in stored.studies_to_check() if study_id is None else opened.filter(pk=study_id):
        with exclusive("comparing"):
            _refresh(study, progress)


def _refresh(study: Study, progress: Progress) -> None:
    as_of = timezone.now()
    # The model works outside the snapshot. What changes meanwhile makes the result stale, as any later change does.
    with snapshot():
        data: dict[str, Any] = {"revision": stored.revision(), "basis": stored.basis(study)}
        earlier = stored.stored_report(study)
        if earlier and earlier.data["basis"] == data["basis"] and not stored.lacked_the_model(earlier):
            data["comparison"] = earlier.data["comparison"]
        samples = {} if "comparison" in data else draw_pairs(study)
    if "comparison" not in data:
        asked_for = set(map(base_language, study.languages))
        data["comparison"] = {
            "computed_on": as_of.date().isoformat(),
            "encoder": encoder_name(),
            "languages": [
                _compare(language, pairs, progress)
                for language, pairs in samples.items()
                if language in asked_for or _are_enough(pairs.clusters)  # a stray answer gets no section
            ],
        }
    with writing(Affects.NOTHING):
        Report(stored.report_name(study), data, as_of).save()


def _are_enough(clusters: Clusters) -> bool:
    paintings, *writers = clusters.counts
    return (
        len(clusters.paintings) >= stored.FEWEST_PAIRS
        and paintings >= stored.FEWEST_PAINTINGS
        and min(writers) >= stored.FEWEST_WRITERS
    )


def _compare(language: str, pairs: Pairs, progress: Progress) -> dict[str, Any]:
    clusters = pairs.clusters
    sample = {
        "language": language,
        "texts": pairs.held,
        "pairs": len(pairs.paintings),
        "paintings": clusters.counts[0],
        "writers": {
            "first_impressions": len(set(clusters.first_writers[clusters.first_writers > 0])),
            "contrastive": len(set(clusters.contrastive_writers[clusters.contrastive_writers > 0])),
        },
        "texts_of_unknown_writers": pairs.unknown_writers,
    }
    if not pairs.held["first_impressions"]:
        return sample | {"missing": Missing.NO_FIRST_IMPRESSIONS}
    if not pairs.held["contrastive"]:
        return sample | {"missing": Missing.NO_CONTRASTIVE}
    if not _are_enough(clusters):
        return sample | {"missing": Missing.TOO_FEW}
    first, contrastive = ([words(text) for text in side] for side in (pairs.first, pairs.contrastive))
    is_english = language.partition("-")[0] == "en"
    return sample | {
        "length": measures.compare_length(first, contrastive, clusters),
        "vocabulary": measures.compare_vocabulary(first, contrastive, clusters) or {"missing": Missing.TOO_FEW_WORDS},
        "specificity": _compare_specificity(pairs, progress) if is_english else {"missing": Missing.NOT_ENGLISH},
    }


def _compare_specificity(pairs: Pairs, progress: Progress) -> dict[str, Any]:
    if Embedding.objects.exclude(encoder=encoder_name()).exists():
        return {"missing": Missing.OTHER_ENCODER}
    neighbours = neighbours_of(pairs.paintings)
    usable = np.flatnonzero(np.isin(pairs.paintings, list(neighbours)))
    if not _are_enough(pairs.clusters[usable]):
        return {"missing": Missing.NO_NEIGHBOURS}
    try:
        vectors = embed_texts([side[place] for side in (pairs.first, pairs.contrastive) for place in usable], progress)
    except InputError as error:
        log.warning("Specificity was not measured: %s", error)  # not stored, since it can name local folders
        return {"missing": Missing.NO_MODEL}
    sides = vectors.reshape(2, len(usable), -1)
    # Neighbours tend to be typical pictures, which suit any text a little, so chance is measured and not assumed.
    shuffled = sides[:, np.random.default_rng(0).permutation(len(usable))]
    scores = specificity(np.concatenate([sides, shuffled]), pairs.paintings[usable], neighbours)
    scored = ~np.isnan(scores[0])
    if not _are_enough(clusters := pairs.clusters[usable[scored]]):
        return {"missing": Missing.NO_NEIGHBOURS}
    first, contrastive, *by_chance = scores[:, scored]
    sample = {"pairs": len(first), "shuffled": round(float(np.mean(by_chance)), 4)}
    return sample | measures.compare_means(first, contrastive, clusters, most=1)
