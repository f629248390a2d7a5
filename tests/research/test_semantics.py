import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from collector.core.errors import InputError
from collector.research import extras
from collector.research.semantics.analysis import analyse
from collector.research.semantics.classifier import Classifier
from collector.research.semantics.space import summarise
from tests.support.classifier import BASE, train_classifier
from tests.support.gallery import make_gallery


def test_a_weighted_sample_stands_for_its_whole_group():
    scores = np.random.default_rng(0).random((50, 4))
    scores[:, 1] += scores[:, 0]
    weights = np.repeat([1, 3], 25)
    whole = np.repeat(scores, weights, axis=0)
    found, expected = summarise(scores, weights), np.corrcoef(whole, rowvar=False)
    np.testing.assert_allclose(found["correlations"], expected, atol=1e-3)
    np.testing.assert_allclose(found["means"], whole.mean(0), atol=1e-5)
    assert found["mean_absolute_correlation"] == pytest.approx((np.abs(expected).sum() - 4) / 12)


def test_a_label_that_never_varies_is_left_out_of_the_mean():
    scores = np.column_stack([np.arange(9), -np.arange(9), np.ones(9)])
    assert summarise(scores, np.ones(9))["mean_absolute_correlation"] == pytest.approx(1)


def test_a_model_that_is_no_classifier_is_refused_and_not_given_a_random_head(tmp_path):
    with pytest.raises(InputError, match="not a trained multi-label classifier"):
        Classifier(BASE)
    with pytest.raises(InputError, match="Cannot load the classifier"):
        Classifier(str(tmp_path))


def test_a_missing_extra_explains_itself(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"needs transformers.*\[research\]"):
        Classifier(BASE)


def test_too_little_data_says_how_much_is_needed(db):
    make_gallery(19)
    with pytest.raises(
        InputError, match="needs 100 English explanations of one kind; it has 95 first impressions and 0"
    ):
        analyse()


@pytest.mark.slow
def test_first_impressions_alone_are_enough_and_are_counted_whole(gallery, tab, tmp_path):
    folder = train_classifier(tmp_path, ["glad", "sad"], np.eye(2), ["joy", "grief"], epochs=1)
    found = analyse(model=str(folder), sample=120)
    assert {name: (each["scored"], each["explanations"]) for name, each in found["sets"].items()} == {
        "first_impressions": (120, 200)
    }
    page = tab("analysis", "semantic-space").text
    assert "The first impressions mostly express" in page
    assert "Contrastive answers are left out: 0 have" in page


class RefusingHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)

    do_HEAD = do_GET


def test_a_hub_that_refuses_the_model_is_not_reported_as_a_lost_connection():
    with ThreadingHTTPServer(("127.0.0.1", 0), RefusingHub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        code = "from collector.research.semantics.classifier import Classifier; Classifier('some/model')"
        # An inherited timeout is meant for another hub, and a huge one overflows the client's sockets.
        environment = os.environ | {"HF_ENDPOINT": address, "HF_HUB_ETAG_TIMEOUT": "10"}
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
        hub.shutdown()
    assert "some/model: the model hub refused access to it (HTTP 403)" in done.stderr
    assert "connect" not in done.stderr.rpartition("InputError")[2]
