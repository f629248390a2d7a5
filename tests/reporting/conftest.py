import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from django.utils import timezone

from collector.collecting.words import text_hash
from collector.core.database import writing
from collector.models import Annotation, Assignment, Embedding, Participant, Visit


@pytest.fixture
def study(gallery, make_study):
    return make_study(slug="pilot", per_anchor=50)


@pytest.fixture
def visit(study):
    """Makes a new person's visit, with an answer for each (painting, text). `answer` sets fields of them all."""
    numbers = itertools.count()

    @writing()
    def make(answers, *, answer=None, texts=None, of=study, **fields):
        number, now = str(next(numbers)), timezone.now()
        who = Participant.objects.create(identity=number)
        version = of.text_versions.create(digest=number, texts=texts or {"en": {"instructions": "Say why."}})
        fields = {"language": "en", "tasks_due": 1, "pay": 0} | fields
        made = Visit.objects.create(study=of, participant=who, text_version=version, entry=number, **fields)
        for anchor, (painting, text) in zip(of.anchors.order_by("pk"), answers, strict=False):
            given = {"status": "answered", "screened": True, "text_hash": text_hash(text) if text else None}
            task = made.assignments.create(
                **dict.fromkeys(("leased_at", "expires_at", "ended_at"), now),
                **given | (answer or {}),
                study=of,
                anchor=anchor,
                participant=who,
                choice=painting,
                holds_place=False,
                language=made.language,
            )
            Annotation.objects.create(
                painting=painting,
                emotion=0,
                contrastive=of.shows_neighbours,
                assignment=task,
                participant=who,
                language=made.language,
                utterance=text,
                dropped=Assignment.objects.get(pk=task.pk).dropped,
            )
        return made

    return make


@pytest.fixture
def encoder(gallery, monkeypatch):
    """A text that ends with "detail" and a painting's name gets that painting's vector, and any other a random one."""
    vectors = {
        f"detail {name}": np.frombuffer(vector, "<f4")
        for name, vector in Embedding.objects.values_list("painting__name", "vector")
    }

    def texts(given):
        fake.read += given
        noise = (np.random.default_rng(abs(text_hash(text))).normal(size=512) for text in given)
        return np.array(
            [vectors.get(" ".join(text.split()[-2:]), each) for text, each in zip(given, noise, strict=True)]
        )

    fake = SimpleNamespace(texts=texts, read=[])
    monkeypatch.setattr("collector.similarity.embedding.configured_encoder", lambda: fake)
    return fake
