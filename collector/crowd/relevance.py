"""Scores how well each explanation fits its painting, by CLIP. Runs in the heavy lane."""

import numpy as np
from django.db.models import QuerySet

from collector.core import jobs
from collector.core.database import Affects, batched, bulk_step
from collector.core.progress import Progress, silent
from collector.models import Annotation, Assignment, Embedding
from collector.similarity.stored import encoder_name, load_vectors

REFERENCE_PAINTINGS = 500
PER_RUN = 2048
# Some pictures suit any text a little. What these have in common is taken out of every explanation.
ABOUT_NOTHING = (
    "I am not sure what to say about this.", "That is how it seems to me, anyway.", "It makes me feel something.",
    "Thank you, that was very interesting!", "Why would anybody think so?", "This one is really quite good.",
    "You never know what will happen next.", "I did not like it at all.",
)  # fmt: skip


def unscored() -> QuerySet[Assignment]:
    """CLIP's text model reads English, so other languages are never flagged as unrelated."""
    return Assignment.objects.filter(
        status=Assignment.Status.ANSWERED,
        relevance=None,
        language="en",
        choice__embedding__encoder=encoder_name(),
    )


def score_relevance(*, progress: Progress = silent) -> int:
    from collector.similarity.embedding import configured_encoder

    ids = list(unscored().order_by("pk").values_list("pk", flat=True)[:PER_RUN])
    rows = list(Annotation.objects.filter(assignment__in=ids).values_list("assignment", "painting", "utterance"))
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
        painting_ids, vectors = load_vectors(painting for _, painting, _ in batch)
        chosen = vectors[np.searchsorted(painting_ids, [painting for _, painting, _ in batch])]
        # Raw cosines vary with wording, so the chosen painting is ranked against others for the same text.
        beaten = (texts @ reference.T <= (texts * chosen).sum(1, keepdims=True) + 1e-6).mean(1)
        with bulk_step(Affects.NOTHING):
            for (pk, *_), relevance in sorted(zip(batch, beaten.tolist(), strict=True)):
                Assignment.objects.filter(pk=pk, status=Assignment.Status.ANSWERED).update(
                    relevance=relevance, screened=False
                )
    jobs.request(jobs.Kind.SCREEN)
    return len(rows)
