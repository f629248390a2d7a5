"""Beam search for whole sentences that do not repeat themselves."""

from typing import NamedTuple

import torch
from torch import Tensor

from collector.research.speakers.networks import Captioner
from collector.research.speakers.usage import Usage
from collector.research.speakers.vocabulary import (
    END,
    MOST_WORDS_IN_A_CAPTION,
    PAD,
    SPECIAL,
    START,
    UNKNOWN,
    Vocabulary,
)

BEAMS = 3
LENGTH_POWER = 0.7  # without it, the shortest caption nearly always wins


class Rules(NamedTuple):
    endings: Tensor  # for each word, whether a caption may end after it
    repeatable: Tensor  # and whether it may come twice
    loops: bool  # whether a word may come twice in a row, or a pair of words twice

    @classmethod
    def of(cls, vocabulary: Vocabulary, usage: Usage) -> Rules:
        endings, repeatable = (set(usage[name]) for name in ("endings", "repeatable"))
        return cls(
            torch.tensor([word in endings and word not in SPECIAL for word in vocabulary.words]),
            torch.tensor([word in repeatable for word in vocabulary.words]),
            usage["loops"],
        )

    def forbid(self, tokens: Tensor, following: Tensor) -> None:
        """Rule out the words that may not come next. `following` has a row for each caption so far."""
        last, device = tokens[:, -1:], tokens.device
        following[~self.endings.to(device)[last[:, 0]], END] = -torch.inf
        forbidden = [torch.where(self.repeatable.to(device)[tokens], PAD, tokens)]
        if not self.loops:
            forbidden += [last, torch.where(tokens[:, :-1] == last, tokens[:, 1:], PAD)]
        following.scatter_(1, torch.cat(forbidden, 1), -torch.inf)
        following[:, [PAD, START, UNKNOWN]] = -torch.inf


@torch.inference_mode()
def beam_search(
    model: Captioner, features: Tensor, emotions: Tensor, rules: Rules, beams: int = BEAMS
) -> tuple[list[list[int]], list[float]]:
    """Return each picture's best caption and its probability. One that runs out of room is never chosen."""
    model.eval()
    count, device = len(features), features.device
    state = [part.repeat_interleave(beams, 0) for part in model.begin(features, emotions)]
    tokens = torch.full((count * beams, 1), START, device=device)
    scores = torch.full((count, beams), -torch.inf, device=device)
    scores[:, 0] = 0
    firsts = torch.arange(count, device=device)[:, None] * beams
    best = torch.full((count, MOST_WORDS_IN_A_CAPTION + 1), PAD, device=device)
    best_merit, best_score = (torch.full((count,), -torch.inf, device=device) for _ in range(2))
    for step in range(MOST_WORDS_IN_A_CAPTION + 1):
        activations, state = model.activations(tokens[:, -1:], state)
        following = model.last(activations[:, 0]).log_softmax(1)
        rules.forbid(tokens, following)
        ended = (tokens == END).any(1)
        following[ended] = -torch.inf
        following[ended, PAD] = 0

        # Every beam is tried as a whole sentence, even if going on is likelier.
        score, beam = (scores + following[:, END].view(count, beams)).max(1)
        better = (merit := score / (step + 1) ** LENGTH_POWER) > best_merit
        best[better, : step + 1] = tokens[(firsts[:, 0] + beam)[better]]
        best_merit[better], best_score[better] = merit[better], score[better]

        scores, chosen = (scores.view(-1, 1) + following).view(count, -1).topk(beams)
        origins = (firsts + chosen // following.shape[1]).flatten()
        tokens = torch.cat([tokens[origins], (chosen % following.shape[1]).view(-1, 1)], 1)
        state = [part[origins] for part in state]
        if ((tokens == END).any(1) | scores.flatten().isinf()).all():
            break
    return best.tolist(), best_score.exp().tolist()
