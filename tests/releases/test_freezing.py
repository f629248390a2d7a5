import hashlib
import io
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.test import Client
from django.urls import reverse

from collector.core.errors import InputError
from collector.crowd import review
from collector.models import ApiToken, Assignment, Release
from collector.releases import freezing
from collector.releases.export import export
from collector.releases.freezing import freeze
from collector.releases.options import Options

DESCRIPTIONS = {"README.md", "CITATION.bib", "croissant.json", "manifest.json", "SHA256SUMS"}


def checksums(release):
    return {file["path"]: file["sha256"] for file in release.manifest["files"] if file["path"] not in DESCRIPTIONS}


def withdraw(study, number):
    someone = study.people[number]
    someone.send(someone.open(f"{study.link}withdraw/"))


def test_the_same_data_gives_the_same_files_in_releases_and_exports(collected, tmp_path):
    first, second = freeze(pictures=True), freeze(pictures=True, title="Another")
    export(tmp_path, Options(pictures=True))
    exported = {path: hashlib.sha256((tmp_path / path).read_bytes()).hexdigest() for path in checksums(first)}
    assert (first.number, second.number) == (1, 2)
    assert checksums(first) == checksums(second) == exported


def test_excluded_and_withdrawn_answers_are_out_and_earlier_releases_are_named(collected, admin):
    first = freeze()
    withdraw(collected, 0)
    review.decide(Assignment.objects.filter(status="answered").last(), "excluded", reviewer=admin.user, reason="x")
    second = freeze()
    assert (first.manifest["counts"]["collected"], second.manifest["counts"]["collected"]) == (33, 21)
    assert second.manifest["left_out"] == {
        "excluded": 1,
        "returned": 0,
        "trials": 0,
        "repeated": 0,
        "participants_who_withdrew": 1,
    }
    for name in ("admin:index", "admin:releases"):
        assert admin.get(reverse(name)).context["withdrawn"].keys() == {1}
    assert (
        hashlib.sha256(b"".join(admin.get("/releases/1/files/Contrastive.csv"))).hexdigest()
        == checksums(first)["Contrastive.csv"]
    )


def test_somebody_who_withdraws_during_the_build_is_not_in_it(collected):
    def progress(step, done, total):
        if (step, done) == ("Storing files", 1):
            withdraw(collected, 0)

    assert freeze(progress=progress).manifest["counts"]["participants"] == 2


def test_a_release_that_fails_leaves_nothing_and_one_run_twice_is_one(collected, monkeypatch):
    def full_disk(step, done, total):
        if (step, done) == ("Storing files", 5):
            raise OSError("No space left on device")

    with pytest.raises(InputError, match="No space left"):
        freeze(request="wish", progress=full_disk)
    assert (Release.objects.count(), default_storage.listdir("releases/1")[1]) == (0, [])
    assert freezing.freeze(request="wish") == freezing.freeze(request="wish") == Release.objects.get()


def test_the_console_freezes_publishes_and_retracts(collected, admin, run_jobs):
    form = {"request": "wish", "title": "Mine <b>", "creator": "A Lab", "licence": "cc0-1.0", "collected_only": "on"}
    for _ in range(2):
        admin.post(reverse("admin:releases"), form)
        assert run_jobs() == []
    change, stranger, file = (
        reverse("admin:change-release", args=[Release.objects.get().pk]),
        Client(),
        "/releases/1/files/README.md",
    )
    assert (stranger.get("/releases/1/").status_code, stranger.get(file).status_code) == (302, 401)
    admin.post(change, {"public": "1"})
    page = stranger.get("/releases/1/").text
    assert ("Mine &lt;b&gt;" in page, "Mine <b>" in page, "Retract" in page, stranger.get(file).status_code) == (
        True,
        False,
        False,
        200,
    )
    admin.post(change, {"reason": " "})
    assert stranger.get(file).status_code == 200
    admin.post(change, {"reason": "A withdrawal"})
    assert ("A withdrawal" in stranger.get("/releases/1/").text, admin.get(file).status_code) == (True, 410)
    assert not default_storage.exists("releases/1/Contrastive.csv")


def test_downloads_stream_whole_in_part_and_as_one_archive(collected, admin):
    release = freeze()
    whole = admin.get("/releases/1/files/annotations.parquet")
    assert whole.streaming
    content = b"".join(whole)
    for asked, part in (("10-19", content[10:20]), ("-8", content[-8:]), ("100-", content[100:])):
        response = admin.get("/releases/1/files/annotations.parquet", headers={"Range": f"bytes={asked}"})
        assert (response.status_code, b"".join(response)) == (206, part)
    for version, expected in ((whole["ETag"], (206, content[5:])), ('"another"', (200, content))):
        response = admin.get(
            "/releases/1/files/annotations.parquet", headers={"Range": "bytes=5-", "If-Range": version}
        )
        assert (response.status_code, b"".join(response)) == expected
    assert admin.get("/releases/1/files/../../secret-key").status_code == 404
    archive = zipfile.ZipFile(io.BytesIO(b"".join(admin.get("/releases/1/all.zip"))))
    for file in release.manifest["files"]:
        assert hashlib.sha256(archive.read(f"release-1/{file['path']}")).hexdigest() == file["sha256"]


def test_a_token_opens_the_api_until_it_is_revoked_and_is_stored_hashed(collected, signed_in, run_jobs):
    freeze()
    run_jobs()
    researcher = signed_in("researcher")
    token = researcher.post(reverse("admin:releases"), {"token": "new", "name": "laptop"}).context["new_token"]
    assert token not in str(list(ApiToken.objects.values()))
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert [each["counts"]["contrastive"] for each in script.get("/api/v1/releases").json()] == [33]
    assert script.get("/api/v1/statistics").json()["annotations"] == 633
    file = script.get("/api/v1/releases/1/files").json()[0]
    assert hashlib.sha256(b"".join(script.get(file["url"]))).hexdigest() == file["sha256"]
    assert (script.post("/api/v1/releases").status_code, script.get("/api/v1/releases/2").status_code) == (403, 404)

    User.objects.update(is_active=False)
    assert script.get("/api/v1/releases").status_code == 401
    User.objects.update(is_active=True)
    researcher.post(reverse("admin:revoke-token"), {"token": ApiToken.objects.get().pk})
    assert (script.get("/api/v1/releases").status_code, script.get(file["url"]).status_code) == (401, 401)
