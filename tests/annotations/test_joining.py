"""Joining a name to a picture loses nothing, and can be undone."""

import pytest
from django.core.management import call_command

from collector.annotations.importing import import_annotations
from collector.annotations.merging import apply_pairs, undo_joins
from collector.annotations.tallies import in_dataset
from collector.core.errors import InputError
from collector.models import Assignment, Join, Painting
from collector.pictures.hiding import set_hidden
from collector.pictures.names import aliases
from collector.releases.export import export
from collector.releases.freezing import freeze
from collector.releases.options import Options
from tests.imports.test_pictures import save
from tests.support.audit import assert_consistent
from tests.support.gallery import V1, import_rows
from tests.support.importing import store

WITH_ANCHOR = [*V1[:4], "anchor_art_style", "anchor_painting"]


def join(name, picture):
    apply_pairs([(Painting.objects.get(key=name).pk, Painting.objects.get(key=picture).pk)])
    return Join.objects.get(key=name).pk


def state():
    rows = sorted(in_dataset().values_list("painting__key", "utterance", "anchor__key"), key=str)
    return rows, set(Painting.objects.values_list("key", "name", "width", "hidden", "spelled_by_table")), aliases()


@pytest.fixture
def scan(db, tmp_path):
    save(tmp_path / "S/scan-7.jpg")
    store(tmp_path)
    return Painting.objects.get()


@pytest.mark.parametrize("picture_is_annotated", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_undoing_joins_in_any_order_restores_rows_names_and_hiding(scan, picture_is_annotated, order):
    import_rows([["S", "scan-7", "awe", "sun", 1]] * picture_is_annotated)
    import_rows([["S", "dawn", "awe", "sun", "", ""], ["S", "other", "fear", "cold", "S", "dawn"]], WITH_ANCHOR)
    import_rows([["S", "aube", "awe", "sun", 1], ["S", "aube", "awe", "mist", 1]])
    set_hidden([Painting.objects.get(key="S/dawn").pk], hidden=True)
    before = state()
    joins = [join(name, Painting.objects.get(pk=scan.pk).key) for name in ("S/dawn", "S/aube")]
    scan.refresh_from_db()
    assert (scan.hidden, sorted(in_dataset().filter(painting=scan).values_list("utterance"))) == (
        True,
        [("mist",), ("sun",)],
    )
    for pk in joins[::order]:
        assert (undo_joins([pk]), undo_joins([pk])) == (1, 0)
        assert_consistent()
    assert state() == before


def test_rows_imported_under_the_joined_name_go_back_with_it(scan):
    import_rows([["S", "dawn", "awe", "sun", 1]])
    call_command("match_names", join=["S/dawn", "S/scan-7.jpg"])
    import_rows([["S", "dawn", "fear", "later", 1], ["S", "scan-7", "fear", "the picture's own", 1]])
    call_command("match_names", undo="S/dawn")
    assert state()[0] == sorted(
        [("S/dawn", "sun", None), ("S/dawn", "later", None), ("S/scan-7", "the picture's own", None)], key=str
    )


@pytest.mark.parametrize(("of_name", "of_picture"), [("test", "train"), ("train", "test")])
def test_a_join_after_a_release_trains_on_nothing_that_was_held_out_and_is_counted(scan, of_name, of_picture):
    import_rows([["S", "dawn", "awe", "sun", of_name], ["S", "scan-7", "awe", "sea", of_picture]], [*V1[:4], "split"])
    freeze()
    pk = join("S/dawn", "S/scan-7")
    manifests = [freeze().manifest for _ in range(2)]
    assert [(each["splits"]["test"], each["paintings_that_changed_split"]) for each in manifests] == [(2, 1), (2, 0)]
    undo_joins([pk])
    assert freeze().manifest["splits"]["test"] == 2


def test_a_join_whose_votes_a_study_shows_stays(gallery, make_study):
    import_rows([["Baroque", "typo", "awe", f"text {number}", 1] for number in range(9)])
    pk = join("Baroque/typo", "Baroque/p30")
    make_study()
    before = state()
    with pytest.raises(InputError, match="Close the study first"):
        undo_joins([pk])
    assert state() == before


def test_the_console_shows_the_picture_joins_by_hand_and_undoes_it(scan, tab, tmp_path):
    save(tmp_path / "S/other.jpg")
    store(tmp_path)
    import_rows([["S", "dawn", "awe", "a <red> sky", 1]])
    page = tab("names")
    assert "S/scan-7 has a picture already" in page.press("Look at the pair", name="S/scan-7", picture="S/dawn").text
    pair, old_tab = (page.press("Look at the pair", name="S/dawn", picture=name) for name in ("S/scan-7", "S/other"))
    assert (scan.digest in pair.text, "a &lt;red&gt; sky" in pair.response.text) == (True, True)
    joined = pair.press("Join these two")
    assert in_dataset().get().painting_id == scan.pk
    assert "has changed since your page" in old_tab.press("Join these two").said("error")[0]
    assert joined.press("Undo").said("success") == ["The name has its rows back."]
    assert in_dataset().get().painting.digest == ""


def test_an_export_that_was_imported_during_a_join_does_not_keep_it_alive(scan, tmp_path):
    import_rows([["S", "scan-7", "fear", "its own", 1], ["S", "dawn", "awe", "sun", 1]])
    before, pk = state(), join("S/dawn", "S/scan-7")
    export(tmp_path / "out", Options(), only="combined")
    import_annotations([tmp_path / "out/combined_artemis.csv"])
    undo_joins([pk])
    assert state() == before


def test_a_picture_is_hidden_for_as_long_as_any_hidden_name_is_joined_to_it(scan):
    import_rows([["S", name, "awe", name, 1] for name in ("scan-7", "a", "b")])
    set_hidden(Painting.objects.filter(digest="").values_list("pk", flat=True), hidden=True)
    hidden = []
    for pk in [join(name, "S/scan-7") for name in ("S/a", "S/b")]:
        undo_joins([pk])
        hidden.append(Painting.objects.get(pk=scan.pk).hidden)
    assert hidden == [True, False]


@pytest.mark.parametrize("withdraws", [False, True])
def test_an_export_from_before_an_undo_adds_nothing_and_brings_back_no_withdrawn_text(
    gallery, make_study, person, tmp_path, withdraws
):
    someone, study = person(), make_study()
    task = someone.join(study.link)
    shown = Painting.objects.filter(pk__in=[task.candidates[0], Assignment.objects.get().anchor.painting_id])
    shown.update(spelled_by_table=False)  # so that each takes the name that is joined to it
    import_rows([["S", f"wrong-{each.pk}", "awe", "a stranger's words", 1] for each in shown])
    joins = [join(f"S/wrong-{each.pk}", each.key) for each in shown]
    someone.answer()
    export(tmp_path, Options(), only="combined")
    if withdraws:
        someone.send(someone.open(f"{study.link}withdraw/"))
    undo_joins(joins)
    Painting.objects.filter(art_style="S").update(digest="f" * 32)  # the right pictures have come
    before = state()
    [report] = import_annotations([tmp_path / "combined_artemis.csv"])["files"]
    assert (report["added"], report["withdrawn"], state()) == (0, withdraws, before)
