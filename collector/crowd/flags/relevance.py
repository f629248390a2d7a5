"""Scores how well each explanation fits its painting, by CLIP. Runs in the heavy lane."""

from itertools import batched

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from collector.core import jobs
from collector.core.database import Affects, bulk_step
from collector.core.progress import Progress, silent
from collector.models import Annotation, Assignment, Embedding
from collector.similarity.stored import encoder_name, load_vectors

REFERENCE_PAINTINGS = 500
PER_RUN = 2048
# Some pictures suit any text a little. What these have in common is taken out of every explanation.
ABOUT_NOTHING = (
    "I am not sure what to say about this.",
    "That is how it seems to me, anyway.",
    "It makes me feel something.",
    "Thank you, that was very interesting!",
    "Why would anybody think so?",
    "This one is really quite good.",
    "You never know what will happen next.",
    "I did not like it at all.",
)


def unscored() -> QuerySet[Assignment]:
    """Answers whose explanation awaits a score. Only English gets one, since CLIP reads nothing else."""
    return Assignment.objects.filter(
        Q(language="en") | Q(language__startswith="en-"),
        # With a join, SQLite would start from the embeddings and read every answer.
        Exists(Embedding.objects.filter(painting=OuterRef("choice"), encoder=encoder_name())),
        # The index can serve this range, in any collation, but not the prefix above.
        language__gte="en",
        language__lt="eo",
        status=Assignment.Status.ANSWERED,
        relevance=None,
        text_hash__isnull=False,
    )


def score_relevance(*, progress: Progress = silent) -> int:
    from collector.similarity.embedding import configured_encoder

    ids = list(unscored().order_by("language", "pk").values_list("pk", flat=True)[:PER_RUN])
    explained = Annotation.objects.filter(assignment__in=ids).exclude(utterance="")
    rows = list(explained.values_list("assignment", "pk", "painting", "utterance"))
    if not rows:
        return 0
    embedded = list(Embedding.objects.filter(encoder=encoder_name()).order_by("pk").values_list("pk", flat=True))
    _, reference = load_vectors(embedded[:: max(1, len(embedded) // REFERENCE_PAINTINGS)])
    encoder = configured_encoder()
    generic = encoder.texts(ABOUT_NOTHING).mean(0)
    generic /= np.linalg.norm(generic)
    for number, batch in enumerate(batched(rows, 64)):
        progress("Comparing texts with paintings", 64 * number, len(rows))
        texts = encoder.texts([utterance for *_, utterance in batch])
        texts -= np.outer(texts @ generic, generic)
        painting_ids, vectors = load_vectors(painting for *_, painting, _ in batch)
        chosen = vectors[np.searchsorted(painting_ids, [painting for *_, painting, _ in batch])]
        # Raw cosines vary with phrasing, so the chosen painting is ranked against others for the same text.
        beaten = (texts @ reference.T <= (texts * chosen).sum(1, keepdims=True) + 1e-6).mean(1)
        with bulk_step(Affects.NOTHING):
            for (pk, annotation_id, *_), relevance in sorted(zip(batch, beaten.tolist(), strict=True)):
                # Its author may have withdrawn or replaced the text meanwhile.
                Assignment.objects.filter(pk=pk, annotation=annotation_id).update(relevance=relevance, screened=False)
    jobs.request(jobs.Kind.SCREEN)
    return len(rows)
