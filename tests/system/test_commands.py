"""The commands, with real CLIP weights and FAISS."""

import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image

from collector.demo.collection import write_collection
from tests.support.people import Person
from tests.support.services import wait_until
from tests.support.site import ROOT, read_csv


def neighbours(site, painting):
    return dict(line.split("\t") for line in site.run("neighbours", painting).stdout.splitlines())


def with_a_copy_and_a_broken_file(tmp_path, paintings):
    folder, _ = write_collection(tmp_path, paintings)
    original = min((folder / "Woodblock").iterdir())
    Image.open(original).resize((500, 400)).save(folder / "Cubism" / "copy.png")
    (folder / "Cubism" / "broken.jpg").write_text("no picture")
    return folder, original


@pytest.mark.long
def test_an_import_that_was_killed_carries_on_and_a_later_one_adds_only_what_is_new(site, tmp_path):
    folder, original = with_a_copy_and_a_broken_file(tmp_path, 70)
    interrupted = site.start("collector", "import_paintings", folder)
    wait_until(lambda: "Embedding: 32 of" in site.log, 600)
    site.kill(interrupted)
    report = site.json("import_paintings", folder)
    assert (report["unchanged"], report["duplicate_groups"], len(report["skipped"])) == (71, 1, 1)
    assert report["embedded"] <= 39

    near = neighbours(site, f"Woodblock/{original.stem}")
    assert next(iter(near)).startswith("Woodblock/")
    shutil.copy(folder / "Cubism" / "copy.png", folder / "Cubism" / "another.png")
    assert site.json("import_paintings", folder, "--dry-run")["added"] == 1
    added = site.json("import_paintings", folder)
    assert (added["embedded"], added["paintings"]) == (1, 72)
    assert neighbours(site, f"Woodblock/{original.stem}") == near
    site.run("undo_import", added["source"])
    assert (site.json("stats")["paintings"], neighbours(site, f"Woodblock/{original.stem}")) == (71, near)


def test_from_bare_pictures_through_both_kinds_of_study_to_the_export(site, tmp_path):
    folder, original = with_a_copy_and_a_broken_file(tmp_path, 30)
    report = site.json("import_paintings", folder)
    assert (report["embedded"], report["duplicate_groups"], len(report["skipped"])) == (31, 1, 1)
    assert site.json("import_paintings", folder)["embedded"] == 0
    near = neighbours(site, f"Woodblock/{original.stem}")
    assert len(near) == 24
    assert "Cubism/copy" not in near
    assert list(near.values()) == sorted(near.values(), reverse=True)

    refused = site.run("create_study", "early", check=False)
    assert (refused.returncode, "--kind first-impression" in refused.stderr) == (1, True)
    first = site.study("--kind", "first-impression", "--task-budget", 10, "--tasks-per-visit", 2, slug="first")
    site.serve()
    for _ in range(5):
        someone = Person(site.url)
        assert len(someone.join(first).values("emotion")) == 9
        someone.work()
    someone = Person(site.url)
    assert someone.join(site.study()).values("emotion") == ["anger", "disgust", "fear", "sadness"]
    someone.answer(utterance='The "dark" sea, sadly,\nswallows all')
    someone.answer(choice="none")

    combined = site.exported("combined_artemis.csv")
    assert [(row["version"], row["repetition"]) for row in combined] == [("old", "5")] * 10 + [("new", "1")]
    assert combined[-1]["utterance"] == 'The "dark" sea, sadly,\nswallows all'
    assert combined[-1]["anchor_painting"] in {row["painting"] for row in combined[:10]}
    assert len(read_csv(site.folder / "export" / "no_image_available.csv")) == 1
    assert site.json("stats")["emotions"]["anger"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import_paintings", "nowhere"], "nowhere is not a folder"),
        (["import_annotations", "nothing.csv"], "nothing.csv is not a file"),
        (["neighbours", "No/such\x1b[31m"], "No painting is called No/such\\x1b[31m"),
        (["create_study", "not a slug"], "slug: Enter a valid"),
        (["create_study", "empty"], "There are no paintings yet"),
        (["export", "/dev/null/folder"], "Not a directory"),
    ],
)
def test_bad_input_gets_one_clear_message(site, arguments, message):
    done = site.run(*arguments, "--json", check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert message in done.stderr


def test_weights_that_cannot_be_loaded_are_an_error_and_never_random(make_site, tmp_path):
    site = make_site(DIPTYCH_CLIP_WEIGHTS="no-such-weights").copy_of("pass")
    done = site.run("import_paintings", write_collection(tmp_path, 2)[0], check=False)
    assert (done.returncode, "Cannot load the CLIP model" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert site.query("SELECT COUNT(*) FROM collector_embedding") == [(0,)]


@pytest.mark.parametrize("on_postgres", [False, True], ids=["sqlite", "postgresql"])
def test_commands_that_start_together_prepare_the_folder_once(make_site, request, on_postgres):
    site = make_site(DATABASE_URL=request.getfixturevalue("postgres").new_database()) if on_postgres else make_site()
    with ThreadPoolExecutor(4) as pool:
        assert [figures["annotations"] for figures in pool.map(site.json, ["stats"] * 4)] == [0] * 4
    assert (site.home / "secret-key").stat().st_mode & 0o077 == 0


def test_the_wheel_runs_from_any_folder_with_its_templates_and_static_files(site, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    link = site.seed().study("--language", "es")
    site.environment["PYTHONPATH"] = str(tmp_path / "installed")
    where = [sys.executable, "-c", "import annotation_ui; print(annotation_ui.__file__)"]
    assert subprocess.check_output(where, env=site.environment, cwd=site.folder, text=True).startswith(str(tmp_path))
    site.serve()
    page = Person(site.url).join(link)
    assets = re.findall(r'"(/static/[^"]+)"', page.text)
    assert [httpx.get(site.url + asset).status_code for asset in assets] == [200] * 9
    assert "Tarea 1 de 10" in page.text


def test_the_web_process_imports_neither_torch_nor_faiss(site):
    code = "import sys, annotation_ui.wsgi, annotation_ui.urls; print({'torch', 'faiss', 'celery'} & set(sys.modules))"
    assert site.python(code) == "set()\n"
