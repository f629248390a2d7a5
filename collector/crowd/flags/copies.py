"""Finds the earlier text that an explanation nearly copies, and notes it in `Assignment.resembles`."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from rapidfuzz.distance import Indel

from collector.annotations.tallies import in_dataset
from collector.collecting.words import words
from collector.core.database import Affects, bulk_step
from collector.crowd.flags.detectors import COPY_SIMILARITY
from collector.models import Annotation, Assignment, Shingle

COPY_LEAST_BYTES = 30
SHINGLES = 6
TEXTS_PER_SHINGLE = 10
ANSWERS_PER_STEP = 100  # one answer at a time, the job takes about five times as long

Texts = dict[int, str]  # by annotation


def shingles(text: str) -> list[int]:
    """Return the lowest hashes of a text's word triples. Texts that differ in a word or two share some."""
    tokens = words(text)
    triples = {" ".join(tokens[start : start + 3]) for start in range(max(1, len(tokens) - 2))}
    return sorted(zlib.crc32(triple.encode()) - 2**31 for triple in triples)[:SHINGLES]


def store_shingles(assignment_ids: Sequence[int]) -> set[int]:
    """Store the shingles that these answers lack. Returns the answers that were locked, and must be tried again."""
    locked = set()
    for batch in batched(assignment_ids, ANSWERS_PER_STEP):
        lacking = _explanations(batch).exclude(Exists(Shingle.objects.filter(annotation=OuterRef("pk"))))
        rows = list(lacking.values_list("pk", "assignment", "utterance"))
        keys = {pk: shingles(utterance) for pk, _, utterance in rows}
        with bulk_step(Affects.NOTHING):
            # Its author may withdraw or replace a text meanwhile, and waiting for their lock could deadlock.
            free = Annotation.objects.filter(pk__in=keys).select_for_update(no_key=True, skip_locked=True)
            held = set(free.values_list("pk", flat=True))
            Shingle.objects.bulk_create(Shingle(key=key, annotation_id=pk) for pk in held for key in keys[pk])
        locked |= {assignment_id for pk, assignment_id, _ in rows if pk not in held}
    return locked


def find_copies(assignment_ids: Sequence[int]) -> None:
    """Compare each text with earlier collected ones that share a shingle, and with all on its two paintings."""
    for batch in batched(assignment_ids, ANSWERS_PER_STEP):
        rows = list(_explanations(batch).values_list("pk", "assignment", "painting", "anchor", "utterance"))
        sharing = _texts_sharing_a_shingle([pk for pk, *_ in rows])
        about = _texts_about({each for _, _, painting, anchor, _ in rows for each in (painting, anchor) if each})
        for pk, assignment_id, painting_id, anchor_id, utterance in rows:
            candidates = sharing[pk] | about[painting_id] | about[anchor_id]
            earlier = {other: text for other, text in candidates.items() if other < pk}
            if original := _most_alike(utterance, earlier):
                with bulk_step(Affects.NOTHING):
                    Assignment.objects.filter(pk=assignment_id, annotation=pk).update(resembles=original)


def _explanations(assignment_ids: Sequence[int]) -> QuerySet[Annotation]:
    return Annotation.objects.filter(assignment__in=assignment_ids).exclude(utterance="")


def _texts_sharing_a_shingle(annotation_ids: Sequence[int]) -> defaultdict[int, Texts]:
    """For each annotation, fetch the latest few earlier texts that have each of its shingles."""
    earlier = Shingle.objects.filter(key=OuterRef("key"), annotation__lt=OuterRef("annotation"))
    latest = earlier.order_by("-annotation").values("annotation")
    # A subquery for each place, because a join would read every text that has a common phrase.
    places = [Subquery(latest[place : place + 1]) for place in range(TEXTS_PER_SHINGLE)]
    rows = list(Shingle.objects.filter(annotation__in=annotation_ids).values_list("annotation", *places))
    found = Annotation.objects.filter(pk__in={other for _, *others in rows for other in others if other})
    texts = dict(found.values_list("pk", "utterance"))
    sharing: defaultdict[int, Texts] = defaultdict(dict)
    for pk, *others in rows:
        sharing[pk] |= {other: texts[other] for other in others if other in texts}
    return sharing


def _texts_about(painting_ids: set[int]) -> defaultdict[int | None, Texts]:
    about: defaultdict[int | None, Texts] = defaultdict(dict)
    for painting_id, pk, text in (
        in_dataset().filter(painting__in=painting_ids).values_list("painting", "pk", "utterance")
    ):
        about[painting_id][pk] = text
    return about


def _most_alike(utterance: str, others: Texts) -> int | None:
    """Return the annotation whose text is most like this one, if it is alike enough to suggest copying."""
    text, lowered = " ".join(words(utterance)), utterance.lower()
    if len(text.encode()) < COPY_LEAST_BYTES:
        return None
    scored = [
        (Indel.normalized_similarity(text, " ".join(words(other)), score_cutoff=COPY_SIMILARITY), pk)
        for pk, other in others.items()
        # This rough test spares most texts the splitting into words, which saves about 15% of the job.
        if Indel.normalized_similarity(lowered, other.lower(), score_cutoff=0.7)
    ]
    similarity, pk = max(scored, default=(0, None))
    return pk if similarity else None
