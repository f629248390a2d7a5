"""A second file with a painting's style and name."""

import pytest
from PIL import Image, ImageDraw, ImageEnhance

from collector.collecting.tasks import unpack
from collector.core.errors import InputError
from collector.imports.change_log import revert
from collector.imports.paintings import import_paintings, undo_import
from collector.models import Anchor, Annotation, Assignment, Painting, Source
from collector.pictures.likeness import is_same_picture
from tests.imports.test_pictures import save, scene
from tests.support.gallery import import_rows, write_csv
from tests.support.importing import store


def dot_at(x):
    image = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(image).ellipse((x, 80, x + 25, 105), "navy")
    return image


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (scene(1), scene(1, (1600, 1200)), True),
        (scene(1), ImageEnhance.Brightness(scene(1).crop((9, 4, 310, 236))).enhance(1.15), True),
        (Image.new("RGB", (60, 40), "red"), Image.new("RGB", (600, 400), "red"), True),
        (scene(1), scene(2), False),
        (scene(1), scene(1).transpose(Image.Transpose.FLIP_LEFT_RIGHT), False),
        (scene(1), scene(1).crop((0, 0, 160, 120)), False),
        (Image.new("RGB", (60, 40), "red"), Image.new("RGB", (60, 40), "crimson"), False),
        (dot_at(50), dot_at(200), False),
    ],
)
def test_a_new_scan_is_the_same_picture_and_nothing_else_is(first, second, same):
    assert is_same_picture(first, second) == is_same_picture(second, first) == same


@pytest.fixture
def river(db, tmp_path):
    save(tmp_path / "corot/rivers/01.jpg", scene(1))
    save(tmp_path / "sisley/rivers/01.jpg", scene(2))
    store(tmp_path / "corot")
    Painting.objects.update(title="Ford")
    return Painting.objects.get()


def now():
    return Painting.objects.values_list("digest", "title").get(key="rivers/01")


def test_an_annotated_painting_takes_a_better_scan_and_no_other_picture(river, tmp_path):
    import_rows([["rivers", "01", "awe", "", 1]])
    [skipped] = store(tmp_path / "sisley").skipped
    assert ("a different picture than rivers/01" in skipped["reason"], now()) == (True, (river.digest, "Ford"))
    for poorer in (scene(1, (160, 120)), scene(1, (640, 480)).convert("L")):
        save(tmp_path / "copies/rivers/01.png", poorer)
        assert (store(tmp_path / "copies").changed, now()[0]) == (0, river.digest)
    save(tmp_path / "rescans/rivers/01.tif", scene(1, (1280, 960)))
    assert (store(tmp_path / "rescans").changed, Painting.objects.get().width, now()[1]) == (1, 1280, "Ford")


def test_a_painting_that_was_only_in_a_grid_is_kept_too(gallery, make_study, person, tmp_path):
    person().join(make_study().link)
    Annotation.objects.all().delete()
    shown = {*unpack(Assignment.objects.get().candidates)}
    free = [each for each in gallery if not Anchor.objects.filter(painting=each).exists()]
    pair = [next(each for each in free if (each.pk in shown) == wanted) for wanted in (True, False)]
    for painting in pair:
        save(tmp_path / f"{painting.key}.jpg", scene(3))
    store(tmp_path)
    assert [Painting.objects.get(pk=each.pk).width for each in pair] == [120, 320]


def test_an_unused_painting_is_replaced_without_its_title_and_undo_brings_both_back(river, tmp_path):
    assert (store(tmp_path / "sisley").changed, now()[1]) == (1, "")
    source, answers = Source.objects.latest("pk"), import_rows([["rivers", "01", "awe", "", 1]])
    with pytest.raises(InputError, match="a different picture under the annotations of rivers/01"):
        revert(source)
    undo_import(answers["source"])
    revert(source)
    assert now() == (river.digest, "Ford")


def test_the_row_of_a_refused_picture_does_not_reach_the_painting_of_that_name(river, tmp_path):
    import_rows([["rivers", "01", "awe", "", 1]])
    save(tmp_path / "sisley/rivers/02.jpg")
    sheet = write_csv(tmp_path / "sheet.csv", [["rivers/01.jpg", "Flood"]], ["file_name", "title"])
    report = import_paintings(tmp_path / "sisley", metadata=sheet, dry_run=True)
    assert (len(report["skipped"]), report["metadata"]["matched"]) == (1, 0)
