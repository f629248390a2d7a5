"""What holds for every route of the API: no recruiter's id, no code for a reader, and no 500.

To try more requests, set DIPTYCH_TEST_EXAMPLES to the number for each route, and DIPTYCH_TEST_SEED.
"""

import io
import itertools
import os
import re
import socket
from collections import Counter

import polars as pl
import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.test.client import MULTIPART_CONTENT
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance

from annotation_ui.api.root import api as served
from collector.collecting.study_schema import PRIVATE
from collector.core.jobs import Kind
from collector.crowd import review
from collector.crowd.anonymity import ID_COLUMNS
from collector.models import Assignment, Decision, Job, Source, Study, Visit
from collector.releases.freezing import freeze
from tests.support.people import keeping_the_connection
from tests.support.prolific import TOKEN

EXAMPLES, SEED = int(os.environ.get("DIPTYCH_TEST_EXAMPLES", 25)), int(os.environ.get("DIPTYCH_TEST_SEED", 0))
# For the routes that need one.
QUERIES = {"neighbours": {"painting": "Baroque/p0"}, "studies/{slug}/blind-checks/plan": {"gap": 0.5}}
PLACES = re.compile("address|folder|template|url|path")  # fields that could name another host, or the server's files


@pytest.fixture
def existing(finished, paid_study, make_study, admin, run_jobs, monkeypatch):
    """Fills the database, and gives the values that exist for each parameter of an address."""
    monkeypatch.setattr("collector.balance.blind_check.FEWEST_PAIRS", 2)  # the answers that it has
    finished()
    Visit.objects.update(recruiter_parent_id="c" * 24)
    ids = " ".join(Visit.objects.values_list(*ID_COLUMNS).get())
    first, second, _ = Assignment.objects.filter(status="answered")
    review.decide(first, "excluded", reviewer=admin.user, reason=f"Sent by {ids}")
    paid_study.refresh_from_db()
    make_study(
        draft=True,
        recruiter="generic",
        workspace_id="our-workspace",
        completion_url="https://panel.example/?credit=f00d&id={id}",
        title=f"After {paid_study.completion_code}",
        texts={"en": {"debrief": f"Tell your friends of /s/{paid_study.token}/"}},
    )
    freeze()
    assert run_jobs() == []
    for state in ("failed", "running"):
        told = {"arguments": {"ids": ids}, "result": [ids], "error": ids, "step": ids}
        Job.objects.create(kind=Kind.SYNC_PROLIFIC, lane="quick", state=state, **told)
    return {
        "slug": list(Study.objects.order_by("pk").values_list("slug", flat=True)),
        "number": [1],
        "language": ["en"],
        "flag": ["pasted", "no-evidence"],
        "answer_id": [first.pk, second.pk],
        "decision_id": [Decision.objects.get().pk],
        "job_id": list(Job.objects.order_by("pk").values_list("pk", flat=True)),
        "source_id": [Source.objects.get().pk],
    }


def uploaded(script, text):
    file = SimpleUploadedFile("survey.csv", text.encode())
    return script.post("uploads", {"file": file}, MULTIPART_CONTENT).json()["upload"]


def everything_read_by(script, existing):
    """The text of every answer to a GET, by its address."""
    texts = {}
    for route in (each.path.lstrip("/") for each in served.operations() if "GET" in each.methods):
        names, statuses = re.findall(r"{(\w+)}", route), set()
        for values in itertools.product(*(existing[name] for name in names)):
            response = script.get(path := route.format(**dict(zip(names, values, strict=True))), QUERIES.get(route))
            content = response.getvalue()
            is_parquet = content.startswith(b"PAR1")
            texts[path] = pl.read_parquet(io.BytesIO(content)).write_json() if is_parquet else content.decode()
            statuses.add(response.status_code)
        assert 200 in statuses or statuses == {403}, route
    return texts


def test_no_route_gives_a_recruiters_id(existing, api):
    ids = [*Visit.objects.values_list(*ID_COLUMNS).get(), "our-workspace"]
    texts = everything_read_by(api("write"), existing)
    assert [(path, each) for path, text in texts.items() for each in ids if each in text] == []
    assert "Sent by [removed]" in texts[f"studies/{existing['slug'][0]}/decisions"]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("art_style,painting,emotion,utterance,worker_id\nBaroque,p0,awe,A wide sky,{id}", {}),
        ("art_style,painting,emotion,utterance,PID\nBaroque,p0,awe,A wide sky,{id}", {"columns": {"rater": "PID"}}),
        ("art_style,painting,emotion,utterance,PID\nBaroque,p0,awe,A wide sky,{id}", {"dry_run": True}),
        ("art_style,painting,emotion,utterance,worker_id\nBaroque,p0,glee,Sky,{id}\n,,,,{id}\n{id}", {}),
        ("PID,picture,feeling\n{id},p0,awe", {}),
    ],
)
def test_no_job_or_row_gives_the_ids_in_an_imported_table(gallery, api, run_jobs, table, options):
    script, person = api("write"), "a" * 24
    job = script.post("imports/annotations", {"upload": uploaded(script, table.format(id=person))} | options).json()
    run_jobs()
    assert script.get(f"jobs/{job['id']}").json()["state"] in ("done", "failed")
    assert [path for path in ("jobs", "imports", "annotations") if person in script.get(path).text] == []


def test_a_job_does_not_give_the_key_in_an_address(api):
    asked = {"address": "https://me:KEY@127.0.0.1/t.csv?sign=KEY", "url_template": "https://127.0.0.1/{id}?k=KEY"}
    api("write").post("imports/paintings", asked)
    [job] = api("read").get("jobs").json()["items"]
    assert (job["arguments"]["address"], "KEY" in str(job)) == ("https://127.0.0.1/t.csv", False)


def test_an_id_that_a_participant_typed_is_not_in_the_review_queue(recruit, paid_study, api):
    someone = recruit()
    someone.join(someone.link)
    someone.answer(utterance=f"A calm sea, and my id is {someone.parameters['PROLIFIC_PID']}")
    [answer] = api("read").get(f"studies/{paid_study.slug}/queue").json()["items"]
    assert answer["utterance"] == "A calm sea, and my id is [removed]"


def test_a_read_token_gets_nothing_by_which_to_take_part_or_be_paid(existing, api):
    values = [value for row in Study.objects.values_list("token", *PRIVATE) for value in row]
    secrets = [value for value in values if value and isinstance(value, str)]
    secrets += [*Visit.objects.values_list("token", flat=True), "f00d&"]

    def revealing(scope):
        texts = everything_read_by(api(scope), existing)
        return {path for path, text in texts.items() if any(each in text for each in secrets)}

    assert (revealing("read"), revealing("write")) == (set(), {f"studies/{slug}/link" for slug in existing["slug"]})


def pinned(value, places):
    """Replace whatever a field could point at, however deep it lies."""
    if isinstance(value, list):
        return [pinned(each, places) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        name: places["folder" if re.search("folder|path", name) else "address"]
        if PLACES.search(name)
        else pinned(each, places)
        for name, each in value.items()
    }


def test_no_request_causes_a_server_error(existing, api, token, prolific, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        pytest.fail(f"A request reached for the network: {arguments}")

    def ask_prolific(method, path, json=None, **options):  # only creating a draft may, and here it needs no socket
        return prolific.reply(method, f"/api/v1/{path}", f"Token {TOKEN}", json)[1]

    monkeypatch.setattr("collector.crowd.recruiters.prolific_studies.call", ask_prolific)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    schema = schemathesis.openapi.from_dict(Client().get("/api/v1/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    schema.app = keeping_the_connection
    places = {"address": f"{prolific.url}/manifest.json", "folder": str(tmp_path)}

    upload = uploaded(api("write"), "art_style,painting,emotion\nBaroque,p0,awe")

    @schema.hook
    def map_case(context, case):
        if re.search("imports|uploads", case.path):
            case.body, case.query = pinned(case.body, places), pinned(case.query, places)
        return case

    headers, statuses = {"Authorization": f"Bearer {token('write')}", "Accept-Encoding": "identity"}, Counter()
    for operation in (each.ok() for each in schema.get_all_operations()):

        @seed(SEED)
        @settings(max_examples=EXAMPLES, derandomize=False, phases=[Phase.generate])
        @given(st.one_of(map(operation.as_strategy, schemathesis.GenerationMode)), st.integers(0, 99))
        def send(case, choice):
            if choice < 90:  # or nearly every request would end at a 404
                case.path_parameters = {
                    name: existing[name][choice % len(existing[name])] for name in case.path_parameters or ()
                }
            if choice % 2 and case.method == "PATCH" and isinstance(case.body, dict) and case.body:
                # One key alone, since among many, one is nearly always refused before any is stored.
                case.body = dict([sorted(case.body.items())[choice // 2 % len(case.body)]])
            if choice % 2 and re.search("imports/(paintings|annotations)", case.path) and isinstance(case.body, dict):
                others = {name: value for name, value in case.body.items() if name not in ("address", "metadata")}
                case.body = others | {"upload": upload}
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            statuses[case.operation.label, response.status_code] += 1
            assert response.status_code < 500, (case.as_curl_command(), response.text[:300])
            if "json" in response.headers.get("content-type", [""])[0]:
                case.validate_response(response, checks=[response_schema_conformance])

        send()
    assert len({route for route, status in statuses if status not in (401, 403, 404)}) == len(served.operations())
    print(f"{statuses.total():,} requests")
