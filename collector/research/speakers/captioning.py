"""Captions from a trained speaker."""

from collections.abc import Sequence

import numpy as np
import torch

from collector.core.devices import chosen_device
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.labels.setup import current_labels
from collector.models import Label, Painting, Speaker
from collector.research.messages import say
from collector.research.speakers.corpus import load_set
from collector.research.speakers.inputs import picture_features
from collector.research.speakers.networks import ARTEMIS_LABELS, Captioner, Shape
from collector.research.speakers.search import Rules, beam_search
from collector.research.speakers.training import training_rows
from collector.research.speakers.usage import usage_for_speaker
from collector.research.speakers.vocabulary import Vocabulary
from collector.research.speakers.weights import load_tensors
from collector.similarity.stored import encoder_name, load_vectors

NEAREST = 3
BATCH = 64
Item = tuple[int, int]  # a painting, and the emotion asked for


def load_captioner(speaker: Speaker) -> Captioner:
    if speaker.encoder != encoder_name():
        raise InputError(f"{speaker} was trained on {speaker.encoder}, but the encoder is now {encoder_name()}.")
    model = Captioner(Shape.of(speaker.shape))
    model.load_state_dict(load_tensors(speaker.weights))
    return model.to(chosen_device()).eval()


def paintings_of(speaker: Speaker, name: str) -> list[Painting]:
    ids = load_set(speaker.release, name, speaker.language)["painting"].unique().sort().to_list()
    if not ids:
        raise InputError(say(f"The set {name} has no painting whose picture is here."))
    return list(Painting.objects.in_bulk(ids).values())


def _check_trained(speaker: Speaker) -> None:
    if not speaker.trained_at:
        raise InputError(f"{speaker} has not finished training.", by_command=f"Run: diptych speaker train {speaker}")


def check_has_seen(speaker: Speaker, label: Label) -> None:
    """Refuse a label that no training caption had. What the speaker said for it would mean nothing."""
    _check_trained(speaker)
    seen = speaker.shape.get("labels_seen", range(ARTEMIS_LABELS))
    if label.number not in seen:
        known = ", ".join(each.key for each in current_labels() if each.number in seen)
        raise InputError(
            f"{speaker} never saw the label {label}. It knows: {known}. Train a speaker on a release that has {label}."
        )


def caption(speaker: Speaker, items: Sequence[Item], progress: Progress = silent) -> list[str]:
    """Write a caption for each item. Only a speaker that takes the emotion as an input reads it."""
    _check_trained(speaker)
    asked = [(painting, emotion if speaker.with_emotion else 0) for painting, emotion in items]
    distinct = sorted(set(asked))
    if speaker.architecture == Speaker.Architecture.NEAREST:
        texts = _borrow(speaker, distinct)
    else:
        model, vocabulary = load_captioner(speaker), Vocabulary(speaker.vocabulary)
        rules = Rules.of(vocabulary, usage_for_speaker(speaker.usage, vocabulary.words))
        texts, _ = generate(model, vocabulary, rules, distinct, progress, speaker.features)
    found = dict(zip(distinct, texts, strict=True))
    return [found[item] for item in asked]


def generate(
    model: Captioner,
    vocabulary: Vocabulary,
    rules: Rules,
    items: Sequence[Item],
    progress: Progress = silent,
    kind: str = Speaker.Features.PATCHES,
) -> tuple[list[str], list[float]]:
    """Return a network's caption for each item, and the captions' probabilities."""
    ids, places = np.unique([painting for painting, _ in items], return_inverse=True)
    features = picture_features(ids.tolist(), progress, kind)
    emotions = torch.tensor([emotion for _, emotion in items])
    device = chosen_device()
    texts: list[str] = []
    chances: list[float] = []
    for rows in torch.arange(len(items)).split(BATCH):
        seen = features[places[rows.numpy()]].to(device)
        tokens, probabilities = beam_search(model, seen, emotions[rows].to(device), rules)
        texts += map(vocabulary.decode, tokens)
        chances += probabilities
        progress("Captioning", len(texts), len(items))
    return texts, chances


def _borrow(speaker: Speaker, items: Sequence[Item]) -> list[str]:
    """Take a caption of one of the three nearest training paintings, with this emotion if it is an input."""
    rows, (ids, vectors), texts = training_rows(speaker), load_vectors(), {}
    if not {painting for painting, _ in items} <= set(ids.tolist()):
        raise InputError(say("A painting has no picture or embedding. Run import_paintings first."))
    for emotion in {emotion for _, emotion in items}:
        own = rows.filter(emotion=emotion) if speaker.with_emotion and emotion in rows["emotion"] else rows
        pool = own.group_by("painting").agg("text").sort("painting")
        known, captions = vectors[np.searchsorted(ids, pool["painting"].to_numpy())], pool["text"].to_list()
        wanted = np.array([painting for painting, asked in items if asked == emotion])
        for part in np.array_split(wanted, 1 + len(wanted) // 256):
            count = min(NEAREST, len(known))
            nearest = np.argpartition(-vectors[np.searchsorted(ids, part)] @ known.T, count - 1)[:, :count]
            for painting, three in zip(part.tolist(), np.sort(nearest), strict=True):
                rng = np.random.default_rng([speaker.seed, painting, emotion])
                texts[painting, emotion] = str(rng.choice(captions[rng.choice(three)]))
    return [texts[item] for item in items]
