"""What a speaker sees of a painting."""

import numpy as np
import torch

from collector.core.progress import Progress, silent
from collector.models import Speaker
from collector.research.extraction import load_features, load_objects
from collector.research.features import coarse


def picture_features(
    painting_ids: list[int], progress: Progress = silent, kind: str = Speaker.Features.PATCHES
) -> torch.Tensor:
    """Return each painting's embedding, followed by its 4×4 cells or its 16 clearest objects."""
    if kind == Speaker.Features.OBJECTS:
        whole, parts = load_objects(painting_ids, progress)
    else:
        whole, parts = load_features(painting_ids, coarse, progress)
    # The detector's vectors and CLIP's may differ in length.
    features = np.zeros((len(whole), 1 + parts.shape[1], max(whole.shape[1], parts.shape[2])), np.float16)
    features[:, 0, : whole.shape[1]], features[:, 1:, : parts.shape[2]] = whole, parts
    return torch.from_numpy(features)
