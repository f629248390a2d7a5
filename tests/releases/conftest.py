import pytest

from collector.models import Painting
from tests.support.gallery import copied_gallery

THINGS = "río jardín puente espejo valle cielo camino bosque puerto barco árbol".split()
SPANISH = [f"El {thing} oscuro del fondo me hace sentir una tristeza muy profunda" for thing in THINGS]


@pytest.fixture
def collected(db, make_study, person):
    """120 paintings, and answers of every kind from three people, one of them in Spanish."""
    paintings = copied_gallery(120, positive=50, negative=20)
    Painting.objects.filter(pk=paintings[0].pk).update(title="Dawn", artist="A. N.", rights="CC0")
    study = make_study(tasks_per_visit=12, languages=["en", "es"], pay="1.20")
    study.people = [person(), person(), person(**{"Accept-Language": "es", "User-Agent": "Mobile"})]
    for someone in study.people:
        someone.join(study.link)
        someone.answer(choice="none")
        if someone is study.people[2]:
            for text in SPANISH:
                someone.answer(utterance=text)
        someone.work()
    return study
