import numpy as np
import pytest

from collector.balance.campaign import imagined_campaign
from collector.balance.simulation import Crowd, simulate_study
from collector.balance.snapshot import load_snapshot
from collector.models import Study
from tests.support.gallery import copied_gallery


def test_the_limit_spreads_the_answers_and_fit_shows_its_price(db):
    copied_gallery(200, positive=60, negative=20)
    free, limited = (
        simulate_study(policy="adaptive", participant="selective", most_per_painting=limit)["curve"] for limit in (0, 5)
    )
    assert limited[-1]["most_on_one"] < free[-1]["most_on_one"] - 5
    assert limited[-1]["fit"] < free[-1]["fit"] - 0.02
    assert (limited[0]["fit"], all(0 < point["fit"] < 1 for point in limited[1:])) == (None, True)


@pytest.mark.parametrize(
    ("kind", "chance", "no_image"), [("standard", 0.1, 0.03), ("reluctant", 0.1, 0.43), ("reluctant", 0.5, 0.004)]
)
def test_fit_is_the_hidden_chance_and_only_the_reluctant_refuse_a_poor_grid(gallery, kind, chance, no_image):
    rng = np.random.default_rng(0)
    campaign = imagined_campaign(Study(), load_snapshot(), rng)
    crowd = Crowd(campaign, kind, 0.03, rng)
    crowd.negativity[:] = chance
    crowd.answer(rng.choice(np.flatnonzero(campaign.grids.signs > 0), 4000), campaign.picks)
    assert crowd.summed_fit / crowd.picked == pytest.approx(chance)
    assert 1 - crowd.picked / 4000 == pytest.approx(no_image, abs=0.02)
