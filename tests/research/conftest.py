import numpy as np
import pytest

from collector.models import Embedding
from collector.releases.freezing import freeze
from collector.research import features
from collector.research.speakers import scoring
from collector.research.teaching import categories, lessons
from collector.similarity.stored import encoder_name
from tests.support.gallery import import_rows, make_gallery

SUBJECTS = ["boat on a lake", "vase of red flowers", "soldier with his horse", "church under snow"]


@pytest.fixture
def pictured(db, monkeypatch, settings, tmp_path):
    """72 paintings of four subjects, with stored features in place of CLIP's."""
    settings.STORAGES = settings.STORAGES | {
        "default": settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path}}
    }
    monkeypatch.setattr(scoring, "shutil", type("NoJava", (), {"which": lambda name: None}))
    monkeypatch.setattr(lessons, "warm_up", lambda lesson: None)
    categories._collection.cache_clear()
    paintings, rng = make_gallery(72, annotated=False), np.random.default_rng(0)
    for number, painting in enumerate(paintings):
        vector = (np.eye(512)[number % 4] + rng.normal(0, 0.01, 512)).astype("<f4")
        Embedding.objects.filter(pk=painting.pk).update(vector=vector.tobytes())
        features.store(encoder_name(), painting.digest, np.tile(vector, (49, 1)).astype(np.float16))
    return paintings


@pytest.fixture
def captioned(pictured):
    """A release of those paintings, 24 of them for testing."""
    rows = []
    for number, painting in enumerate(pictured):
        split = "test" if number < 24 else "train"
        rows += [
            [painting.art_style, painting.name, "awe", f"{opening} {SUBJECTS[number % 4]}", split]
            for opening in ("I like the", "What a grand", "See that")
        ]
    import_rows(rows, ["art_style", "painting", "emotion", "utterance", "split"])
    freeze()
    return pictured
