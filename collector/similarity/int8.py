"""The default CLIP image tower with its matrix products in 8-bit integers: twice as fast on a CPU."""

from collections.abc import Callable
from typing import Any

import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Tensor], Tensor]
# One bit is left unused, because AVX2's 8-bit multiplication overflows on full-range weights.
LARGEST_WEIGHT = 63


class Int8Linear:
    """A linear layer in 8-bit integers. Each token gets its own scale, since a few are far larger than the rest."""

    def __init__(self, weight: Tensor, bias: Tensor, typical: Tensor | None) -> None:
        # A few input channels are always large, too. Half of that is moved into the weights.
        balance = torch.ones(weight.shape[1])
        if typical is not None:
            balance = (_strength(typical).clamp_min(1e-3) / _strength(weight)).sqrt()
        weight = weight * balance
        scale = weight.abs().amax(1).clamp_min(1e-12) / LARGEST_WEIGHT
        self.unbalance, self.bias = 1 / balance, bias
        self.session = _product((weight / scale[:, None]).round().to(torch.int8).T.contiguous(), scale)

    def __call__(self, tokens: Tensor) -> Tensor:
        tokens = tokens * self.unbalance
        size = tokens.abs().amax(-1, keepdim=True).clamp_min_(1e-12)
        [product] = self.session.run(None, {"x": tokens.div_(size).contiguous().numpy()})
        return torch.addcmul(self.bias, torch.from_numpy(product), size)


def _strength(values: Tensor) -> Tensor:
    return values.flatten(0, -2).square().mean(0).sqrt()


def _product(weight: Tensor, scale: Tensor) -> onnxruntime.InferenceSession:
    graph = helper.make_graph(
        [helper.make_node("DynamicQuantizeMatMul", ["x", "weight", "scale"], ["y"], domain="com.microsoft")],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, None)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weight.numpy(), "weight"), numpy_helper.from_array(scale.numpy(), "scale")],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers run one batch on each core instead
    options.enable_cpu_mem_arena = False
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


class Int8Tower:
    @torch.inference_mode()
    def __init__(self, visual: Any) -> None:
        self.visual, self.blocks = visual, list(visual.transformer.resblocks)
        self.layers: list[list[Linear]] = [[] for _ in self.blocks]
        # Which channels are large hardly depends on the picture, so fixed noise is enough to find them.
        noise = torch.Generator().manual_seed(0)
        blurs = [
            functional.interpolate(torch.randn(1, 3, side, side, generator=noise), 224, mode="bicubic")
            for side in (3, 7, 20, 60)
        ]
        tokens = visual._embeds(torch.cat(blurs))
        for block, layers in zip(self.blocks, self.layers, strict=True):

            def calibrating(
                weight: Tensor, bias: Tensor, balanced: bool = True, layers: list[Linear] = layers
            ) -> Linear:
                def apply(inputs: Tensor) -> Tensor:
                    layers.append(Int8Linear(weight.detach(), bias.detach(), inputs if balanced else None))
                    return functional.linear(inputs, weight, bias)

                return apply

            attention, mlp = block.attn, block.mlp
            exact = [
                calibrating(attention.in_proj_weight, attention.in_proj_bias),
                calibrating(attention.out_proj.weight, attention.out_proj.bias),
                calibrating(mlp.c_fc.weight, mlp.c_fc.bias),
                calibrating(mlp.c_proj.weight, mlp.c_proj.bias, balanced=False),  # its large channels vary
            ]
            tokens = _run_block(block, exact, tokens)

    def before_last_block(self, pixels: Tensor) -> Tensor:
        tokens = self.visual._embeds(pixels)
        for block, layers in zip(self.blocks[:-1], self.layers, strict=False):
            tokens = _run_block(block, layers, tokens)
        return tokens

    def __call__(self, pixels: Tensor) -> Tensor:
        first = _run_block(self.blocks[-1], self.layers[-1], self.before_last_block(pixels), only_first=True)
        return self.visual.ln_post(first[:, 0]) @ self.visual.proj


def _run_block(block: Any, layers: list[Linear], tokens: Tensor, *, only_first: bool = False) -> Tensor:
    project, combine, widen, narrow = layers
    queries, keys, values = (
        project(block.ln_1(tokens)).unflatten(-1, (3, block.attn.num_heads, -1)).permute(2, 0, 3, 1, 4)
    )
    if only_first:  # nothing reads the other tokens after the last block
        queries, tokens = queries[:, :, :1], tokens[:, :1]
    tokens = tokens + combine(functional.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2))
    quick_gelu = functional.silu(widen(block.ln_2(tokens)).mul_(1.702), inplace=True).div_(1.702)
    return tokens + narrow(quick_gelu)
