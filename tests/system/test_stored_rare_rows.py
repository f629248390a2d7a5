"""Rows that format 1 could hold and its stored installation lacks. They are added to it, and migrated together."""

import hashlib
import shutil

import httpx
import pytest

from tests.support.site import Site
from tests.support.stored import unpack

REFUSAL = "As an AI, I feel nothing"
RARE_ROWS = [
    f"""INSERT INTO collector_apitoken (user_id, name, digest, created_at)
    SELECT id, 'old', '{hashlib.sha256(b"dpt_old").hexdigest()}', '2020-01-01 00:00:00' FROM auth_user""",
    "UPDATE collector_study SET recruiter = 'prolific', recruiter_study_id = 'theirs'",
    """INSERT INTO collector_report VALUES ('forecast:1', '{"curve": []}', '2027-01-01') ON CONFLICT DO NOTHING""",
    "INSERT INTO collector_bonusbatch VALUES (7, '2027-01-01', '2027-01-01', 1)",
    "UPDATE collector_visit SET bonus = id * 0.25, bonus_batch_id = NULLIF(id * 7, 14), payment = 'paid'",
    "UPDATE collector_annotation SET language = 'yoruba' WHERE id = 1",
    "UPDATE collector_painting SET key = 'S/logo.gif' WHERE id = 1",
    "UPDATE collector_source SET name = 'my_votes.csv', terms = 'my votes.csv' WHERE NOT of_pictures",
    *(
        f"""INSERT INTO collector_speaker (id, name, release_id, training_set, language, architecture, with_emotion,
        epochs, seed, captions, encoder, shape, vocabulary, weights, losses)
        VALUES ({pk}, '{name}', 1, 'new', 'en', 'sat', 0, 1, 0, 60, '', '{{}}', '[]', '', '[]')"""
        for pk, name in ((1, "earlier"), (2, "newest"))
    ),
    """INSERT INTO collector_lesson (name, mode, round, reach, trained_round, predictions, outcome, search)
    VALUES ('Mine', 'text', 1, 240, 1, x'', '{"speaker": "earlier"}', '{}')""",
]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    site = Site(unpack("format-1", tmp_path_factory.mktemp("rare")))
    site.chatbots, site.skipped = site.query(
        """SELECT s.id, participant_id, painting_id, choice_id FROM collector_assignment s
        JOIN collector_anchor n ON n.id = anchor_id WHERE status = 'answered' ORDER BY s.id LIMIT 2"""
    )
    for statement in (
        *RARE_ROWS,
        f"UPDATE collector_annotation SET utterance = '{REFUSAL}' WHERE assignment_id = {site.chatbots[0]}",
        f"UPDATE collector_assignment SET status = 'upsetting', seconds = -60 WHERE id = {site.skipped[0]}",
    ):
        site.query(statement)
    site.run("stats")
    yield site
    site.close()


def test_an_earlier_skip_still_keeps_its_paintings_away_and_a_negative_time_is_forgotten(upgraded):
    pk, person, anchor, choice = upgraded.skipped
    kept_away = upgraded.query("SELECT participant_id, painting_id FROM collector_upsettingpainting")
    assert set(kept_away) == {(person, anchor), (person, choice)}
    untimed = upgraded.query("SELECT id FROM collector_assignment WHERE seconds IS NULL AND ended_at IS NOT NULL")
    assert untimed == [(pk,)]


def test_a_stored_answer_with_a_chatbots_phrase_is_flagged(upgraded):
    flagged = upgraded.query("SELECT assignment_id FROM collector_flag WHERE kind = 'assistant-text'")
    assert flagged == [upgraded.chatbots[:1]]


def test_a_stored_study_has_no_limit_per_painting_and_is_left_alone_at_its_recruiter(upgraded):
    assert upgraded.query("SELECT most_per_painting, ids_are_doubtful FROM collector_study") == [(0, True)]
    assert upgraded.query("SELECT * FROM collector_recruiting") == []
    assert upgraded.query("SELECT * FROM collector_report WHERE name = 'forecast:1'") == []


def test_bonuses_their_batches_and_the_recruiters_study_id_are_carried_over(upgraded):
    shown = upgraded.python(
        "from collector.crowd import pay; from collector.models import Study; study = Study.objects.get()\n"
        "print(study.recruiter_study_ids, *pay.totals(study).values())"
    )
    assert shown == "['theirs'] 0.00 2.50 0.50 0.25\n"
    assert upgraded.query("SELECT visit_id, batch_id FROM collector_bonus") == [(1, 7), (2, None)]


def test_stored_languages_names_terms_and_releases_get_what_later_imports_and_publishing_need(upgraded):
    assert upgraded.query("SELECT language FROM collector_annotation WHERE id = 1") == [("yo",)]
    assert upgraded.query("SELECT key, painting_id FROM collector_alias") == [("S/logo", 1)]
    assert upgraded.query(
        """SELECT release_id, terms, shareable FROM collector_release_sources
        JOIN collector_source source ON source.id = source_id WHERE NOT of_pictures"""
    ) == [(1, "", 0)]


def test_a_stored_lesson_keeps_the_speaker_that_made_its_predictions(upgraded):
    assert [each["features"] for each in upgraded.json("speaker", "list")["speakers"]] == ["patches"] * 2
    assert upgraded.query("SELECT speaker_id FROM collector_lesson") == [(1,)]


def test_an_admins_earlier_token_keeps_working_and_gains_nothing(upgraded, make_site):
    site = make_site()
    shutil.copytree(upgraded.home, site.home)  # a server's jobs change rows that the other tests read
    site.serve()
    with httpx.Client(base_url=site.url, headers={"Authorization": "Bearer dpt_old"}) as script:
        as_before = [script.get(path) for path in ("/api/v1/releases", "/releases/1/all.zip", "/metrics")]
        new = [script.get("/api/v1/studies/pilot"), script.post("/api/v1/releases", json={})]
    assert [each.status_code for each in as_before + new] == [200, 200, 200, 403, 403]
