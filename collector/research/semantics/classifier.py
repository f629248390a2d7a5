"""Scores texts with any Hugging Face multi-label classifier."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from collector.core.errors import InputError
from collector.core.model_loading import why_not_loaded
from collector.core.progress import Progress
from collector.research.extras import require_extra

BATCH, MOST_TOKENS = 32, 128


class Classifier:
    def __init__(self, name: str, device: str = "cpu") -> None:
        if name.startswith(("/", ".", "~")) and not Path(name).is_dir():
            raise InputError(f"Cannot load the classifier {name}: there is no such folder on the server.")
        require_extra("transformers", "The semantic space")
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, output_loading_info=True, trust_remote_code=False
            )
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load the classifier {name}: {why_not_loaded(error)}\nName another, or a folder that holds one."
            ) from None
        config = self.model.config
        # Otherwise the head would be random, or its scores would not be independent chances.
        if loading["missing_keys"] or config.problem_type != "multi_label_classification":
            raise InputError(
                f"{name} is not a trained multi-label classifier (problem_type multi_label_classification)."
            )
        self.labels = [config.id2label[index] for index in range(config.num_labels)]
        self.device = device
        self.model.to(self.device).eval()

    @torch.inference_mode()
    def score(self, texts: Sequence[str], progress: Progress) -> np.ndarray:
        scores = np.zeros((len(texts), len(self.labels)), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")  # so that batches need little padding
        for start in range(0, len(texts), BATCH):
            rows = by_length[start : start + BATCH].tolist()
            batch = self.tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
            )
            scores[rows] = self.model(**batch.to(self.device)).logits.float().sigmoid().cpu().numpy()
            progress("Scoring explanations", start + len(rows), len(texts))
        return scores
