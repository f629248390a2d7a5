"""Every route, as each kind of person."""

import hashlib
import io
import logging
import re

import pytest
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from annotation_ui.api.root import api
from collector.core.logs import JsonLines
from collector.core.roles import set_role
from collector.crowd import review
from collector.models import ApiToken, Assignment, BonusBatch, Job, Release
from collector.releases.freezing import freeze
from collector.releases.tokens import issue_token
from tests.support.api import ApiClient

ANYONE = {"stranger", "participant", "researcher", "reviewer"}
SIGNED_IN = {"researcher", "reviewer"}
ADMIN_ONLY = set()
# Who besides an admin may open each route. One that is missing here fails the test.
ROUTES = dict.fromkeys(
    ("root", "health", "ready", "admin:login", "admin:logout", "api:openapi-json", "api:openapi-view", "api:api-root"),
    ANYONE,
)
ROUTES |= {
    f"participant:{name}": ANYONE  # the link admits anybody, to their own visit
    for name in """home answer consent tutorial same-person still-here attention stop-waiting questions finish withdraw
    about""".split()
}
ROUTES |= {"picture": {"participant", "reviewer"}}
ROUTES |= {f"admin:{name}": SIGNED_IN for name in "index search jsi18n password_change password_change_done".split()}
ROUTES |= {f"admin:{name}": {"reviewer"} for name in "reviews review trail decide undo exclude-matches".split()}
ROUTES |= {
    name: {"researcher"} for name in "release release-archive release-file admin:releases admin:revoke-token".split()
}
ROUTES |= {"metrics": ADMIN_ONLY}
ROUTES |= {f"admin:{name}": ADMIN_ONLY for name in "study-report study-report-live study-compare".split()}
# The narrowest scope that opens each route of the API. No sign-in opens any. One that is missing here fails the test.
API = {
    "GET releases": "releases",
    "GET releases/{number}": "releases",
    "GET releases/{number}/files": "releases",
    "GET statistics": "releases",
    "GET annotations": "read",
    "GET annotations.parquet": "read",
    "GET embeddings.parquet": "read",
    "GET neighbours": "read",
    "GET studies/{slug}": "read",
    "GET jobs/{job_id}": "read",
    "GET jobs": "read",
    "POST jobs/{job_id}/retry": "write",
    "GET dataset": "read",
    "PATCH dataset": "write",
    "GET paintings": "read",
    "POST paintings/hide": "write",
    "POST paintings/show": "write",
    "GET studies": "read",
    "POST studies": "write",
    "PATCH studies/{slug}": "write",
    "DELETE studies/{slug}": "write",
    "GET studies/{slug}/state": "read",
    "PUT studies/{slug}/state": "write",
    "GET studies/{slug}/link": "write",
    "POST studies/{slug}/blind-checks": "write",
    "GET studies/{slug}/blind-checks/plan": "read",
    "GET studies/{slug}/plan": "read",
    "PUT studies/{slug}/recruiter-draft": "write",
    "GET studies/{slug}/progress": "read",
    "GET studies/{slug}/statistics": "read",
    "GET statistics/languages/{language}": "read",
    "GET studies/{slug}/queue": "read",
    "GET studies/{slug}/answers": "read",
    "GET studies/{slug}/decisions": "read",
    "GET studies/{slug}/flags": "read",
    "GET studies/{slug}/flags/{flag}": "read",
    "POST studies/{slug}/flags/{flag}/exclude": "write",
    "GET decisions/{decision_id}": "read",
    "POST answers/{answer_id}/decisions": "write",
    "POST decisions/{decision_id}/undo": "write",
    "POST releases": "write",
    "PUT releases/{number}/public": "write",
    "POST releases/{number}/retract": "write",
    "POST uploads": "write",
    "GET imports": "read",
    "POST imports/paintings": "write",
    "POST imports/annotations": "write",
    "POST imports/{source_id}/undo": "write",
    "PUT imports/{source_id}/shareable": "write",
}
ROUTES |= {
    f"admin:{name}": ADMIN_ONLY
    for name in """live download studies study study-state preview pay pay-act keys replies bonus-file blind-check
        study-live study-choose recruiter-draft
    paintings painting hide pairs data data-act names jobs retry change-release app_list auth_user_password_change
    shareable differences setup configure dataset-file strings load-strings study-upload study-file study-copy
    drops drop columns analysis analysis-table lessons lesson lesson-act tag speakers speaker""".split()
}
ROUTES |= {
    f"admin:{model}_{view}": ADMIN_ONLY
    for model in ("collector_study", "auth_user")
    for view in ("changelist", "add", "change", "delete", "history")
}


def routes(patterns, namespace="", parameters=()):
    for pattern in patterns:
        inherited = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from routes(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace, inherited
            )
        elif pattern.name or pattern.lookup_str != "django.views.generic.base.RedirectView":
            yield f"{namespace}{pattern.name}", inherited


@pytest.mark.slow
def test_every_route_admits_only_whom_it_should(gallery, make_study, person, signed_in, admin):
    study, worker = make_study(), person()
    worker.join(study.link)
    worker.answer(utterance="A sentence that only staff may read")
    answer = Assignment.objects.get(status="answered")
    values = {
        "token": study.token,
        "slug": study.slug,
        "study_id": study.pk,
        "assignment_id": answer.pk,
        "number": freeze().pk,
        "attempt": 1,
        "decision_id": review.decide(answer, "accepted", reviewer=admin.user).pk,
        "path": "Contrastive.csv",
        "step": "task",
        "flag": "pasted",
        "batch_id": BonusBatch.objects.create(study=study).pk,
        "painting_id": answer.choice_id,
        "app_label": "auth",
        "name": "disagreement",
        "lesson_id": 1,
        "source_id": 1,
        "speaker_id": 1,
        "job_id": Job.objects.create(kind="tidy").pk,
        "digest": gallery[0].digest,
        "file_name": "small.webp",
        "id": admin.user.pk,
    }
    other = person()
    other.join(study.link)
    cookies = {"participant": {cookie.name: cookie.value for cookie in other.client.cookies.jar}}

    in_api = {f"api:{operation.view_func.__name__}" for operation in api.operations()}  # the next test has these
    found = [(name, parameters) for name, parameters in routes(get_resolver().url_patterns) if name not in in_api]
    assert {name for name, _ in found} == ROUTES.keys()
    for name, parameters in found:
        values["object_id"] = study.pk if "study" in name else admin.user.pk
        url = reverse(name, kwargs={each: values[each] for each in parameters})
        for role in sorted(ANYONE):
            client = signed_in(role) if role in SIGNED_IN else Client()
            client.cookies.load(cookies.get(role, {}))
            if role in SIGNED_IN:
                client.get(reverse("admin:index"))
            responses = [client.get(url)] + ([] if role in ROUTES[name] else [client.post(url)])
            for response in responses:
                refused = response.status_code in (401, 403) or "/console/login/" in response.get("Location", "")
                # Django hides the index of an app that the account may not use.
                refused |= (name, response.status_code) == ("admin:app_list", 404)
                if role in ROUTES[name]:
                    assert not refused, (name, role)
                else:
                    assert refused or response.status_code == 405, (name, role, response.status_code)
                if role not in SIGNED_IN:
                    assert b"only staff may read" not in response.getvalue(), (name, role)
    assert not Release.objects.get().public


@pytest.fixture
def token_holders(token, signed_in):
    """Clients with every kind of token, each with the scopes whose routes it should reach."""

    def changed(scope, **fields):
        made = token(scope)
        ApiToken.objects.filter(pk=ApiToken.objects.latest("pk").pk).update(**fields)
        return ApiClient(made)

    def owner_became(name, role, *, active=True):
        user = User.objects.create_superuser(name)
        made = issue_token(user, "test", "write")
        user.is_active = active
        set_role(user, role)
        return ApiClient(made)

    # As the migration leaves a token from before there were scopes: with the columns' defaults.
    ApiToken.objects.create(user=signed_in("admin").user, digest=hashlib.sha256(b"dpt_old").hexdigest())
    with_session = ApiClient("")
    with_session.defaults.clear()
    with_session.cookies = signed_in("admin").cookies
    return {
        "an admin's session": (with_session, []),
        "unknown": (ApiClient("dpt_unknown"), []),
        "expired": (changed("write", expires_at=timezone.now()), []),
        "revoked": (changed("write", revoked_at=timezone.now()), []),
        "deactivated": (owner_became("left", "admin", active=False), []),
        "now a reviewer's": (owner_became("reviews", "reviewer"), []),
        "now a researcher's": (owner_became("researches", "researcher"), ["releases"]),
        "a researcher's": (ApiClient(token("releases", "researcher")), ["releases"]),
        "an admin's old one": (ApiClient("dpt_old"), ["releases"]),
        "releases": (ApiClient(token("releases")), ["releases"]),
        "read": (ApiClient(token("read")), ["releases", "read"]),
        "write": (ApiClient(token("write")), ["releases", "read", "write"]),
    }


def test_every_route_of_the_api_admits_only_the_scopes_that_it_should(token_holders):
    served = [f"{method} {each.path.lstrip('/')}" for each in api.operations() for method in each.methods]
    assert sorted(served) == sorted(API)
    for route, needed in API.items():
        method, path = route.split()
        assert method == "GET" or needed == "write", route
        for holder, (client, scopes) in token_holders.items():
            response = client.generic(method, "/api/v1/" + re.sub(r"{\w+}", "1", path))
            if needed in scopes:
                assert response.status_code not in (401, 403, 405), (route, holder)
            elif scopes:
                assert (response.status_code, needed in response.json()["detail"]) == (403, True), (route, holder)
            else:
                assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer"), (route, holder)


def test_a_token_of_any_scope_gets_release_files_and_an_admins_gets_metrics(gallery, token_holders):
    freeze()
    del token_holders["an admin's session"]
    for holder, (client, scopes) in token_holders.items():
        is_admins = scopes and "researcher" not in holder
        assert client.head("/releases/1/all.zip").status_code == (200 if scopes else 401), holder
        assert client.get("/metrics").status_code == (200 if is_admins else 401), holder
        assert client.get(reverse("admin:index")).status_code == 302, holder


def test_a_researcher_cannot_freeze_or_revoke_anothers_token(gallery, signed_in, admin):
    admin.post(reverse("admin:releases"), {"token": "new"})
    researcher = signed_in("researcher")
    assert (
        researcher.post(
            reverse("admin:releases"), {"request": "a", "title": "t", "creator": "c", "licence": "none"}
        ).status_code
        == 403
    )
    token = admin.get(reverse("admin:releases")).context["tokens"][0]
    assert researcher.post(reverse("admin:revoke-token"), {"token": token.pk}).status_code == 404


def test_signing_in_is_throttled_without_locking_the_owner_out_elsewhere(db):
    User.objects.create_superuser("curator", password="the right password")

    def attempt(password, address="192.0.2.1"):
        return (
            Client(REMOTE_ADDR=address)
            .post(reverse("admin:login"), {"username": "curator", "password": password})
            .status_code
        )

    assert [attempt("wrong") for _ in range(5)] == [200] * 4 + [429]
    assert (attempt("the right password"), attempt("the right password", "192.0.2.2")) == (429, 302)
    printed = io.StringIO()
    call_command("create_user", "curator", stdout=printed)
    assert attempt(printed.getvalue().split()[-1]) == 302


def test_trying_many_names_from_one_address_is_throttled_before_any_hashing(db, monkeypatch):
    def attempt(name, address="192.0.2.1"):
        return Client(REMOTE_ADDR=address).post(reverse("admin:login"), {"username": name, "password": "x"}).status_code

    assert [attempt(f"name{n}") for n in range(30)] == [200] * 29 + [429]
    assert attempt("another", "192.0.2.2") == 200
    monkeypatch.delattr(ModelBackend, "authenticate")
    assert attempt("another") == 429


def test_participants_pages_have_a_strict_policy_and_need_the_csrf_token(gallery, make_study, person):
    someone = person()
    page = someone.join(make_study().link)
    policy = page.response.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert not re.search(r"unsafe|\*|https?:", policy)
    assert someone.answer(csrfmiddlewaretoken="").status == 403


@pytest.mark.parametrize("path", ["/console/data/", "/console/login/", "/s/any/task/1/"])
def test_an_oversized_body_is_refused_unread(db, path):
    class Unreadable:
        read = readline = None

    response = Client().request(
        REQUEST_METHOD="POST", PATH_INFO=path, CONTENT_LENGTH=str(10**9), **{"wsgi.input": Unreadable()}
    )
    assert (response.status_code, "limit of 256 KB" in response.text) == (413, True)


def test_a_body_of_unstated_length_is_refused(db):
    assert Client().post(reverse("admin:login"), headers={"Transfer-Encoding": "chunked"}).status_code == 411


def test_a_log_line_cannot_be_forged_and_holds_no_link():
    line = JsonLines().format(logging.makeLogRecord({"msg": "Error at /s/secret-token/?PID=secret-id\n{forged}"}))
    assert ("\n" in line, "secret" in line) == (False, False)
