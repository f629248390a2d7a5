"""Opens a study in which fresh people rate chosen and unchosen candidates, not knowing which is which."""

import random
from typing import Any

from collector.collecting.contrast import FEWEST_PAIRS
from collector.collecting.kinds.blind_check import BlindCheck
from collector.collecting.power import smallest_gaps
from collector.collecting.studies import create_study, settings_version
from collector.collecting.tasks import unpack
from collector.core.database import exclusive
from collector.core.errors import Conflict, InputError
from collector.crowd.prices import Prices, fee_percent
from collector.models import Assignment, Painting, Study

MOST_PAIRS = 5000
PER_PAINTING = 2
# The same people and the same pay, but none of the texts that may speak of opposite feelings.
INHERITED = (
    "recruiter",
    "id_parameter",
    "study_parameter",
    "signed_links",
    "workspace_id",
    "languages",
    "optional_explanation",
    "tasks_per_visit",
    "min_words",
    "max_characters",
    "checks",
    "typing_evidence",
    "pay",
    "currency",
    "fee_percent",
    "project_id",
)
INHERITED_TEXTS = ("consent", "content_notice")


def draw_pairs(study: Study, pairs: int, rng: random.Random) -> list[list[int]]:
    """Draw pairs, each of a random answer's choice, and a random other candidate of the same grid."""
    if not study.shows_neighbours:
        raise InputError("Only a contrastive study that has opened can have a blind check.")
    if not FEWEST_PAIRS <= pairs <= MOST_PAIRS:
        raise InputError(f"A blind check takes from {FEWEST_PAIRS} to {MOST_PAIRS:,} pairs.")
    answers = study.assignments.filter(status=Assignment.Status.ANSWERED, dropped=False, choice__hidden=False)
    ids = list(answers.order_by("pk").values_list("pk", flat=True))
    sample = Assignment.objects.filter(pk__in=rng.sample(ids, min(pairs, len(ids)))).order_by("pk")
    hidden = set(Painting.objects.filter(hidden=True).values_list("pk", flat=True))
    drawn = [
        [choice, rng.choice(others), -sign]
        for choice, candidates, sign in sample.values_list("choice", "candidates", "anchor__sign")
        if (others := sorted(set(unpack(candidates)) - hidden - {choice}))
    ]
    if len(drawn) < FEWEST_PAIRS:
        raise InputError(
            f"A blind check needs at least {FEWEST_PAIRS} contrastive answers; this study has {len(drawn)}."
        )
    return drawn


def estimate(study: Study, pairs: int) -> dict[str, Any]:
    """What a check would take, and detect. Pairs can share paintings, so it draws some to see."""
    return _described(study, draw_pairs(study, pairs, random.Random(0)))


def pairs_needed(study: Study, gap: float) -> dict[str, Any]:
    """The smallest check that detects this gap or, if there is none, the largest that there can be."""
    if not 0.01 <= gap <= 1:
        raise InputError("The gap to detect is from 1 to 100 points.")
    rng = random.Random(0)
    drawn = draw_pairs(study, MOST_PAIRS, rng)
    rng.shuffle(drawn)
    gaps = smallest_gaps(drawn, PER_PAINTING)
    needed = next((size for size in range(FEWEST_PAIRS, len(drawn) + 1) if gaps[size - 1] <= gap), None)
    return _described(study, drawn[:needed]) | {"enough": needed is not None}


def _described(study: Study, drawn: list[list[int]]) -> dict[str, Any]:
    paintings = len({pk for pair in drawn for pk in pair[:2]})
    prices = Prices(min(study.tasks_per_visit, paintings), 0, study.pay, fee_percent(study))
    cost = prices.cost(PER_PAINTING * paintings)
    return {
        "pairs": len(drawn),
        "smallest_gap": min(1.0, float(smallest_gaps(drawn, PER_PAINTING)[-1])),
        "ratings": cost["tasks"],
        "visits": cost["people"],
        "cost": cost["money"],
    }


def open_blind_check(
    study: Study,
    *,
    pairs: int = 150,
    per_anchor: int = PER_PAINTING,
    rng: random.Random | None = None,
    seen: int | None = None,
    seen_settings: str | None = None,
) -> Study:
    """Open a check of the study's choices. `seen` is how many checks the study had when the user was asked."""
    if seen_settings not in (None, settings_version(study)):
        raise Conflict("The study's settings have changed since the cost was shown, so no check was opened.")
    drawn = draw_pairs(study, pairs, rng or random.Random())
    slugs = (f"{study.slug[:38]}-check-{number}" for number in range(1, 10_000))
    with exclusive("blind-check"):
        if seen is not None and study.blind_checks.count() > seen:
            raise Conflict(f"{study.blind_checks.latest('pk')} has been opened meanwhile, so no other was.")
        return create_study(
            slug=next(slug for slug in slugs if not Study.objects.filter(slug=slug).exists()),
            kind=BlindCheck.name,
            texts={
                language: {name: text for name, text in own.items() if name in INHERITED_TEXTS}
                for language, own in study.texts.items()
            },
            checks_study=study,
            checked_pairs=drawn,
            per_anchor=per_anchor,
            allow_returning=False,
            **{name: getattr(study, name) for name in INHERITED},
        )
