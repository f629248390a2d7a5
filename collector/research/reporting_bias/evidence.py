"""How plainly CLIP sees each thing in each painting."""

import hashlib
from collections.abc import Sequence

import numpy as np

from collector.core.progress import Progress, silent
from collector.research import features
from collector.research.extraction import load_features
from collector.research.reporting_bias import model
from collector.research.things import things
from collector.similarity.embedding import configured_encoder
from collector.similarity.stored import encoder_name

PROMPTS = ("a painting of {}", "a picture of a {}", "there is a {} in the scene", "a photo of a {}")


def _embedded_things() -> np.ndarray:
    """Return each thing's text embedding. They are stored, since they take longer than the rest of the analysis."""
    prompts = [each.format(name) for name in things() for each in PROMPTS]
    digest = hashlib.sha256("\n".join(prompts).encode()).hexdigest()
    if (texts := features.cached(encoder_name(), digest)) is None:
        texts = configured_encoder(for_patches=True).texts(prompts).reshape(len(things()), len(PROMPTS), -1).mean(1)
        features.store(encoder_name(), digest, texts)
    return texts / np.linalg.norm(texts, axis=1, keepdims=True)


def evidence_for(painting_ids: Sequence[int], wanted: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """Return how plainly CLIP sees each thing, with a row for each painting."""
    names, texts = things(), _embedded_things()
    # Against the mean of all things, so that one thing's evidence does not depend on which others are asked for.
    texts = (texts - texts.mean(0))[[names.index(name) for name in wanted]]
    whole, patches = load_features(painting_ids, lambda cells: model.patch_evidence(cells, texts), progress)
    return model.evidence_from(patches, whole, texts)
