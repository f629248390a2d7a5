"""Presence × relevance (Misra et al., CVPR 2016), on frozen features. Arrays in, arrays out.

A word is mentioned with chance h = r1·v + r0·(1 − v): v is its presence, and r1 and r0 the chance of a mention when it
is present and when it is absent. Only h is ever compared with the explanations.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from collector.research.reporting_bias.presence import Presence

STEPS, BATCH = 150, 256
NEAR_IDENTITY = math.log(0.964 / 0.036)
RESTRAINT = 1.0  # on leaving the starting point, against a loss that is summed over pictures


class Fitted(NamedTuple):
    plain: Presence  # trained as long, but taking every silence for an absence
    latent: Presence
    relevance: np.ndarray  # r1, for each picture and word


class _Model(nn.Module):
    """Starts from how well each word's text embedding matches each cell and the whole picture."""

    def __init__(self, whole: Tensor, cells: Tensor, start: Tensor, rates: Tensor) -> None:
        super().__init__()
        sample, words = cells[:500].float().flatten(0, 1), len(rates)
        self.means = sample.mean(0), whole.mean(0)
        self.scales = [1 / (part - part.mean(0)).norm(dim=1).mean() for part in (sample, whole)]
        self.starts = [start.T / (part @ start.T).std(0).clamp_min(1e-6) for part in (sample, whole)]
        self.gain = nn.Parameter(torch.ones(2, words))
        self.shift = nn.Parameter(torch.zeros(2, whole.shape[1], words))
        self.bias = nn.Parameter(torch.logit(rates.clamp(0.01, 0.9) / cells.shape[1]) - 1)
        self.relevance = nn.Parameter(torch.zeros(whole.shape[1], words))
        self.relevance_bias = nn.Parameter(torch.tensor([[NEAR_IDENTITY], [-NEAR_IDENTITY]]).repeat(1, words))

    def folded(self) -> tuple[Tensor, Tensor, Tensor]:
        for_cells, for_whole = (self.starts[n] * self.gain[n] + self.shift[n] * self.scales[n] for n in range(2))
        return for_cells, for_whole, self.bias - self.means[0] @ for_cells - self.means[1] @ for_whole

    def presence(self, whole: Tensor, cells: Tensor) -> Tensor:
        for_cells, for_whole, bias = self.folded()
        return -torch.expm1(
            -functional.softplus(cells.float() @ for_cells + (whole @ for_whole + bias)[:, None]).sum(1)
        )

    def when_present(self, whole: Tensor) -> Tensor:
        return torch.sigmoid((whole - self.means[1]) * self.scales[1] @ self.relevance + self.relevance_bias[0])

    @torch.no_grad()
    def hand_context_to_relevance(self) -> None:
        """Trained alone, presence learns in which scenes people keep silent, and relevance never takes that back."""
        self.relevance.copy_(self.shift[1])
        self.shift[1] = 0

    def frozen(self) -> Presence:
        return Presence(*(part.detach().numpy().copy() for part in self.folded()))


def fit(
    whole: np.ndarray, cells: np.ndarray, mentioned: np.ndarray, start: np.ndarray, *, seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Fitted:  # fmt: skip
    """`mentioned` is pictures by words; `start` has each word's text embedding, or zeros to start from nothing."""
    wholes, grids, said = torch.tensor(whole).float(), torch.from_numpy(cells), torch.tensor(mentioned).float()
    model = _Model(wholes, grids, torch.tensor(start).float(), said.mean(0))

    def train(stage: int, *, latent: bool) -> None:
        optimiser, draws = torch.optim.Adam(model.parameters(), 0.05), torch.Generator().manual_seed(seed)
        for step in range(STEPS):
            optimiser.param_groups[0]["lr"] = 0.08 * (1 - step / STEPS)
            rows = torch.randperm(len(said), generator=draws)[:BATCH]
            chance = model.presence(wholes[rows], grids[rows])
            if latent:
                chance = model.when_present(wholes[rows]) * chance + torch.sigmoid(model.relevance_bias[1]) * (
                    1 - chance
                )
            error = functional.binary_cross_entropy(chance.clamp(1e-6, 1 - 1e-6), said[rows], reduction="sum") / len(
                rows
            )
            drift = model.shift.square().sum() + model.relevance.square().sum() + (model.gain - 1).square().sum()
            optimiser.zero_grad()
            (error + RESTRAINT * drift / 2 / len(said)).backward()
            optimiser.step()
            progress(stage * STEPS + step + 1, 3 * STEPS)

    train(0, latent=False)
    halfway = {name: value.clone() for name, value in model.state_dict().items()}
    train(1, latent=False)
    plain = model.frozen()
    model.load_state_dict(halfway)
    model.hand_context_to_relevance()
    train(2, latent=True)
    return Fitted(plain, model.frozen(), model.when_present(wholes).detach().numpy())
