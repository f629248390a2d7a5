"""Which paintings a study asks about, worked out once from the first impressions."""

import numpy as np
import polars as pl
from django.db.models import IntegerField
from django.db.models.functions import Coalesce

from collector.annotations.votes import Tallies, Voters, load_tallies
from collector.collecting.kinds import kind_of
from collector.collecting.kinds.base import Pool
from collector.core.database import snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.languages.codes import base_language
from collector.models import Painting, Study
from collector.pictures.filters import check_filters, within

# Adaptive plans count their turns from 0, ahead of all of these.
FIRST_RESTING_TURN = 1e9


def plan_anchors(study: Study, rng: np.random.Generator | None = None) -> pl.DataFrame:
    """Return the columns of the anchor table that depend on the paintings, in the order of leasing.

    It also sets the study's `vote_languages`, without saving them.
    """
    rng = rng or np.random.default_rng()
    with snapshot():
        if not Painting.objects.exclude(digest="").exists():
            raise InputError("There are no paintings yet. Import some first.", by_command="Use import_paintings.")
        check_filters(study)
        paintings = read_frame(
            within(study).order_by("pk"),
            painting_id=("pk", pl.Int32),
            hidden=pl.Boolean,
            group=(Coalesce("twin_group", "pk", output_field=IntegerField()), pl.Int32),
        )
        tallies = load_tallies()
        study.vote_languages = _vote_languages(study, tallies, paintings["painting_id"].to_numpy())
        first = tallies.votes(Voters.of(study)).first
        pool = Pool(
            paintings[rng.permutation(paintings.height)],
            first,
            tallies.labels,
            study.vote_languages or tallies.languages,
        )
        anchors = kind_of(study).choose_anchors(study, pool)
    if anchors.is_empty():
        raise InputError("No painting suits this kind of study.")
    if anchors["hidden"].all():
        raise InputError("Every painting that this study would show is hidden.")
    return anchors.select(
        "painting_id",
        "hidden",
        sign=anchors.get_column("sign", default=0),
        votes=pl.Series([",".join(map(str, counts)) for counts in first[anchors["painting_id"].to_numpy()].tolist()]),
        fixed_candidates=anchors.get_column("fixed_candidates", default=None),
    )


def _vote_languages(study: Study, tallies: Tallies, ids: np.ndarray) -> list[str]:
    """The languages that the study names, or else its own, or else their other regions. Empty means all."""
    if study.votes_from == [Study.ALL_LANGUAGES]:
        return []
    if silent := [language for language in study.votes_from if language not in tallies.languages]:
        held = ", ".join(tallies.languages) or "none"
        raise InputError(f"There are no votes in {', '.join(silent)}. The languages that have votes: {held}.")
    if study.votes_from:
        return study.votes_from
    bases = {base_language(language) for language in study.languages}
    exact = [language for language in study.languages if language in tallies.languages]
    related = [language for language in sorted(tallies.languages) if base_language(language) in bases]
    for own in filter(None, (exact, related)):
        # A few answers that were found to be in the study's language must not shut out all the other votes.
        if tallies.votes(Voters(first=tuple(own))).first[ids].sum(1).max(initial=0) >= kind_of(study).votes_needed(
            study
        ):
            return own
    return []
