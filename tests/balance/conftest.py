import numpy as np
import pytest

from collector.models import Neighbourhood
from tests.support.gallery import MIXED, POSITIVE, import_rows, make_gallery


@pytest.fixture
def districts(db):
    """Three districts of 25 paintings that are each other's neighbours: two all positive, one nearly balanced."""
    paintings = make_gallery(75, annotated=False)
    for number, painting in enumerate(paintings):
        district = [each.pk for each in paintings[number // 25 * 25 :][:25] if each != painting]
        Neighbourhood.objects.filter(pk=painting.pk).update(ids=np.array(district, "<i4").tobytes())
    import_rows(
        [painting.art_style, painting.name, emotion, "", 5]
        for number, painting in enumerate(paintings)
        for emotion in (POSITIVE if number < 50 else [POSITIVE, ["fear"] * 5, MIXED][number % 3])
    )
    return {painting.pk: number // 25 for number, painting in enumerate(paintings)}
