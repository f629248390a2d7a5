"""A researcher's way to the data, against a running server."""

import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from annotation_ui.api.root import api
from tests.support.browser import sign_in
from tests.support.site import read_csv


def test_a_release_frozen_in_the_console_loads_with_the_lines_on_its_page(site, new_page):
    site.seed(size=120).serve()
    console = new_page()
    sign_in(console, site)
    console.click("text=Releases")
    console.fill("[name=creator]", "A Lab")
    console.click("button:text('Freeze')")
    expect(console.get_by_role("link", name="Release 1")).to_be_visible(timeout=60_000)

    page = new_page()
    sign_in(page, site, "reader", "researcher")
    expect(page.locator("#nav-sidebar-apps a")).to_have_count(1)
    page.click("text=Make a token")
    environment = site.environment | {
        "DIPTYCH_TOKEN": page.inner_text("#new-token"),
        "HF_HOME": str(site.folder / "hf"),
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    }
    page.click("text=Release 1")

    def run(*command):
        done = subprocess.run(command, env=environment, cwd=site.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    line = {tool: page.inner_text(f"[data-tool={tool}]") for tool in ("pandas", "datasets", "curl")}
    assert run(sys.executable, "-c", line["pandas"] + "; print(len(rows))") == "600\n"
    assert run(sys.executable, "-c", line["datasets"] + "; print(sum(data.num_rows.values()))") == "600\n"
    run("sh", "-c", line["curl"])
    zipfile.ZipFile(site.folder / "release-1.zip").extractall(site.folder)
    assert len(read_csv(site.folder / "release-1/combined_artemis.csv")) == 600
    page.goto(f"{site.url}/api/v1/docs")
    expect(page.locator(".opblock")).to_have_count(len(api.operations()))


def test_both_databases_write_the_same_bytes(make_site, postgres):
    sums = []
    for site in (make_site(), make_site(DATABASE_URL=postgres.new_database())):
        files = site.seed(size=120).json("release")["files"]
        sums.append(
            {
                each["path"]: each["sha256"]
                for each in files
                if each["path"].endswith((".csv", ".parquet", ".jsonl")) or "coco" in each["path"]
            }
        )
    assert len(sums[0]) > 25
    assert sums[0] == sums[1]
