"""Presence × relevance (Misra et al., CVPR 2016), fitted to how many people named a thing. Arrays in, arrays out.

A thing is mentioned with chance h = r1·v + r0·(1 − v): v is its presence, a noisy-OR over the picture's patches, and r1
and r0 the chance of a mention when it is present and when it is absent. One yes or no per picture cannot tell v from
r1. "k of n people said it" can, as in ecology's occupancy models, since all n saw the same picture.

Each thing has two unknowns, a level of presence and a level of relevance, so their posterior is computed on a grid.
With more freedom than that, presence learns to copy the mentions.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax
from scipy.stats import betabinom, binom, norm, rankdata

# These were chosen on one half of the photographs of benchmarks/reporting_bias.py, which reports on the other.
PATCH_WEIGHT, WHOLE_WEIGHT, USUAL_LEVEL = 47.6, 36.3, -8.2  # from CLIP's cosines to a noisy-OR
PRESENCE_SPREAD, RELEVANCE_SPREAD = 1.0, 1.2  # how much things differ in their levels
MISTAKEN = 0.002  # r0
MODEL_ERROR = 0.6  # in the logarithm of a thing's unmentioned cases; more pictures do not shrink it

PRESENCE_LEVELS, RELEVANCE_LEVELS = np.linspace(-5, 5, 51), np.linspace(-8, 3, 45)
CONCENTRATIONS = (1, 2, 4, 8, 16)  # the lower, the more one picture's viewers agree on what is worth saying
# How much more a thing is mentioned when it is plainer to see. Above these, faint cases that are not there get counted.
PROMINENCES = (0, 0.2, 0.4, 0.55)
EVIDENCE_STEP = 0.2


def patch_evidence(cells: np.ndarray, things: np.ndarray) -> np.ndarray:
    """Score one picture's grid against each thing's text embedding. Summing the patches' rates makes a noisy-OR."""
    return logsumexp(PATCH_WEIGHT * cells.astype(np.float32) @ things.T, axis=0)


def evidence_from(patches: np.ndarray, whole: np.ndarray, things: np.ndarray) -> np.ndarray:
    """Combine the patches' evidence with the whole picture's, into an array of pictures by things."""
    return patches + WHOLE_WEIGHT * whole @ things.T + USUAL_LEVEL


def separation(evidence: np.ndarray, said: np.ndarray) -> np.ndarray:
    """Return each thing's chance that a picture where it was said has more evidence than one where it was not."""
    yes, no = (said > 0).sum(0), (said == 0).sum(0)
    wins = (rankdata(evidence, axis=0) * (said > 0)).sum(0) - yes * (yes + 1) / 2
    return np.where(no > 0, wins / np.maximum(yes * no, 1), 1)


class Fitted(NamedTuple):
    presence: np.ndarray  # pictures by things, given the picture and what was said of it
    relevance: np.ndarray  # r1, likewise
    unsaid: np.ndarray  # draws by things: in how many pictures it is present, and nobody said so


class _Habits(NamedTuple):
    """How people write in this dataset, as fitted to all things together."""

    concentration: float
    prominence: float


class _Thing:
    """One thing's data. Pictures with equal evidence and counts are one case, so more of them cost little."""

    def __init__(self, evidence: np.ndarray, said: np.ndarray, answers: np.ndarray) -> None:
        rows = np.column_stack([np.round(evidence / EVIDENCE_STEP), said, answers])
        cases, self.case_of, self.times = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
        self.evidence, self.said, self.answers = cases[:, 0] * EVIDENCE_STEP, cases[:, 1], cases[:, 2]
        self.presence = -np.expm1(-np.exp(self.evidence + PRESENCE_LEVELS[:, None, None])).clip(-0.999, -1e-6)
        self.if_absent = (1 - self.presence) * binom.pmf(self.said, self.answers, MISTAKEN)

    def relevance(self, habits: _Habits) -> np.ndarray:
        return expit(habits.prominence * self.evidence + RELEVANCE_LEVELS[:, None]).clip(1e-6, 1 - 1e-6)

    def if_present(self, habits: _Habits) -> np.ndarray:
        yes = self.relevance(habits) * habits.concentration
        return self.presence * betabinom.pmf(self.said, self.answers, yes, habits.concentration - yes).clip(1e-300)

    def log_likelihood(self, habits: _Habits) -> np.ndarray:
        """Return the log-likelihood by level of presence and level of relevance, with the prior on the first."""
        prior = norm.logpdf(PRESENCE_LEVELS, scale=PRESENCE_SPREAD)[:, None]
        return np.log(self.if_present(habits) + self.if_absent) @ self.times + prior


def _likeliest(things: list[_Thing]) -> tuple[_Habits, np.ndarray]:
    """Find the habits that explain the counts best, and each thing's posterior under them."""
    priors = norm.logpdf(RELEVANCE_LEVELS, RELEVANCE_LEVELS[:, None], RELEVANCE_SPREAD)
    priors -= logsumexp(priors, axis=1, keepdims=True)  # a row for each level that might be the usual one

    @cache
    def tried(habits: _Habits) -> tuple[float, np.ndarray]:
        likelihoods = np.array([thing.log_likelihood(habits) for thing in things])
        fits = logsumexp(logsumexp(likelihoods, axis=1) + priors[:, None], axis=2).sum(1)
        return fits.max(), softmax(likelihoods + priors[fits.argmax()], axis=(1, 2))

    habits = _Habits(CONCENTRATIONS[2], PROMINENCES[2])
    for name, values in [("concentration", CONCENTRATIONS), ("prominence", PROMINENCES)] * 2:
        habits = max((habits._replace(**{name: value}) for value in values), key=lambda each: tried(each)[0])
    return habits, tried(habits)[1]


def fit(evidence: np.ndarray, said: np.ndarray, answers: np.ndarray, *, draws: int = 1000, seed: int = 0) -> Fitted:
    """Fit presence and relevance. `said` is pictures by things: how many of a picture's `answers` name the thing."""
    things = [_Thing(evidence[:, n], said[:, n], answers) for n in range(said.shape[1])]
    (habits, posteriors), rng = _likeliest(things), np.random.default_rng(seed)
    presence, relevance, unsaid = [], [], []
    for thing, posterior in zip(things, posteriors, strict=True):
        present = thing.if_present(habits)
        chances = (present / (present + thing.if_absent)).reshape(posterior.size, -1)
        presence.append((posterior.ravel() @ chances)[thing.case_of])
        relevance.append((posterior.sum(0) @ thing.relevance(habits))[thing.case_of])
        silent, drawn = thing.said == 0, rng.choice(posterior.size, draws, p=posterior.ravel())
        own, odds = chances[drawn][:, silent], rng.lognormal(0, MODEL_ERROR, (draws, 1))
        unsaid.append(rng.binomial(thing.times[silent], (own * odds / (own * odds + 1 - own)).clip(0, 1)).sum(1))
    return Fitted(*(np.column_stack(each) for each in (presence, relevance, unsaid)))
