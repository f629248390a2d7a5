"""Tunes a speaker's last layer on a person's own texts (Kawabe and Sugano 2023)."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from collector.research.speakers.loop import Loop
from collector.research.speakers.networks import Captioner
from collector.research.speakers.vocabulary import PAD, Vocabulary

STEPS, WORDS_PER_STEP, RATE = 60, 512, 4e-3


def tune(
    speaker: Captioner, known: Vocabulary, features: Tensor, emotions: Tensor, texts: Sequence[Sequence[str]]
) -> tuple[Captioner, Vocabulary]:
    """Return a copy of the speaker that is tuned on these texts, and knows only their words."""
    vocabulary, device = Vocabulary.of(texts, least=1), features.device
    model = copy.deepcopy(speaker).eval()
    torch.manual_seed(0)
    familiar = torch.tensor([word in known.numbers for word in vocabulary.words], device=device)
    rows = torch.tensor([known.numbers.get(word, 0) for word in vocabulary.words], device=device)
    with torch.no_grad():
        # A word that the speaker never saw gets a random input vector of its own, and an output that starts at zero.
        inputs = speaker.words.weight[rows]
        model.words = nn.Embedding.from_pretrained(torch.where(familiar[:, None], inputs, torch.randn_like(inputs)))
        output = model.last.output
        output.weight, output.bias = (
            nn.Parameter(output.weight[rows] * familiar[:, None]),
            nn.Parameter(output.bias[rows] * familiar),
        )

        tokens = torch.from_numpy(vocabulary.encode(texts)).long().to(device)
        tokens = tokens[:, : int((tokens != PAD).sum(1).max())]
        real = tokens[:, 1:] != PAD
        cached, following = (
            model.activations(tokens[:, :-1], model.begin(features, emotions))[0][real],
            tokens[:, 1:][real],
        )

    def loss(chosen: Tensor) -> Tensor:
        return functional.cross_entropy(model.last(functional.dropout(cached[chosen], 0.3)), following[chosen])

    epochs = max(15, STEPS * WORDS_PER_STEP // max(len(cached), WORDS_PER_STEP))
    Loop(model.last, loss, rows=len(cached), epochs=epochs, batch=WORDS_PER_STEP, rate=RATE).run()
    return model, vocabulary
