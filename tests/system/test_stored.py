"""What an earlier version stored opens whole in this one."""

import hashlib
import json

import pytest

from tests.support.people import Person
from tests.support.services import wait_until
from tests.support.site import read_csv
from tests.support.stored import unpack

FORMATS = ["format-1"]
TABLES = ["combined_artemis.csv", "no_image_available.csv"]


def check_whole(site, stored):
    for name in TABLES:
        assert site.exported(name) == read_csv(stored / "expected" / name) != []
    release = site.home / "files/releases/1"
    for checksum, name in map(str.split, (release / "SHA256SUMS").read_text().splitlines()):
        assert hashlib.sha256((release / name).read_bytes()).hexdigest() == checksum
    assert site.query("SELECT username FROM auth_user") == [("keeper",)]
    assert [float(pay) for (pay,) in site.query("SELECT pay FROM collector_visit")] == [1.25, 1.25]

    before = len(site.exported())
    [(token,)] = site.query("SELECT token FROM collector_study")
    site.serve()
    someone = Person(site.url)
    someone.join(f"{site.url}/s/{token}/")
    assert "typing.js" not in someone.page.text
    someone.work()
    assert len(site.exported()) == before + 3
    assert site.query("SELECT COUNT(*) FROM collector_visit WHERE agreed_to_typing_evidence") == [(0,)]
    assert "ChatGPT" not in str(site.query("SELECT texts FROM collector_textversion"))


@pytest.mark.parametrize("name", FORMATS)
def test_a_stored_database_is_migrated_and_collects_on(make_site, site, name):
    earlier = make_site()
    check_whole(earlier, unpack(name, earlier.folder))
    # SQLite ignores a partial index whose condition an earlier Django spelled differently.
    partial = "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql LIKE '%WHERE%' ORDER BY name"
    assert earlier.query(partial) == site.query(partial) != []


@pytest.mark.long  # the test of an installation in mid-study restores a backup there too
@pytest.mark.parametrize("name", FORMATS)
def test_a_stored_backup_is_restored_on_postgresql(make_site, postgres, tmp_path, name):
    stored, site = unpack(name, tmp_path / "stored"), make_site(DATABASE_URL=postgres.new_database())
    site.run("stats")  # so that the schema is ahead of the backup's
    site.run("restore", stored / "backup")
    check_whole(site, stored)


@pytest.mark.parametrize("how", ["in place", "restored on sqlite", "restored on postgresql"])
def test_an_installation_in_mid_study_goes_on_as_it_was(make_site, request, tmp_path, how):
    """It has own texts in two languages, a visit under way, a blind check, a draft, Chinese votes and queued jobs."""
    database = {"DATABASE_URL": request.getfixturevalue("postgres").new_database()} if "postgresql" in how else {}
    site = make_site(**database)
    stored = unpack("format-1-busy", site.folder if how == "in place" else tmp_path / "stored")
    if how != "in place":
        site.run("restore", stored / "backup")

    site.run("export", site.folder / "now", "--only", "artemis")
    tables = [path.relative_to(stored / "expected") for path in (stored / "expected").rglob("*.csv")]
    assert len(tables) == 10
    assert [
        name
        for name in tables
        if (site.folder / "now" / name).read_bytes() != (stored / "expected" / name).read_bytes()
    ] == []
    figures = site.json("stats")
    assert set(figures.pop("languages")) == {"en", "es", "zh"}
    assert figures == json.loads((stored / "expected/stats.json").read_text())

    own = {"consent": "Our own\nterms", "questions": ["Often? | Yes | No", "Why?"], "debrief": "Our thanks"}
    pilot, draft = (site.json("show_study", slug) for slug in ("pilot", "later"))
    assert (pilot["title"], pilot["texts"], pilot["votes_from"]) == ("Our study", {"en": own, "es": own}, ["all"])
    assert (draft["texts"], draft["votes_from"]) == ({"en": {"instructions": "Our way"}}, ["all"])

    queued = site.query("SELECT id FROM collector_job WHERE state = 'queued'")
    assert len(queued) == 4  # without the statistics and the forecast, which are asked for again
    site.serve()
    links = {slug: f"/s/{token}/" for slug, token in site.query("SELECT slug, token FROM collector_study")}
    [(visit,)] = site.query("SELECT token FROM collector_visit WHERE language = 'es'")
    someone = Person(site.url)
    assert "Tarea 2 de 12" in someone.open(f"{links['pilot']}?resume={visit}").text
    assert "Often?" in someone.work().text
    assert "Our thanks" in someone.send().text
    assert len(Person(site.url).join(links["pilot-check-1"]).values("emotion")) == 9
    wait_until(lambda: not site.query(f"SELECT 1 FROM collector_job WHERE state <> 'done' AND id <= {max(queued)[0]}"))
    assert "Asked for before" in (site.home / "files/releases/1/README.md").read_text()
