"""The CLIP model. Importing this module imports torch."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, reduce
from importlib.util import find_spec
from itertools import batched
from typing import TYPE_CHECKING, Any

import numpy as np
import open_clip
import torch
from PIL import Image
from torch.nn import functional

from collector.core.devices import chosen_device
from collector.core.errors import InputError
from collector.core.model_loading import why_not_loaded

if TYPE_CHECKING:
    from collector.similarity.int8 import Int8Tower

MEASURED_IN_INT8 = ("ViT-B-32-quickgelu", "openai")


def check_model(model: str, weights: str) -> None:
    """Refuses, from its description and before any download, a model that would fail later."""
    if weights == "openai" and f"{model}-quickgelu" in open_clip.list_models():
        raise InputError(f"The openai weights need the model {model}-quickgelu; {model} would misread them.")
    description = _description(model)
    if "vision_cfg" not in description:
        raise InputError(f"{model} does not embed pictures. Choose another DIPTYCH_CLIP_MODEL.")
    if description.get("text_cfg", {}).keys() & {"hf_model_name", "hf_tokenizer_name"} and not find_spec(
        "transformers"
    ):
        raise InputError(f"The model {model} needs the research extra: pip install '.[research]' in Diptych's source.")


def check_patches(model: str) -> None:
    vision = _description(model).get("vision_cfg", {})
    if not isinstance(vision.get("layers"), int) or vision.get("timm_model_name") or vision.get("attentional_pool"):
        raise InputError(
            f"Speakers, reporting bias and teaching by text need patch features, which {model} does not give. "
            "Plain ViT models do, such as ViT-B-32-quickgelu, ViT-B-16 and ViT-L-14."
        )


def _description(model: str) -> dict[str, Any]:
    try:
        description = open_clip.get_model_config(model)
    except Exception as error:  # that of an hf-hub: or local-dir: model is read from there
        raise InputError(f"Cannot load the CLIP model {model}: {why_not_loaded(error)}") from error
    if not description:
        raise InputError(f"Cannot load the CLIP model {model}: open_clip has none. Check DIPTYCH_CLIP_MODEL.")
    return description


class Encoder:
    def __init__(self, model: str, weights: str, allow_int8: bool) -> None:
        self.device = chosen_device(mps_by_default=True)
        self.model_name = model
        check_model(model, weights)
        try:
            # Unlike create_model, this never falls back to random weights.
            self.model, self.preprocess = open_clip.create_model_from_pretrained(
                model, pretrained=weights or None, device=self.device
            )
        except Exception as error:
            raise InputError(
                f"Cannot load the CLIP model {model} with the weights {weights}: {why_not_loaded(error)}\n"
                "The first use downloads them. Check the connection, DIPTYCH_CLIP_MODEL and DIPTYCH_CLIP_WEIGHTS."
            ) from error
        self.model.eval()
        self.side = int(np.max(self.model.visual.preprocess_cfg["size"]))
        self.in_int8 = allow_int8 and self.device == "cpu" and (model, weights) == MEASURED_IN_INT8

    def try_out(self) -> None:
        """Refuse a model that cannot compare a picture with a text, as some of open_clip's cannot."""
        try:
            self.images([self.pixels(Image.new("RGB", (60, 40)))]) @ self.texts(["a painting"]).T
        except Exception as error:
            raise InputError(
                f"The model {self.model_name} cannot compare a picture with a text: "
                f"{' '.join(str(error).split())[:300]}\nChoose another DIPTYCH_CLIP_MODEL."
            ) from error

    @cached_property
    def int8_tower(self) -> Int8Tower:
        from collector.similarity.int8 import Int8Tower

        return Int8Tower(self.model.visual)

    def in_batches[T, P, R](
        self, prepare: Callable[[Sequence[T]], P], compute: Callable[[P], R], items: Sequence[T]
    ) -> Iterator[tuple[Sequence[T], R]]:
        """Prepare and compute the items in batches, and yield each batch with its result.

        On a CPU, a small batch on each core beats one large batch on all of them.
        Any other device is called from this thread alone, since Apple's aborts the process otherwise.
        """
        on_cpu = self.device == "cpu"
        threads = torch.get_num_threads()
        if self.in_int8:
            self.int8_tower  # noqa: B018 (built once, before the threads need it)
        torch.set_num_threads(1)
        try:
            with ThreadPoolExecutor(max(threads, min(8, os.cpu_count() or 1))) as pool:
                for some in batched(batched(items, 8 if on_cpu else 64), 4 * threads):
                    if on_cpu:
                        results = pool.map(lambda batch: compute(prepare(batch)), some)
                    else:
                        results = map(compute, pool.map(prepare, some))
                    yield from zip(some, results, strict=True)
        finally:
            torch.set_num_threads(threads)

    def pixels(self, image: Image.Image) -> torch.Tensor:
        # The model sees the central square. Cutting a sliver first keeps it from being enlarged whole.
        width, height = image.size
        if max(width, height) > 8 * (side := min(width, height)):
            left, top = (width - side) // 2, (height - side) // 2
            image = image.crop((left, top, left + side, top + side))
        return self.preprocess(image)

    @torch.inference_mode()
    def images(self, pixels: Sequence[torch.Tensor]) -> np.ndarray:
        tower = self.int8_tower if self.in_int8 else self.model.encode_image
        return _unit(tower(torch.stack(list(pixels)).to(self.device)))

    def whole_picture(self, image: Image.Image) -> torch.Tensor:
        """Prepare a picture by squeezing it into a square, with no crop, so that the patches cover all of it."""
        return self.preprocess(image.resize((self.side, self.side), Image.Resampling.BICUBIC))

    @torch.inference_mode()
    def patches(self, pixels: Sequence[torch.Tensor], side: int) -> np.ndarray:
        """Embed each picture as a side × side grid of vectors that can be compared with text.

        In the last block each patch attends only to itself, as in MaskCLIP (Zhou et al. 2022). Its ordinary output
        is never trained, and matches words poorly.
        """
        visual, batch = self.model.visual, torch.stack(list(pixels)).to(self.device)
        *blocks, last = visual.transformer.resblocks
        if self.in_int8:
            tokens = self.int8_tower.before_last_block(batch)
        else:
            tokens = reduce(lambda tokens, block: block(tokens), blocks, visual._embeds(batch))
        values = (part.chunk(3)[2] for part in (last.attn.in_proj_weight, last.attn.in_proj_bias))
        cells = visual.ln_post(last.attn.out_proj(functional.linear(last.ln_1(tokens[:, 1:]), *values))) @ visual.proj
        square = cells.transpose(1, 2).unflatten(2, visual.grid_size).cpu()
        return _unit(functional.adaptive_avg_pool2d(square, side).flatten(2).transpose(1, 2))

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
    return functional.normalize(vectors.float(), dim=-1).cpu().numpy()


@cache
def load_encoder(model: str, weights: str, allow_int8: bool) -> Encoder:
    return Encoder(model, weights, allow_int8)
