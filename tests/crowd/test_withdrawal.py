"""Withdrawal is final."""

import polars as pl
import pytest
from django.urls import reverse

from collector.annotations.importing import import_annotations
from collector.annotations.tallies import in_dataset
from collector.imports.reports import describe_annotations
from collector.models import Annotation, ErasedText, Painting, Release, Source, UpsettingPainting
from collector.releases.export import export
from collector.releases.freezing import freeze
from collector.releases.options import Options
from tests.support.audit import assert_consistent, collected
from tests.support.gallery import import_rows

TEXT = "- The grey field, so abandoned, reminds me of Ødegård"


@pytest.fixture
def leaver(gallery, make_study, person):
    someone, study = person(), make_study()
    task = someone.join(study.link)
    someone.answer(utterance=TEXT)
    someone.painting, someone.emotion = Painting.objects.get(pk=task.candidates[0]), task.values("emotion")[0]
    someone.address = f"{study.link}withdraw/"
    someone.withdraw = lambda: someone.send(someone.open(someone.address))
    return someone


def copies():
    return in_dataset().filter(utterance__icontains="so abandoned").count()


@pytest.mark.parametrize(
    "name", ["combined_artemis.csv", "Contrastive.csv", "combined_for_spreadsheets.csv", "annotations.parquet"]
)
def test_importing_an_earlier_export_does_not_bring_the_text_back(leaver, tmp_path, name):
    export(tmp_path, Options())
    leaver.withdraw()
    report = import_annotations([tmp_path / name])
    assert [report["files"][0][count] for count in ("added", "withdrawn")] == [0, 1]
    assert "their authors withdrew or replaced them: 1." in "\n".join(describe_annotations(report))
    assert copies() == 0
    assert [len(digest) for digest in ErasedText.objects.values_list("digest", flat=True)] == [64]


def test_a_tidied_text_or_a_garbled_name_stays_out_but_not_the_same_words_on_another_painting(leaver, gallery):
    leaver.withdraw()
    painting, other = leaver.painting, next(each for each in gallery if each != leaver.painting)
    tidied = "the grey field so abandoned reminds me of ødegård"
    report = import_rows(
        [
            [painting.art_style, painting.name, leaver.emotion, tidied, 1],
            [painting.art_style, f"{painting.name}Ã©", leaver.emotion, TEXT, 1],
            [other.art_style, other.name, leaver.emotion, TEXT, 1],
        ]
    )
    assert (report["added"], report["withdrawn"], in_dataset().last().painting) == (1, 2, other)


def test_a_copy_that_was_imported_before_the_withdrawal_goes_too(leaver, tmp_path):
    export(tmp_path, Options())
    assert import_annotations([tmp_path / "combined_for_spreadsheets.csv"])["files"][0]["added"] == 0
    report = import_rows([[*leaver.painting.key.split("/"), leaver.emotion, TEXT.upper(), 1]])
    for number in range(2):  # the second is stored as a repeat
        import_rows([["Baroque", "garbledÃ©", leaver.emotion, TEXT, number]])
    assert copies() == 3
    leaver.withdraw()
    assert (copies(), Source.objects.get(pk=report["source"]).rows) == (0, 0)
    assert not Annotation.objects.filter(utterance__icontains="so abandoned").exists()
    assert_consistent()


def test_the_next_release_lacks_it_and_the_last_cannot_be_made_public(leaver, admin, settings):
    release = freeze()
    assert "researchers may have downloaded" in leaver.withdraw().text
    page = admin.post(reverse("admin:change-release", args=[release.pk]), {"public": "1"}, follow=True)
    assert ("answers that were withdrawn" in page.text, Release.objects.get().public) == (True, False)
    assert TEXT not in pl.read_parquet(settings.HOME / "files" / freeze().folder / "annotations.parquet")["utterance"]


def test_somebody_whose_text_is_public_is_told_before_and_after(leaver, make_study, person):
    assert "already in a" not in leaver.open(leaver.address).text
    freeze()
    Release.objects.update(public=True)
    assert "already in a public release" in leaver.open(leaver.address).text
    assert "already in a public release" in leaver.send().text


def test_without_the_visits_cookie_nothing_is_removed_and_the_page_says_so(leaver):
    form = leaver.open(leaver.address)
    leaver.client.cookies.delete("visit")
    for page in (leaver.send(form), leaver.open(leaver.address)):
        assert (page.status, "Nothing has been removed" in page.text) == (404, True)
    assert len(collected()) == 1


def test_an_old_tab_is_told_that_its_text_is_not_saved_and_what_upset_them_is_forgotten(leaver):
    task = leaver.answer(exit="upsetting")
    leaver.withdraw()
    page = leaver.answer(task, utterance="These words come far too late")
    assert (page.status, "You have withdrawn" in page.text, "too late</textarea>" in page.text) == (410, True, True)
    assert (collected(), UpsettingPainting.objects.count()) == ([], 0)
