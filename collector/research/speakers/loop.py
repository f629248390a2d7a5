"""The training loop of speakers and of teaching."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

Checkpoint = dict[str, Tensor]
SAVE_EVERY_SECONDS = 60
PATIENCE = 3  # epochs


@dataclass
class Loop:
    """Trains a model until validation no longer improves, and leaves the best weights in it.

    Every step's randomness follows from the seed and its number, so a resumed run ends as an unbroken one would.
    """

    model: nn.Module
    loss: Callable[[Tensor], Tensor]  # of these rows
    rows: int
    epochs: int
    batch: int
    rate: float
    seed: int = 0
    validate: Callable[[], float] | None = None
    save: Callable[[Checkpoint], None] | None = None
    progress: Callable[[int, int], None] = lambda done, total: None

    def run(self, checkpoint: Checkpoint | None = None) -> list[float]:
        """Train, and return the validation loss after each epoch."""
        self.optimiser = torch.optim.AdamW(self.model.parameters(), self.rate, weight_decay=0.05, fused=True)
        self.step, self.losses, self.best = 0, list[float](), Checkpoint()
        if checkpoint:
            self._restore(checkpoint)
        per_epoch, saved_at = math.ceil(self.rows / self.batch), time.monotonic()
        total = self.epochs * per_epoch
        while self.step < total and not (self.losses and min(self.losses) not in self.losses[-PATIENCE:]):
            epoch, start = divmod(self.step, per_epoch)
            order = torch.randperm(self.rows, generator=torch.Generator().manual_seed(self.seed * 10**6 + epoch))
            self.model.train()
            for rows in order.split(self.batch)[start:]:
                self._learn(rows, total)
                if self.save and time.monotonic() - saved_at > SAVE_EVERY_SECONDS and self.step % per_epoch:
                    self.save(self._checkpoint())
                    saved_at = time.monotonic()
                self.progress(self.step, total)
            self._end_epoch()
        if self.best:
            self.model.load_state_dict(self.best)
        self.model.eval()
        return self.losses

    def _learn(self, rows: Tensor, total: int) -> None:
        torch.manual_seed(self.seed * 10**9 + self.step)
        self.step += 1
        warm = min(1, self.step / min(500, 1 + total / 20))
        self.optimiser.param_groups[0]["lr"] = self.rate * warm * (1 - 0.9 * self.step / total)
        self.optimiser.zero_grad()
        self.loss(rows).backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), 1)
        self.optimiser.step()

    def _end_epoch(self) -> None:
        if self.validate:
            self.model.eval()
            with torch.no_grad():
                self.losses.append(self.validate())
            if self.losses[-1] == min(self.losses):
                self.best = {name: value.clone() for name, value in self.model.state_dict().items()}
        if self.save:
            self.save(self._checkpoint())

    def _checkpoint(self) -> Checkpoint:
        moments = {
            f"{number}.{name}": value
            for number, each in self.optimiser.state_dict()["state"].items()
            for name, value in each.items()
        }
        parts = {"model": self.model.state_dict(), "best": self.best, "optimiser": moments}
        flat = {f"{part}/{name}": value for part, values in parts.items() for name, value in values.items()}
        return flat | {"step": torch.tensor(self.step), "losses": torch.tensor(self.losses, dtype=torch.float64)}

    def _restore(self, checkpoint: Checkpoint) -> None:
        def part(prefix: str) -> Checkpoint:
            return {name.removeprefix(prefix): value for name, value in checkpoint.items() if name.startswith(prefix)}

        moments: dict[int, Checkpoint] = {}
        for key, value in part("optimiser/").items():
            number, _, name = key.partition(".")
            moments.setdefault(int(number), {})[name] = value
        self.model.load_state_dict(part("model/"))
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        self.step, self.losses, self.best = int(checkpoint["step"]), checkpoint["losses"].tolist(), part("best/")
