"""Show-Attend-Tell (Xu et al. 2015) and the Meshed-Memory Transformer (Cornia et al. 2020), on frozen features.

Both are a body under the same last layer. A body's state is a list of tensors with one row for each caption, so that
training, beam search and teaching can treat them alike.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from collector.research.speakers.vocabulary import MOST_WORDS_IN_A_CAPTION

State = list[Tensor]
MEMORY_SLOTS = 40
DROPOUT = 0.15
ARTEMIS_LABELS = 9  # a stored shape that gives no number of labels is of a speaker of ArtEmis's


class Shape(NamedTuple):
    architecture: str
    with_emotion: bool
    features: int
    words: int
    width: int
    layers: int
    labels: int = ARTEMIS_LABELS

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Shape:
        return cls(**{name: value for name, value in stored.items() if name in cls._fields})


class ShowAttendTell(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.begin_state = nn.Linear(width, 2 * width)
        self.keys, self.query, self.energy = nn.Linear(width, width), nn.Linear(width, width), nn.Linear(width, 1)
        self.gate, self.cell = nn.Linear(width, 1), nn.LSTMCell(2 * width, width)

    def begin(self, cells: Tensor) -> State:
        return [*self.begin_state(cells.mean(1)).tanh().chunk(2, 1), cells, self.keys(cells)]

    def forward(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, memory, cells, keys = state
        outputs = []
        for word in words.unbind(1):
            attention = self.energy((keys + self.query(hidden)[:, None]).tanh()).softmax(1)
            context = self.gate(hidden).sigmoid() * (attention * cells).sum(1)
            hidden, memory = self.cell(torch.cat([word, context], 1), (hidden, memory))
            outputs.append(hidden + context + word)
        return torch.stack(outputs, 1), [hidden, memory, cells, keys]


class Attention(nn.Module):
    def __init__(self, width: int, slots: int = 0) -> None:
        super().__init__()
        self.heads = max(1, width // 64)
        self.query, self.key_value, self.out = (
            nn.Linear(width, width),
            nn.Linear(width, 2 * width),
            nn.Linear(width, width),
        )
        self.slots = nn.Parameter(torch.randn(slots, 2 * width) * width**-0.5)

    def remember(self, tokens: Tensor) -> Tensor:
        """Return the keys and values of these tokens, and of any memory slots."""
        return torch.cat([self.key_value(tokens), self.slots.expand(len(tokens), -1, -1)], 1)

    def forward(self, tokens: Tensor, remembered: Tensor, causal: bool = False) -> Tensor:
        parts = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(tokens), *remembered.chunk(2, 2))
        )
        queries, keys, values = parts
        attended = functional.scaled_dot_product_attention(queries, keys, values, is_causal=causal)
        return functional.dropout(self.out(attended.transpose(1, 2).flatten(2)), DROPOUT, self.training)


def _feed_forward(width: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width), nn.Dropout(DROPOUT)
    )


class EncoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.attention, self.feed_forward = (
            nn.LayerNorm(width),
            Attention(width, MEMORY_SLOTS),
            _feed_forward(width),
        )

    def forward(self, cells: Tensor) -> Tensor:
        normed = self.norm(cells)
        cells = cells + self.attention(normed, self.attention.remember(normed))
        return cells + self.feed_forward(cells)


class MeshedLayer(nn.Module):
    """Attends to every encoder layer, and weighs each by a learned gate."""

    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        self.own_norm, self.own, self.cross_norm, self.cross = (
            nn.LayerNorm(width),
            Attention(width),
            nn.LayerNorm(width),
            Attention(width),
        )
        self.gates = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(levels))
        self.feed_forward = _feed_forward(width)

    def forward(self, words: Tensor, past: Tensor, levels: Tensor) -> tuple[Tensor, Tensor]:
        normed = self.own_norm(words)
        past = torch.cat([past, self.own.remember(normed)], 1)
        # Training passes whole captions, and search one word at a time.
        words = words + self.own(normed, past, causal=words.shape[1] > 1)
        normed = self.cross_norm(words)
        contexts = (self.cross(normed, level) for level in levels.unbind(1))
        gated = [
            gate(torch.cat([normed, each], 2)).sigmoid() * each for gate, each in zip(self.gates, contexts, strict=True)
        ]
        words = words + torch.stack(gated).sum(0) * len(gated) ** -0.5
        return words + self.feed_forward(words), past


class MeshedMemory(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(EncoderLayer(width) for _ in range(layers))
        self.decoder = nn.ModuleList(MeshedLayer(width, layers) for _ in range(layers))
        self.places = nn.Parameter(torch.randn(MOST_WORDS_IN_A_CAPTION + 2, width) * 0.3)

    def begin(self, cells: Tensor) -> State:
        levels = []
        for layer in self.encoder:
            cells = layer(cells)
            levels.append(functional.layer_norm(cells, cells.shape[2:]))
        seen = [torch.stack([layer.cross.remember(level) for level in levels], 1) for layer in self.decoder]  # type: ignore[union-attr, operator]
        return [cells.new_zeros(len(cells), 0, 2 * cells.shape[2])] * len(seen) + seen

    def forward(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        pasts, seen = state[: len(self.decoder)], state[len(self.decoder) :]
        words = words + self.places[pasts[0].shape[1] :][: words.shape[1]]
        for number, layer in enumerate(self.decoder):
            words, pasts[number] = layer(words, pasts[number], seen[number])
        return words, pasts + seen


class LastLayer(nn.Module):
    """Predicts the next word. It also sees the whole picture, so that tuning it alone can tell pictures apart."""

    def __init__(self, inputs: int, width: int, words: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(inputs, 2 * width), nn.Linear(2 * width, words)

    def forward(self, activations: Tensor) -> Tensor:
        return self.output(functional.dropout(functional.gelu(self.hidden(activations)), DROPOUT, self.training))


class Captioner(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        # Row 0 is the whole picture, and the rest are its cells.
        self.register_buffer("centre", torch.zeros(17, shape.features))
        self.register_buffer("spread", torch.ones(17, 1))
        self.project = nn.Sequential(nn.Linear(shape.features, width), nn.ReLU(), nn.LayerNorm(width))
        self.cell_places = nn.Parameter(torch.randn(17, width) * 0.1)
        self.words, self.emotions = nn.Embedding(shape.words, width), nn.Embedding(shape.labels, width)
        self.body: Any = {"sat": ShowAttendTell, "m2": MeshedMemory}[shape.architecture](width, shape.layers)
        self.last = LastLayer(width + shape.features, width, shape.words)

    def standardise_on(self, features: Tensor) -> None:
        sample = features[:: max(1, len(features) // 2000)].float()
        self.centre.copy_(sample.mean(0))
        self.spread.copy_((sample - sample.mean(0)).square().mean((0, 2)).sqrt().clamp_min(1e-6)[:, None])

    def begin(self, features: Tensor, emotions: Tensor) -> State:
        features = functional.dropout((features.float() - self.centre) / self.spread, 2 * DROPOUT, self.training)
        feeling = self.emotions(emotions)[:, None] * self.shape.with_emotion
        return [features[:, :1], feeling, *self.body.begin(self.project(features) + self.cell_places)]

    def activations(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        """Return the last layer's input after each token, and the new state."""
        whole, feeling, *rest = state
        output, rest = self.body(functional.dropout(self.words(tokens), DROPOUT, self.training) + feeling, rest)
        normed = functional.layer_norm(output, output.shape[2:])
        return torch.cat([normed, 0.5 * whole.expand(-1, tokens.shape[1], -1)], 2), [whole, feeling, *rest]
