"""Nothing becomes public that may not be passed on."""

import pytest
from django.test import Client
from django.urls import reverse

from collector.annotations.importing import import_annotations
from collector.core.errors import InputError
from collector.imports.paintings import undo_import
from collector.models import Release, Source
from collector.releases.freezing import freeze
from collector.releases.publishing import set_public
from tests.imports.test_pictures import save
from tests.support.gallery import import_rows
from tests.support.importing import store
from tests.support.site import ROOT
from tests.support.tabs import Tab


def is_public(number):
    return Client().get(f"/releases/{number}/files/combined_artemis.csv").status_code == 200


def test_an_unmarked_import_blocks_it_and_the_collected_rows_are_offered_instead(collected, admin, run_jobs):
    freeze(title="Mine")
    page = Tab.at(admin, "/releases/1/")
    assert "Make public" not in page.text
    admin.post(reverse("admin:change-release", args=[1]), {"public": "1"})
    assert not is_public(1)
    page.press("Freeze a release of the collected rows only")
    assert run_jobs() == []
    Tab.at(admin, "/releases/2/").press("Make public")
    assert (is_public(2), Release.objects.get(pk=2).manifest["title"]) == (True, "Mine")
    assert b"imported remark" not in b"".join(Client().get("/releases/2/files/combined_artemis.csv"))


def test_marking_opens_the_way_and_unmarking_closes_it_again(gallery, admin, tab):
    freeze()
    marked = Tab.at(admin, "/releases/1/").press("Mark as shareable")
    marked.press("Make public")
    assert is_public(1)
    assert "Release 1 is private again." in tab("data").press("Unmark").said("success")[0]
    assert "not marked as shareable" in marked.press("Make public", csrfmiddlewaretoken="").said("error")[0]
    assert not is_public(1)


def test_the_mark_of_an_import_that_was_undone_can_still_be_taken_off(db, admin):
    report = import_rows([["S", "a", "awe", "sun", 1]], shareable=True)
    set_public(freeze(), True)
    undo_import(report["source"])
    Tab.at(admin, "/releases/1/").press("Unmark")
    assert not is_public(1)


def test_every_import_counts_even_one_that_was_undone_and_so_do_pictures(db, tmp_path):
    import_rows([["S", "a", "awe", "free to share", 1]], shareable=True)
    restricted = import_rows([["S", "a", "fear", "restricted", 1]])
    save(tmp_path / "S/a.jpg")
    store(tmp_path)
    first = freeze()
    undo_import(restricted["source"])
    for release in (first, freeze(pictures=True)):
        with pytest.raises(InputError, match="not marked as shareable"):
            set_public(release, True)
    assert set_public(freeze(), True)


def test_importing_a_file_again_can_mark_it(db):
    for options in ({"terms": "CC0"}, {"shareable": True}, {}):
        import_annotations([ROOT / "fixtures/artemis_v1.csv"], **options)
    assert list(Source.objects.values_list("terms", "shareable")) == [("CC0", True)]
