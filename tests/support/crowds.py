"""Simulated crowds of writers, for checking the comparison's intervals against a known truth."""

from dataclasses import dataclass

import numpy as np

from collector.reporting import measures
from collector.reporting.intervals import Clusters

WORDS = 400
CHANCES = 1 / np.arange(2, WORDS + 2) / (1 / np.arange(2, WORDS + 2)).sum()
SIDES = ("first_impressions", "contrastive", "difference")


@dataclass
class Crowd:
    """Writers and paintings each have a habit of length and specificity, and words of their own."""

    pairs: int
    paintings: int
    writers: int  # on each side; 0 for a new one for every text
    habit: float = 1.0  # the spread between writers, and between paintings, where that between texts is 1
    uneven: bool = False  # a few writers give most of the texts

    def draw(self, rng):
        """The clusters, and each side's texts and scores."""
        paintings, people = np.arange(self.pairs) % self.paintings, self.writers or self.pairs
        of_painting, topics = rng.normal(0, self.habit, self.paintings), rng.integers(WORDS, size=self.paintings)
        writers, texts, scores = [], [], []
        for lift in (0, 0.5):
            shares = rng.lognormal(0, float(self.uneven), people)
            who = np.r_[np.arange(people), rng.choice(people, self.pairs - people, p=shares / shares.sum())]
            who = rng.permutation(who)
            level = lift + of_painting[paintings] + rng.normal(0, self.habit, people)[who] + rng.normal(size=self.pairs)
            lengths = 2 + rng.poisson(8 * np.exp(0.2 * level))
            pet_words = rng.integers(WORDS, size=people)[who]
            common = np.split(rng.choice(WORDS, lengths.sum(), p=CHANCES), lengths.cumsum()[:-1])
            own = np.column_stack([pet_words, topics[paintings]])[:, : 2 if self.habit else 0]
            texts.append([[*rest.tolist(), *more] for rest, more in zip(common, own.tolist(), strict=True)])
            scores.append(rng.binomial(24, 1 / (1 + np.exp(-1 - level))) / 24)
            writers.append(who)
        return Clusters(paintings, *writers), texts, scores

    def coverage(self, runs, *, names=("length", "vocabulary", "specificity"), by_row=False):
        """How often each interval holds the truth, which is the mean of the estimates over all the runs."""
        rng, found = np.random.default_rng(0), {name: [] for name in names}
        for _ in range(runs):
            clusters, texts, scores = self.draw(rng)
            if by_row:
                clusters = Clusters(*[np.arange(self.pairs)] * 3)
            for name in names:
                if name == "specificity":
                    result = measures.compare_means(*scores, clusters, most=1)
                else:
                    result = getattr(measures, f"compare_{name}")(*texts, clusters)
                found[name].append([[result[side][key] for key in ("value", "low", "high")] for side in SIDES])
        return {name: _covered(*np.moveaxis(np.array(each), 2, 0)) for name, each in found.items()}


def _covered(values, low, high):
    truth = values.mean(0)
    return dict(zip(SIDES, ((low <= truth) & (truth <= high)).mean(0).tolist(), strict=True))
