"""How plainly CLIP sees each thing in each painting."""

from collections.abc import Sequence

import numpy as np

from collector.progress import Progress, silent
from collector.research.extraction import load_features
from collector.research.reporting_bias import model
from collector.research.things import things
from collector.similarity.embedding import configured_encoder

PROMPTS = ("a painting of {}", "a picture of a {}", "there is a {} in the scene", "a photo of a {}")


def evidence_for(painting_ids: Sequence[int], wanted: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """Paintings by things."""
    names = things()
    prompted = configured_encoder(for_patches=True).texts([each.format(name) for name in names for each in PROMPTS])
    texts = prompted.reshape(len(names), len(PROMPTS), -1).mean(1)
    texts /= np.linalg.norm(texts, axis=1, keepdims=True)
    # Against the mean of all things, so that one thing's evidence does not depend on which others are asked for.
    texts = (texts - texts.mean(0))[[names.index(name) for name in wanted]]
    whole, patches = load_features(painting_ids, lambda cells: model.patch_evidence(cells, texts), progress)
    return model.evidence_from(patches, whole, texts)
