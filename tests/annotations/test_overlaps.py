"""Files that share answers: the dataset is their union, whatever the order of importing and undoing."""

from collections import Counter
from functools import reduce

import pytest
from django.db import transaction
from hypothesis import example, given
from hypothesis import strategies as st

from collector.annotations import importing
from collector.annotations.importing import import_annotations
from collector.annotations.tallies import in_dataset
from collector.core.errors import InputError
from collector.crowd.study_state import set_state
from collector.imports.paintings import undo_import
from collector.models import Annotation, Source, Study
from collector.releases.dataset import Dataset
from collector.releases.freezing import freeze
from tests.support.audit import assert_consistent
from tests.support.gallery import LABELS, V1, import_rows, make_gallery, write_csv

HEADER = [*V1[:4], "language"]


def add(rows, **options):
    return import_rows([["S", *row] for row in rows], HEADER, **options)


def held():
    return Counter(in_dataset().values_list("painting__name", "utterance", "language"))


def union(files):
    """Each text as often as the file with most of it has it, and votes for the people who are left."""
    texts = reduce(Counter.__or__, (Counter(row for row in file if row[1]) for file in files), Counter())
    people = reduce(Counter.__or__, (Counter((name, "", code) for name, _, code in file) for file in files), Counter())
    return texts + (people - Counter((name, "", code) for name, _, code in texts.elements()))


answers = st.sampled_from([("", "en"), ("", "en"), ("", "ar"), ("x", "en"), ("y", "en"), ("ص", "ar")])
files = st.lists(st.tuples(st.sampled_from("ab"), answers).map(lambda row: (row[0], *row[1])), min_size=1, max_size=7)


@pytest.mark.slow
@given(steps=st.lists(files | st.integers(0, 5), min_size=2, max_size=6))
@example(steps=[[("a", "x", "en")], [("a", "", "en")], [("a", "x", "en"), ("a", "", "en")], 1, 0])
@example(steps=[[("a", "x", "en")], [("a", "", "en")], [("a", "x", "en"), ("a", "", "en")], 2])
def test_after_any_imports_and_undos_the_dataset_is_the_union_of_the_files_that_stand(db, steps):
    with transaction.atomic():
        standing = {}
        for step in steps:
            before = held().total()
            if isinstance(step, list):
                rows = [[name, "awe", text, code] for name, text, code in step]
                preview, report = add(rows, dry_run=True), add(rows)
                assert preview | {"file": report["file"], "source": report["source"]} == report
                assert report["added"] == held().total() - before
                standing |= {report["source"]: step} if report["source"] else {}
            elif standing:
                number = list(standing)[step % len(standing)]
                assert undo_import(number)["removed"] == before - held().total()
                del standing[number]
            assert held() == union(standing.values())
            assert_consistent()
        transaction.set_rollback(True)


VOTES = [["p", "awe", "", "en"], ["p", "awe", "", "en"], ["p", "awe", "", "ar"]]
TEXTS = [["p", "awe", text, "en"] for text in ("sun", "sea", "sky")]


def test_texts_fill_in_the_votes_of_their_language_and_undo_restores_them(db):
    add(VOTES)
    before, preview = held(), add(TEXTS, dry_run=True)
    assert (preview["added"], preview["filled_in"], preview["already_held"], held()) == (1, 2, 0, before)
    report = add(TEXTS)
    assert set(held().elements()) == {("p", "", "ar"), ("p", "sun", "en"), ("p", "sea", "en"), ("p", "sky", "en")}
    assert undo_import(report["source"]) == {"file": report["file"], "removed": 1, "kept": 2}
    assert held() == before


def test_line_ends_and_kinds_of_space_do_not_make_another_answer(db):
    add([["p", "awe", "a café\nat night", "en"]])
    assert add([["p", "awe", " a\xa0cafe\u0301\r\nat night", "en"]])["added"] == 0


def test_a_collected_answer_and_an_imported_vote_are_two_people(gallery, make_study, person):
    someone = person()
    someone.join(make_study().link)
    someone.answer()
    own = Annotation.objects.get(source=None)
    row = [own.painting.art_style, own.painting.name, LABELS[own.emotion], "", "new", *own.anchor.key.split("/")]
    assert import_rows([row], [*V1[:4], "version", "anchor_art_style", "anchor_painting"])["added"] == 1


def test_a_contrastive_row_without_its_anchor_is_the_same_answer(db):
    """The ArtEmis authors' preprocessing drops the anchors of the paintings that it sets aside."""
    bare, header = ["S", "p", "awe", "sun", "new"], [*V1[:4], "version"]
    import_rows([bare], header)
    assert import_rows([[*bare, "S", "q"]], [*header, "anchor_art_style", "anchor_painting"])["filled_in"] == 1
    assert import_rows([[*bare, "rest"]], [*header, "split"])["added"] == 0
    assert list(in_dataset().values_list("anchor__key", flat=True)) == ["S/q"]


def test_an_import_that_dies_while_filling_in_doubles_nothing_and_is_finished_next_time(db, tmp_path, monkeypatch):
    add(VOTES[:2])
    path = write_csv(tmp_path / "texts.csv", [["S", *row] for row in TEXTS], HEADER)
    with monkeypatch.context() as patch:
        patch.setattr(importing, "apply_changes", lambda changes: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            import_annotations([path])
    assert held().total() == 3
    import_annotations([path])
    assert (set(held()), Source.objects.count()) == ({("p", text, "en") for text in ("sun", "sea", "sky")}, 2)
    assert_consistent()


def test_a_later_file_brings_its_split_to_rows_that_are_held(db):
    rows = [["S", f"p{number}", "awe", "sun"] for number in range(20)]
    import_rows(rows, V1[:4])
    drawn = set(Dataset().rows["split"])
    report = import_rows([[*row, "val"] for row in rows], [*V1[:4], "split"])
    assert (report["added"], set(Dataset().rows["split"])) == (0, {"val"})
    undo_import(report["source"])
    assert set(Dataset().rows["split"]) == drawn != {"val"}
    released = freeze().manifest["splits"]
    late = import_rows([[*row, "val"] for row in rows], [*V1[:4], "split"])
    assert late["splits_overruled"] == 20 - released["val"] > 0


@pytest.mark.parametrize("state", ["open", "paused"])
def test_the_votes_that_a_study_shows_stay_until_it_closes_and_it_reopens_only_with_them(gallery, make_study, state):
    source, study = Source.objects.get(), make_study()
    rows = [[*row.painting.key.split("/"), LABELS[row.emotion], row.utterance, 5] for row in in_dataset()]
    set_state(study, Study.State(state))
    undo_import(import_rows([["Baroque", "p0", "fear", "came later", 1]])["source"])
    with pytest.raises(InputError, match=f"{study.slug} shows participants votes .* 20 of its paintings"):
        undo_import(source.pk)
    assert in_dataset().count() == 200

    set_state(study, Study.State.CLOSED)
    undo_import(source.pk)
    with pytest.raises(InputError, match="have since been removed"):
        set_state(study, Study.State.OPEN)
    first = import_rows(rows)
    assert set_state(study, Study.State.OPEN)
    import_rows(rows[::-1])
    assert undo_import(first["source"])["kept"] == 200


def test_a_withdrawn_vote_does_not_keep_a_study_from_reopening(db, make_study, person):
    make_gallery(annotated=False)
    someone, first = person(), make_study(kind="first-impression")
    someone.join(first.link)
    someone.answer(emotion="awe")
    study = make_study(min_first_impressions=1)
    set_state(study, Study.State.CLOSED)
    someone.send(someone.open(f"{first.link}withdraw/"))
    assert not in_dataset().exists()
    assert set_state(study, Study.State.OPEN)
