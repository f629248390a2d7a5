"""The commands of deploy/compose.yaml as plain processes, behind the real proxy, with files in S3."""

import json
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack

import boto3
import httpx
import pytest
import yaml
from django.core.files.base import ContentFile
from moto.server import ThreadedMotoServer

from annotation_ui.server import KEEP_ALIVE_SECONDS
from collector.core.s3 import BucketStorage
from collector.demo.collection import write_collection
from tests.conftest import require
from tests.support.people import Person, half_a_form
from tests.support.services import free_port, is_listening, wait_until
from tests.support.site import ROOT

SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]


@pytest.fixture
def bucket():
    server = ThreadedMotoServer("127.0.0.1", free_port(), verbose=False)
    server.start()
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    boto3.client("s3", endpoint_url=endpoint, **{name.lower(): value for name, value in keys.items()}).create_bucket(
        Bucket="art"
    )
    yield keys | {"DIPTYCH_S3_BUCKET": "art", "DIPTYCH_S3_ENDPOINT": endpoint, "AWS_EC2_METADATA_DISABLED": "true"}
    server.stop()


def test_a_file_in_the_bucket_costs_one_call_and_little_memory(bucket, monkeypatch):
    for name, value in bucket.items():
        monkeypatch.setenv(name, value)
    storage, calls = BucketStorage(bucket_name="art", endpoint_url=bucket["DIPTYCH_S3_ENDPOINT"]), []
    storage.connection.meta.client.meta.events.register("before-send.s3", lambda request, **_: calls.append(request))
    storage.save("small", ContentFile(b"picture"))
    assert not [name for name in calls.pop().headers if "checksum" in name.lower()]
    with storage.open("small") as file:
        assert (file.read(), file.size, [call.method for call in calls]) == (b"picture", 7, ["GET"])
    storage.save("large", ContentFile(bytes(9 * 2**20)))
    with storage.open("large") as file:
        assert (file.size, file.file._rolled) == (9 * 2**20, True)
    with pytest.raises(FileNotFoundError):
        storage.open("none")


def test_the_proxy_lets_go_of_an_idle_connection_first():
    [seconds] = re.findall(r"keepalive (\d+)s", (ROOT / "deploy/Caddyfile").read_text())
    assert int(seconds) < KEEP_ALIVE_SECONDS


def start_service(site, name):
    command = SERVICES[name]["command"].replace("0.0.0.0 --port 8000", f"127.0.0.1 --port {site.port}")
    site.start_program(shlex.split(command))


def start_proxy(site, port):
    """Returns a TLS context that trusts only the certificate authority that it makes for localhost."""
    local = f"{{\n\tskip_install_trust\n\tdefault_bind 127.0.0.1\n\thttp_port {free_port()}\n"
    text = (
        (ROOT / "deploy/Caddyfile").read_text().replace("{\n", local, 1).replace("web:8000", f"127.0.0.1:{site.port}")
    )
    (site.folder / "Caddyfile").write_text(text)
    site.environment |= {"XDG_DATA_HOME": str(site.folder), "XDG_CONFIG_HOME": str(site.folder)}
    site.start_program(["caddy", "run", "--config", "Caddyfile"])
    wait_until(lambda: is_listening(port) and list(site.folder.glob("caddy/certificates/local/localhost/*.crt")))
    return ssl.create_default_context(cafile=site.folder / "caddy/pki/authorities/local/root.crt")


@pytest.mark.long
@pytest.mark.parametrize(("paintings", "embedding_jobs"), [(16, 0), (140, 2)])
def test_the_operators_guide_from_a_clean_start(
    make_site, postgres, redis, bucket, tmp_path, paintings, embedding_jobs
):
    version = subprocess.check_output(["caddy", "version"], text=True) if shutil.which("caddy") else "0.0"
    require([int(part) for part in re.findall(r"\d+", version)[:2]] >= [2, 7], "Caddy 2.7 or newer")
    public = f"https://localhost:{(port := free_port())}"
    site = make_site(
        DATABASE_URL=postgres.new_database(),
        REDIS_URL=redis.url,
        DIPTYCH_PUBLIC_URL=public,
        DIPTYCH_LOG_LEVEL="info",
        **bucket,
    )
    start_service(site, "web")
    wait_until(lambda: is_listening(site.port))
    subprocess.run(
        [
            sys.executable,
            "-c",
            SERVICES["web"]["healthcheck"]["test"][-1]
            .replace("8000", str(site.port))
            .replace("timeout=4", "timeout=60"),
        ],
        check=True,
    )
    for name in ("quick", "heavy", "beat"):
        start_service(site, name)
    trust = start_proxy(site, port)
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout

    pictures, table = write_collection(tmp_path, paintings)
    assert site.json("import_paintings", pictures)["embedded"] == paintings
    assert site.query("SELECT state FROM collector_job WHERE kind = 'embed'") == [("done",)] * embedding_jobs
    site.run("import_annotations", table)
    link = site.study("--tasks-per-visit", 2)
    site.kill(site.processes.pop(0))
    start_service(site, "web")  # now with a study, whose link must stay out of the log
    wait_until(lambda: is_listening(site.port))
    someone = Person(public, httpx.HTTPTransport(verify=trust), Origin=public)
    page = someone.join(link)
    assert all(cookie.secure for cookie in someone.client.cookies.jar)
    assert "max-age=31536000" in page.response.headers["Strict-Transport-Security"]
    picture = page.text.split('<img src="')[1].split('"')[0]
    assert someone.client.get(picture).content.startswith(b"\xff\xd8")
    assert "You have finished" in someone.work().text
    assert not (site.home / "files").exists()

    with ExitStack() as stalled:
        for _ in range(100):  # more than the web service has threads
            connection = trust.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname="localhost")
            stalled.enter_context(connection).sendall(half_a_form(f"localhost:{port}"))
        assert [someone.client.get("/readyz", timeout=10).status_code for _ in range(5)] == [200] * 5

    site.run("create_user", "me")
    code = "from collector.releases.tokens import *; print(issue_token(User.objects.get(), 'monitoring'))"
    admin = {"Authorization": f"Bearer {site.python(code).strip()}"}
    wait_until(lambda: 'diptych_study_answers{study="pilot"} 2' in someone.client.get("/metrics", headers=admin).text)
    site.run("release")
    part = someone.client.get("/releases/1/files/Contrastive.csv", headers=admin | {"Range": "bytes=8-16"})
    assert part.text == "utterance"

    site.run("backup", tmp_path / "backup")
    local = make_site()
    local.run("restore", tmp_path / "backup")
    assert local.exported() == site.exported()

    requests = [json.loads(line) for line in site.log.splitlines() if "diptych.requests" in line]
    assert {"route": "participant:answer", "status": 303}.items() <= next(
        each for each in requests if each["route"] == "participant:answer"
    ).items()
    assert link.split("/")[-2] not in site.log
