"""The CLIP model. Importing this module imports torch."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import open_clip
import torch
from PIL import Image

from collector.errors import InputError


class Encoder:
    def __init__(self, model: str, weights: str) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        self.model_name = model
        if weights == "openai" and f"{model}-quickgelu" in open_clip.list_models():
            raise InputError(f"The openai weights need the model {model}-quickgelu; {model} would misread them.")
        try:
            # Unlike create_model, this never falls back to random weights.
            self.model, self.preprocess = open_clip.create_model_from_pretrained(
                model, pretrained=weights or None, device=self.device
            )
        except Exception as error:
            raise InputError(
                f"Cannot load the CLIP model {model} with the weights {weights}: {str(error).splitlines()[0][:300]}\n"
                "The first use downloads them. Check the connection, DIPTYCH_CLIP_MODEL and DIPTYCH_CLIP_WEIGHTS."
            ) from error
        self.model.eval()
        self.side = int(np.max(self.model.visual.preprocess_cfg["size"]))

    def pixels(self, image: Image.Image) -> torch.Tensor:
        # The model sees the central square. Cutting a sliver first keeps it from being enlarged whole.
        width, height = image.size
        if max(width, height) > 8 * (side := min(width, height)):
            left, top = (width - side) // 2, (height - side) // 2
            image = image.crop((left, top, left + side, top + side))
        return self.preprocess(image)

    @torch.inference_mode()
    def images(self, pixels: Sequence[torch.Tensor]) -> np.ndarray:
        return _unit(self.model.encode_image(torch.stack(list(pixels)).to(self.device)))

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> np.ndarray:
        tokens = open_clip.get_tokenizer(self.model_name)(list(texts))
        return np.concatenate([_unit(self._encode_text(part.to(self.device))) for part in tokens.split(64)])

    def _encode_text(self, tokens: torch.Tensor) -> torch.Tensor:
        model = self.model
        if type(model) is not open_clip.CLIP or model.attn_mask is None or model.text_pool_type != "argmax":
            return model.encode_text(tokens)
        # Attention is causal, so the padding after the longest text changes nothing and costs the most.
        length = int(tokens.argmax(1).max()) + 1
        shorter = {
            "positional_embedding": model.positional_embedding[:length],
            "attn_mask": model.attn_mask[:length, :length],
        }
        output = torch.func.functional_call(model, shorter, (None, tokens[:, :length]))
        return output[1]


def _unit(vectors: torch.Tensor) -> np.ndarray:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()


@cache
def load_encoder(model: str, weights: str) -> Encoder:
    return Encoder(model, weights)
