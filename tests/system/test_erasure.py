"""After a withdrawal, no file of a running server or of an updated backup holds the text."""

import contextlib
import sqlite3
import zipfile

import polars as pl
import pytest

from tests.support.people import Person, sentence
from tests.support.services import wait_until

SECRET = "quixotically"


def files_with_the_text(folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def backup_holds_the_text(folder):
    with zipfile.ZipFile(folder / "database.zip") as archive:
        tables = [pl.read_parquet(archive.read(name)) for name in archive.namelist() if name.endswith(".parquet")]
    return any(SECRET in table.write_json() for table in tables) or bool(files_with_the_text(folder))


def take_part(site):
    link = site.seed().study("--per-anchor", 20)
    site.serve()
    leaver, others = Person(site.url), [Person(site.url) for _ in range(3)]
    for someone in (leaver, *others):
        someone.join(link)
    while leaver.page.is_task:  # among others, so that the rows are spread over pages that split
        leaver.answer(utterance=f"{sentence()} {SECRET} {sentence()}")
        for someone in others:
            someone.answer()
    return leaver, leaver.open(f"{link}withdraw/")


def test_the_text_leaves_sqlites_files_while_the_server_runs(site):
    leaver, form = take_part(site)
    assert "diptych.sqlite3-wal" in files_with_the_text(site.home)
    leaver.send(form)
    wait_until(lambda: files_with_the_text(site.home) == [])


def test_a_long_read_only_delays_that(site):
    leaver, form = take_part(site)
    with contextlib.closing(sqlite3.connect(site.home / "diptych.sqlite3")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT COUNT(*) FROM collector_annotation").fetchall()
        assert "have been removed" in leaver.send(form).text
        assert (site.home / "log-holds-erased-text").exists()
    wait_until(lambda: files_with_the_text(site.home) == [])


@pytest.mark.parametrize("any_site", ["sqlite", pytest.param("postgresql", marks=pytest.mark.long)], indirect=True)
def test_an_updated_backup_loses_the_text_and_an_older_one_names_its_date(any_site, make_site, tmp_path):
    site, older, updated = any_site, tmp_path / "older", tmp_path / "updated"
    leaver, form = take_part(site)
    exported = site.folder / "earlier"
    site.run("export", exported)
    site.run("release")
    made_at = site.json("backup", older)["made_at"]
    site.run("backup", updated)
    leaver.send(form)
    assert "Release 1 holds withdrawn answers" in site.run("backup", updated).stdout
    site.python("from collector.releases.retraction import *; retract(Release.objects.get(), 'Withdrawn text')")
    site.run("backup", updated)
    assert (backup_holds_the_text(older), backup_holds_the_text(updated)) == (True, False)

    said = make_site().copy_of("pass").run("restore", older).stdout
    assert f"Withdrawals after {made_at[:16].replace('T', ' ')} UTC" in said
    restored = make_site().copy_of("pass")
    restored.run("restore", updated)
    assert restored.json("import_annotations", exported / "Contrastive.csv")["files"][0]["withdrawn"] == 10
