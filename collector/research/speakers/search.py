"""Beam search."""

import torch
from torch import Tensor

from collector.research.speakers.networks import Captioner
from collector.research.speakers.vocabulary import END, MOST_WORDS_IN_A_CAPTION, PAD, START, UNKNOWN

BEAMS = 3
LENGTH_POWER = 0.7  # without it, the shortest caption nearly always wins


@torch.inference_mode()
def beam_search(
    model: Captioner, features: Tensor, emotions: Tensor, beams: int = BEAMS
) -> tuple[list[list[int]], list[float]]:
    """The best caption of each picture, and its probability."""
    model.eval()
    count, device = len(features), features.device
    state = [part.repeat_interleave(beams, 0) for part in model.begin(features, emotions)]
    tokens = torch.full((count * beams, 1), START, device=device)
    scores = torch.full((count, beams), -torch.inf, device=device)
    scores[:, 0] = 0
    firsts = torch.arange(count, device=device)[:, None] * beams
    for step in range(MOST_WORDS_IN_A_CAPTION + 1):
        activations, state = model.activations(tokens[:, -1:], state)
        following = model.last(activations[:, 0]).log_softmax(1)
        following[:, [PAD, START, UNKNOWN] + [END] * (step == 0)] = -torch.inf
        ended = (tokens == END).any(1)
        following[ended] = -torch.inf
        following[ended, PAD] = 0
        scores, best = (scores.view(-1, 1) + following).view(count, -1).topk(beams)
        origins = (firsts + best // following.shape[1]).flatten()
        tokens = torch.cat([tokens[origins], (best % following.shape[1]).view(-1, 1)], 1)
        state = [part[origins] for part in state]
        if ((tokens == END).any(1) | scores.flatten().isinf()).all():
            break
    lengths = (tokens[:, 1:] != PAD).sum(1).view(count, beams)
    winners = firsts[:, 0] + (scores / lengths**LENGTH_POWER).argmax(1)
    return tokens[winners].tolist(), scores.flatten()[winners].exp().tolist()
