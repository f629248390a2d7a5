"""Finds objects with OWL-ViT (Minderer et al. 2022), an open-vocabulary detector."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from PIL import Image
from torch.nn import functional
from torchvision.ops import box_convert, nms

from collector.core.errors import InputError
from collector.core.model_loading import why_not_loaded
from collector.research.extras import require_extra
from collector.research.things import things

MODEL = "google/owlvit-base-patch32"
OBJECTS = 16  # as many as the grid has cells
MOST_OVERLAP = 0.5


class Detector:
    @torch.inference_mode()
    def __init__(self, device: str) -> None:
        require_extra("transformers", "Detecting objects")
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.model = transformers.OwlViTForObjectDetection.from_pretrained(MODEL).to(device).eval()
            self.processor = transformers.OwlViTProcessor.from_pretrained(MODEL)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the detector {MODEL}: {why_not_loaded(error)}") from None
        self.device, self.side = device, self.model.config.vision_config.image_size
        tokens = self.processor.tokenizer(
            [f"a photo of a {name}" for name in things()], padding=True, return_tensors="pt"
        )
        self.queries = self.model.owlvit.get_text_features(**tokens.to(device)).pooler_output

    @torch.inference_mode()
    def objects(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Return a vector for each of each picture's clearest objects, the clearest first."""
        pixels = self.processor.image_processor(list(images), return_tensors="pt")["pixel_values"]
        grid, _ = self.model.image_embedder(pixel_values=pixels.to(self.device))
        regions = grid.flatten(1, 2)
        scores, vectors = self.model.class_predictor(regions, self.queries.expand(len(images), -1, -1))
        boxes = box_convert(self.model.box_predictor(regions, grid), "cxcywh", "xyxy")
        found = []
        for own_boxes, own_scores, own_vectors in zip(boxes, scores.amax(2), vectors, strict=True):
            kept = nms(own_boxes, own_scores, MOST_OVERLAP)
            found.append(own_vectors[kept[torch.arange(OBJECTS) % len(kept)]])
        return functional.normalize(torch.stack(found), dim=-1).cpu().numpy()


@cache
def load_detector(device: str) -> Detector:
    return Detector(device)
