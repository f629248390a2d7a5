import itertools

import numpy as np
import pytest
import torch
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from torch.nn import functional

from collector.research.speakers import loop, scoring, search
from collector.research.speakers.fixed_sentence import best_sentence
from collector.research.speakers.loop import Loop
from collector.research.speakers.networks import Captioner, Shape
from collector.research.speakers.usage import usage_for_speaker, usage_in
from collector.research.speakers.vocabulary import END, SPECIAL, START, Vocabulary
from collector.research.teaching.tuning import tune

ARCHITECTURES = ["sat", "m2"]


def small(architecture, words=8, with_emotion=True):
    torch.manual_seed(0)
    return Captioner(Shape(architecture, with_emotion, 16, words, 64, 2)).eval()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_word_by_word_decoding_sees_what_training_does_and_never_the_future(architecture):
    model, tokens = small(architecture), torch.randint(0, 8, (3, 6))
    state = model.begin(torch.randn(3, 17, 16), torch.tensor([0, 4, 8]))
    whole, _ = model.activations(tokens, state)
    for step in range(6):
        one, state = model.activations(tokens[:, step : step + 1], state)
        torch.testing.assert_close(one[:, 0], whole[:, step], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_wide_beam_finds_the_best_of_all_captions(architecture, monkeypatch):
    monkeypatch.setattr(search, "MOST_WORDS_IN_A_CAPTION", 2)
    model, features, emotion = small(architecture, words=7), torch.randn(1, 17, 16), torch.tensor([1])

    def score(caption):
        tokens = torch.tensor([[START, *caption]])
        chances = model.last(model.activations(tokens[:, :-1], model.begin(features, emotion))[0]).log_softmax(2)
        return chances[0, range(len(caption)), caption].sum().item() / len(caption) ** search.LENGTH_POWER

    captions = [[*words, END] for length in (1, 2) for words in itertools.permutations([4, 5, 6], length)]
    [found], _ = search.beam_search(
        model, features, emotion, search.Rules(torch.arange(7) > 3, torch.ones(7, dtype=bool), False), beams=40
    )
    assert [*(token for token in found[1:] if token), END] == max(captions, key=score)


@pytest.mark.parametrize("seed", range(6))
def test_a_speaker_that_would_loop_for_ever_says_a_whole_sentence_without_repeats(seed):
    vocabulary = Vocabulary([*SPECIAL, "a", "sense", "of", "the", "calm", "sea", "and", "dark"])
    model = small(ARCHITECTURES[seed % 2], words=len(vocabulary))
    torch.manual_seed(seed)
    with torch.no_grad():
        model.last.output.bias[4:7] += 6
        model.last.output.bias[END] -= 4 * seed
    rules = search.Rules.of(vocabulary, usage_for_speaker({}, vocabulary.words))
    said, chances = search.beam_search(model, torch.randn(8, 17, 16), torch.arange(8), rules)
    for words in (vocabulary.decode(each).split() for each in said):
        pairs = list(itertools.pairwise(words))
        assert len(set(pairs)) == len(pairs)
        assert all(first != second for first, second in pairs)
        assert max(map(words.count, ("sense", "calm", "sea", "dark"))) == 1
        assert words[-1] in ("sense", "calm", "sea", "dark")
    assert min(chances) > 0


def test_endings_and_repeats_are_learnt_in_any_language_and_a_persons_own_are_all_allowed():
    texts = [text.split() for text in ["la luz de la gran casa", "la gran casa da miedo"] * 20 + ["muy muy gran"]]
    assert usage_in(texts) == {"endings": ["casa", "miedo"], "repeatable": ["la", "muy"], "loops": False}
    assert usage_in(texts, 0) == {"endings": ["casa", "gran", "miedo"], "repeatable": ["la", "muy"], "loops": True}


def test_a_caption_that_is_cut_short_does_not_teach_an_ending():
    whole, cut = Vocabulary([*SPECIAL, "a"]).encode([["a"] * 30, ["a"] * 31])
    assert (END in whole, END in cut) == (True, False)


@pytest.mark.parametrize("seed", range(3))
def test_the_best_fixed_sentence_is_the_one_that_the_library_scores_highest(seed):
    rng, words = np.random.default_rng(seed), [f"w{n}" for n in range(40)]
    texts = [" ".join(rng.choice(words, rng.integers(2, 12), False, np.arange(40, 0, -1) / 820)) for _ in range(110)]
    references, candidates = dict(enumerate(texts[n : n + 3] for n in range(0, 90, 3))), texts[90:]
    scores = {text: Cider().compute_score(references, {n: [text] for n in references})[0] for text in candidates}
    assert best_sentence(candidates, list(references.values())) == max(scores, key=scores.get)


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    features, tokens, emotions = (
        torch.randn(20, 17, 16),
        torch.randint(4, 8, (20, 5)),
        torch.zeros(20, dtype=torch.long),
    )
    saved = []

    def run(checkpoint=None):
        model = small("m2")

        def loss(rows):
            seen, _ = model.activations(tokens[rows, :-1], model.begin(features[rows], emotions[rows]))
            return functional.cross_entropy(model.last(seen).transpose(1, 2), tokens[rows, 1:])

        def save(tensors):
            saved.append({name: value.clone() for name, value in tensors.items()})

        losses = Loop(
            model, loss, 20, epochs=3, batch=8, rate=1e-3, validate=lambda: float(loss(torch.arange(20))), save=save
        ).run(checkpoint)
        return losses, model.state_dict()

    losses, weights = run()
    for checkpoint in (saved[2], saved[4]):
        resumed_losses, resumed = run(checkpoint)
        assert resumed_losses == losses
        torch.testing.assert_close(resumed, weights, rtol=0, atol=0)


def test_scores_are_the_librarys_and_their_intervals_hold_them():
    rng, words = np.random.default_rng(0), "a b c d e f".split()
    references = [[" ".join(rng.choice(words, rng.integers(5, 10))) for _ in range(3)] for _ in range(60)]
    captions = [" ".join(own[0].split()[:4] + list(rng.choice(words, 2))) for own in references]
    samples = scoring.resampled_scores(captions, references, meteor=False)
    expected, _ = Bleu(4).compute_score(
        dict(enumerate(references)), {n: [text] for n, text in enumerate(captions)}, verbose=0
    )
    assert [samples[f"BLEU-{n}"][0] for n in (1, 2, 3, 4)] == pytest.approx(expected)
    for each in scoring.with_intervals(samples):
        assert each["low"] < each["value"] < each["high"]
        assert samples[each["metric"]][1].mean() == pytest.approx(each["value"], rel=0.02)
    assert {each["high"] for each in scoring.with_intervals(scoring.difference(samples, samples))} == {0}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_tuning_learns_unseen_words_and_changes_nothing_but_a_copy_of_the_last_layer(architecture):
    speaker, known = small(architecture), Vocabulary([*SPECIAL, "a", "calm", "dark", "sea"])
    before = {name: value.clone() for name, value in speaker.state_dict().items()}
    kinds, texts = torch.arange(60) % 3, ["a zeppelin", "a calm marzipan sea", "rhubarb to dream of"]
    features, emotions = (
        torch.randn(60, 17, 16) * 0.5 + 2 * torch.randn(3, 1, 16)[kinds],
        torch.zeros(60, dtype=torch.long),
    )
    model, vocabulary = tune(speaker, known, features[:30], emotions[:30], [texts[kind].split() for kind in kinds[:30]])
    said, _ = search.beam_search(
        model, features[30:], emotions[30:], search.Rules.of(vocabulary, usage_in([text.split() for text in texts], 0))
    )
    assert [vocabulary.decode(each) for each in said] == [texts[kind] for kind in kinds[30:]]
    torch.testing.assert_close(speaker.state_dict(), before, rtol=0, atol=0)
    torch.testing.assert_close(model.body.state_dict(), speaker.body.state_dict(), rtol=0, atol=0)
