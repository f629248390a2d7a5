import numpy as np
import pytest

from collector.errors import InputError
from collector.research import extras
from collector.research.semantics.analysis import analyse
from collector.research.semantics.classifier import Classifier
from collector.research.semantics.space import summarise
from tests.support.classifier import BASE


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


def test_too_little_data_says_how_much_is_needed(gallery):
    with pytest.raises(
        InputError, match="needs 100 English explanations of each kind; it has 200 first impressions and 0"
    ):
        analyse()
