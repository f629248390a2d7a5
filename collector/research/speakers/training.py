"""Trains a speaker on a named set of a release, carrying on from its last checkpoint."""

import secrets

import numpy as np
import polars as pl
import torch
from django.core.files.storage import default_storage
from django.utils import timezone
from torch import Tensor
from torch.nn import functional

from collector.core.database import Affects, exclusive, writing
from collector.core.devices import chosen_device
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.labels.setup import current_labels
from collector.models import Speaker
from collector.research.speakers.corpus import check_training_set, load_set
from collector.research.speakers.definitions import speaker_by_id
from collector.research.speakers.inputs import picture_features
from collector.research.speakers.loop import Checkpoint, Loop
from collector.research.speakers.networks import Captioner, Shape
from collector.research.speakers.usage import usage_in
from collector.research.speakers.vocabulary import PAD, Vocabulary
from collector.research.speakers.weights import load_tensors, store_tensors
from collector.similarity.stored import encoder_name

LARGE_FROM = 50_000  # captions, at which a speaker takes the papers' size
MOST_VALIDATION_CAPTIONS = 5000


def training_rows(speaker: Speaker) -> pl.DataFrame:
    check_training_set(speaker.release, speaker.training_set, speaker.language)
    rows = load_set(speaker.release, speaker.training_set, speaker.language)
    if speaker.most_captions:
        rows = rows[np.sort(np.random.default_rng(speaker.seed).permutation(rows.height)[: speaker.most_captions])]
    return rows


def train(speaker_id: int, *, progress: Progress = silent) -> Speaker:
    with exclusive(f"speaker-{speaker_id}"):
        speaker = speaker_by_id(speaker_id)
        if speaker.trained_at:
            return speaker
        rows, checkpoint = training_rows(speaker), speaker.weights
        if speaker.architecture != Speaker.Architecture.NEAREST:
            model = _fit(speaker, rows, progress)
            checkpoint = speaker.weights
            speaker.weights = store_tensors(
                f"speakers/{speaker.pk}-{secrets.token_hex(4)}.safetensors", model.state_dict()
            )
        speaker.shape |= {"labels_seen": rows["emotion"].unique().sort().to_list()}
        speaker.captions, speaker.encoder, speaker.trained_at = rows.height, encoder_name(), timezone.now()
        _save(speaker)
        if checkpoint:
            default_storage.delete(checkpoint)
    return speaker


def _save(speaker: Speaker) -> None:
    """Save the speaker, or stop its training if it has been deleted."""
    with writing(Affects.NOTHING):
        if exists := bool(Speaker.objects.select_for_update().filter(pk=speaker.pk).values("pk")):
            speaker.save()
    if not exists:
        if speaker.weights:
            default_storage.delete(speaker.weights)
        raise InputError(f"{speaker} was deleted while it was training.")


def _fit(speaker: Speaker, rows: pl.DataFrame, progress: Progress) -> Captioner:
    # A speaker is validated on its own kind of rows, or the other kind would steer its early stopping.
    held = load_set(speaker.release, "val", speaker.language).join(
        rows, on="version", how="semi", maintain_order="left"
    )
    held = held.sample(fraction=1, shuffle=True, seed=0).head(MOST_VALIDATION_CAPTIONS)
    both, large = pl.concat([rows, held]), rows.height >= LARGE_FROM
    vocabulary = Vocabulary.of(map(str.split, rows["text"]), least=3 if large else 2)
    speaker.usage = usage_in([text.split() for text in rows["text"]])
    tokens = torch.from_numpy(vocabulary.encode([text.split() for text in both["text"]]))
    ids, places = np.unique(both["painting"].to_numpy(), return_inverse=True)
    features, pictures, emotions = (
        picture_features(ids.tolist(), progress, speaker.features),
        torch.from_numpy(places),
        both["emotion"].to_torch(),
    )

    # A checkpoint is of no use if pictures have arrived, or the encoder has changed, since it was made.
    basis = (vocabulary.words, rows.height, encoder_name())
    resumable = (
        speaker.weights
        and (speaker.vocabulary, speaker.captions, speaker.encoder) == basis
        and default_storage.exists(speaker.weights)
    )
    # Labels that were added since a checkpoint are not in the release, so its shape still serves.
    labels = Shape.of(speaker.shape).labels if resumable else len(current_labels())
    width, layers = (512, 3) if large else (128, 2)
    shape = Shape(speaker.architecture, speaker.with_emotion, features.shape[2], len(vocabulary), width, layers, labels)
    torch.manual_seed(speaker.seed)
    model = Captioner(shape)
    model.standardise_on(features[pictures[: rows.height].unique()])
    device = chosen_device()
    model.to(device)

    def loss(chosen: Tensor) -> Tensor:
        batch = tokens[chosen].long().to(device)
        batch = batch[:, : int((batch != PAD).sum(1).max())]
        state = model.begin(features[pictures[chosen]].to(device), emotions[chosen].to(device))
        activations, real = model.activations(batch[:, :-1], state)[0], batch[:, 1:] != PAD
        return functional.cross_entropy(model.last(activations[real]), batch[:, 1:][real])

    def validate() -> float:
        return (
            sum(float(loss(part)) * len(part) for part in torch.arange(rows.height, both.height).split(128))
            / held.height
        )

    def save(checkpoint: Checkpoint) -> None:
        # Written under a new name first, so that being killed here leaves the earlier one whole.
        earlier, speaker.weights = (
            speaker.weights,
            store_tensors(f"checkpoints/{speaker.pk}-{secrets.token_hex(4)}.safetensors", checkpoint),
        )
        _save(speaker)
        if earlier:
            default_storage.delete(earlier)

    (speaker.vocabulary, speaker.captions, speaker.encoder), speaker.shape = basis, shape._asdict()
    loop = Loop(
        model,
        loss,
        rows=rows.height,
        epochs=speaker.epochs,
        batch=128 if large else 32,
        rate=5e-4 if large else 2e-3,
        seed=speaker.seed,
        validate=validate if held.height else None,
        save=save,
        progress=lambda done, total: progress(f"Training {speaker}", done, total),
    )
    speaker.losses = loop.run(load_tensors(speaker.weights) if resumable else None)
    return model
