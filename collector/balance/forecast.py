"""Works out how many tasks a study has before it, and what they would do to the balance."""

import math
import time
from copy import copy
from dataclasses import asdict
from typing import Any

import numpy as np
from django.utils import timezone
from scipy.special import betaincinv

from collector.annotations.votes import load_votes
from collector.balance.campaign import Campaign, imagined_campaign, load_campaign
from collector.balance.curves import Curves
from collector.balance.freshness import revisions
from collector.balance.progress import load_answers, picks_of, study_figures
from collector.balance.simulation import NO_IMAGE_RATE, REFRESH_EVERY, simulate
from collector.balance.snapshot import load_snapshot
from collector.balance.stored_forecasts import Forecast, basis_of, store_forecast
from collector.collecting.anchors import plan_anchors
from collector.collecting.kinds import kind_of
from collector.collecting.kinds.contrastive import Contrastive
from collector.collecting.kinds.first_impression import FirstImpression
from collector.core.database import Affects, snapshot
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.crowd.prices import steadied
from collector.labels.setup import current_labels
from collector.models import Study
from collector.pictures.filters import within

# The bias falls fastest at first, so the steps start short, at this share of the anchors, and then grow.
FIRST_STEP, GROWTH = 0.08, 0.15
# By this many tasks, the bias has nearly stopped falling.
MOST_PER_ANCHOR, MOST_IN_ANY_STUDY = 10, 5000
# Chance evens out within one run of a large study.
RUNS, LARGE = 5, 20_000
MOST_NO_IMAGE = 0.2  # before there are answers: what the simulation's reluctant participant comes to
FIGURES = ("anchors", "done", "places_left", "answers", "no_image", "median_seconds")


def refresh_forecast(*, study_id: int, progress: Progress = silent) -> None:
    if study := Study.objects.filter(pk=study_id).first():
        store_forecast(study, make_forecast(study, progress))


def make_forecast(study: Study, progress: Progress = silent) -> Forecast:
    """A draft that could not open gets a forecast that says why."""
    started, campaign = time.monotonic(), None
    with snapshot():
        forecast = Forecast(timezone.now(), basis_of(study), revisions().get(Affects.DATASET))
        try:
            campaign = (_imagine if study.state == Study.State.DRAFT else _read)(copy(study), forecast)
        except InputError as error:
            forecast.problem = str(error)
    if campaign:
        rates = _no_image_rates(forecast.figures["no_image"], forecast.figures["answers"])
        forecast.curves, forecast.no_image_rate = asdict(_curves(campaign, rates, progress)), rates[1]
        forecast.figures["bias"] = campaign.balance.bias(campaign.scope)
    forecast.took = time.monotonic() - started
    return forecast


def _read(study: Study, forecast: Forecast) -> Campaign | None:
    answers = load_answers(study)
    figures = study_figures(study, answers, current_labels())
    forecast.figures = {name: figures[name] for name in FIGURES}
    return load_campaign(study, load_snapshot(), picks_of(answers)) if study.shows_neighbours else None


def _imagine(draft: Study, forecast: Forecast) -> Campaign | None:
    campaign, rng = None, np.random.default_rng(0)
    if draft.kind in (Contrastive.name, FirstImpression.name):
        votes = load_votes().first[list(within(draft).filter(hidden=False).values_list("pk", flat=True))].sum(1)
        missing = draft.min_first_impressions - votes
        forecast.short_of_votes, forecast.votes_missing = int((missing > 0).sum()), int(missing.max(initial=0))
        if forecast.short_of_votes == len(votes):
            forecast.both_rounds, draft.kind, draft.votes_from = True, FirstImpression.name, []
    if kind_of(draft).shows_neighbours:
        campaign = imagined_campaign(draft, load_snapshot(), rng)
    anchors = len(campaign.ids) if campaign else plan_anchors(draft, rng).filter(hidden=False).height
    untouched: dict[str, Any] = dict.fromkeys(FIGURES, 0) | {"median_seconds": None}
    forecast.figures = untouched | {"anchors": anchors, "places_left": anchors * draft.per_anchor}
    return campaign


def _no_image_rates(without_image: int, answers: int) -> tuple[float, float, float]:
    """The low end, the rate itself and the high end. With answers, the ends are its 95% Jeffreys interval."""
    if not answers:
        return NO_IMAGE_RATE, NO_IMAGE_RATE, MOST_NO_IMAGE
    low, high = betaincinv(without_image + 0.5, answers - without_image + 0.5, [0.025, 0.975])
    rate = steadied(without_image / answers, answers, NO_IMAGE_RATE)
    return min(low, rate), rate, max(high, rate)


def _curves(campaign: Campaign, rates: tuple[float, float, float], progress: Progress) -> Curves:
    """Standard participants give the expected curve. The range takes in random pickers and very selective ones."""
    anchors, (low, real, high) = len(campaign.ids), rates
    tasks = min(int((campaign.free + campaign.leased).sum()), max(MOST_PER_ANCHOR * anchors, MOST_IN_ANY_STUDY))
    crowds = [("random", low), ("selective", high), *[("standard", real)] * (RUNS if tasks < LARGE else 1)]
    runs = []
    for seed, (participant, rate) in enumerate(crowds):
        progress("Simulating", seed, len(crowds))
        runs.append(
            simulate(
                campaign,
                adaptive=campaign.study.order == Study.Order.ADAPTIVE,
                tasks=tasks,
                rng=np.random.default_rng(seed),
                participant=participant,
                no_image_rate=rate,
                refresh_every=max(REFRESH_EVERY, math.ceil(FIRST_STEP * anchors)),
                growth=GROWTH,
            )
        )
    biases = np.array([[point["neighbourhood_bias"] for point in run] for run in runs])
    expected = biases[2:].mean(0)
    return Curves(
        [point["tasks"] for point in runs[0]], expected.tolist(), biases.min(0).tolist(), biases.max(0).tolist()
    )
