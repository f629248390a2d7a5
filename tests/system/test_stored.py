"""What an earlier version stored opens whole in this one."""

import hashlib
import json
import tarfile

import httpx
import pytest

from tests.support.people import Person
from tests.support.services import wait_until
from tests.support.site import ROOT, read_csv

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


def unpack(name, folder):
    with tarfile.open(ROOT / f"tests/stored/{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", FORMATS)
def test_a_stored_database_is_migrated_and_collects_on(make_site, name):
    site = make_site()
    check_whole(site, unpack(name, site.folder))


@pytest.mark.parametrize("name", FORMATS)
def test_a_migrated_database_has_the_very_indexes_of_a_new_one(make_site, site, name):
    """SQLite ignores a partial index whose condition an earlier Django spelled differently."""
    unpack(name, (earlier := make_site()).folder)
    earlier.run("stats")
    partial = "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql LIKE '%WHERE%' ORDER BY name"
    assert earlier.query(partial) == site.query(partial) != []


@pytest.mark.parametrize("name", FORMATS)
def test_a_stored_backup_is_restored_on_postgresql(make_site, postgres, tmp_path, name):
    stored, site = unpack(name, tmp_path / "stored"), make_site(DATABASE_URL=postgres.new_database())
    site.run("stats")  # so that the schema is ahead of the backup's
    site.run("restore", stored / "backup")
    check_whole(site, stored)


def test_an_admins_earlier_token_keeps_working_and_gains_nothing(make_site):
    site, digest = make_site(), hashlib.sha256(b"dpt_old").hexdigest()
    unpack("format-1", site.folder)
    site.query(
        f"""INSERT INTO collector_apitoken (user_id, name, digest, created_at)
        SELECT id, 'old', '{digest}', '2020-01-01 00:00:00' FROM auth_user"""
    )
    site.serve()
    with httpx.Client(base_url=site.url, headers={"Authorization": "Bearer dpt_old"}) as script:
        as_before = [script.get(path) for path in ("/api/v1/releases", "/releases/1/all.zip", "/metrics")]
        new = [script.get("/api/v1/studies/pilot"), script.post("/api/v1/releases", json={})]
    assert [each.status_code for each in as_before + new] == [200, 200, 200, 403, 403]


def test_an_earlier_skip_still_keeps_its_paintings_away_and_a_negative_time_is_forgotten(make_site):
    site = make_site()
    unpack("format-1", site.folder)
    [(pk, person, anchor, choice)] = site.query(
        """SELECT s.id, participant_id, painting_id, choice_id FROM collector_assignment s
        JOIN collector_anchor n ON n.id = anchor_id WHERE status = 'answered' LIMIT 1"""
    )
    site.query(f"UPDATE collector_assignment SET status = 'upsetting', seconds = -60 WHERE id = {pk}")
    site.run("stats")
    kept_away = site.query("SELECT participant_id, painting_id FROM collector_upsettingpainting")
    assert set(kept_away) == {(person, anchor), (person, choice)}
    assert site.query("SELECT id FROM collector_assignment WHERE seconds IS NULL AND ended_at IS NOT NULL") == [(pk,)]


def test_a_stored_answer_with_a_chatbots_phrase_is_flagged(make_site):
    site = make_site()
    unpack("format-1", site.folder)
    [(pk,)] = site.query("SELECT MIN(assignment_id) FROM collector_annotation")
    site.query(f"UPDATE collector_annotation SET utterance = 'As an AI, I feel nothing' WHERE assignment_id = {pk}")
    site.run("stats")
    assert site.query("SELECT assignment_id FROM collector_flag WHERE kind = 'assistant-text'") == [(pk,)]


def test_bonuses_their_batches_and_the_recruiters_study_id_are_carried_over(make_site):
    site = make_site()
    unpack("format-1", site.folder)
    site.query("UPDATE collector_study SET recruiter = 'prolific', recruiter_study_id = 'theirs'")
    site.query("INSERT INTO collector_bonusbatch VALUES (7, '2027-01-01', '2027-01-01', 1)")
    site.query("UPDATE collector_visit SET bonus = id * 0.25, bonus_batch_id = NULLIF(id * 7, 14), payment = 'paid'")
    shown = site.python(
        "from collector.crowd import pay; from collector.models import Study; study = Study.objects.get()\n"
        "print(study.recruiter_study_ids, *pay.totals(study).values())"
    )
    assert shown == "['theirs'] 0.00 2.50 0.50 0.25\n"
    assert site.query("SELECT visit_id, batch_id FROM collector_bonus") == [(1, 7), (2, None)]


def test_stored_languages_names_terms_and_releases_get_what_later_imports_and_publishing_need(make_site):
    site = make_site()
    unpack("format-1", site.folder)
    site.query("UPDATE collector_annotation SET language = 'yoruba' WHERE id = 1")
    site.query("UPDATE collector_painting SET key = 'S/logo.gif' WHERE id = 1")
    site.query("UPDATE collector_source SET name = 'my_votes.csv', terms = 'my votes.csv' WHERE NOT of_pictures")
    site.run("stats")
    assert site.query("SELECT language FROM collector_annotation WHERE id = 1") == [("yo",)]
    assert site.query("SELECT key, painting_id FROM collector_alias") == [("S/logo", 1)]
    assert site.query(
        """SELECT release_id, terms, shareable FROM collector_release_sources
        JOIN collector_source source ON source.id = source_id WHERE NOT of_pictures"""
    ) == [(1, "", 0)]


def test_a_stored_lesson_keeps_the_speaker_that_made_its_predictions(make_site):
    site = make_site()
    unpack("format-1", site.folder)
    for pk, name in ((1, "earlier"), (2, "newest")):
        site.query(
            f"""INSERT INTO collector_speaker (id, name, release_id, training_set, language, architecture, with_emotion,
            epochs, seed, captions, encoder, shape, vocabulary, weights, losses)
            VALUES ({pk}, '{name}', 1, 'new', 'en', 'sat', 0, 1, 0, 60, '', '{{}}', '[]', '', '[]')"""
        )
    site.query(
        """INSERT INTO collector_lesson (name, mode, round, reach, trained_round, predictions, outcome, search)
        VALUES ('Mine', 'text', 1, 240, 1, x'', '{"speaker": "earlier"}', '{}')"""
    )
    assert [each["features"] for each in site.json("speaker", "list")["speakers"]] == ["patches"] * 2
    assert site.query("SELECT speaker_id FROM collector_lesson") == [(1,)]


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
    assert len(queued) == 5  # without the statistics, which the schedule asks for again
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
