import itertools
import os
import shutil
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest
from django.apps import apps
from django.db.models.signals import post_migrate
from django.dispatch import receiver
from django.urls import reverse
from hypothesis import HealthCheck, is_hypothesis_test
from hypothesis import settings as hypothesis_settings

from tests.support import rerun, services
from tests.support.people import Person, keeping_the_connection
from tests.support.prolific import STUDY, TOKEN, MockProlific
from tests.support.site import Site

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


def pytest_collection_modifyitems(items):
    # The slow files go first, so that the quick ones even out the processes' work at the end.
    items.sort(key=lambda item: item.path.parent.name != "system")
    for item in items:
        if "db" in item.fixturenames:
            item.add_marker(pytest.mark.database)
        takes_long = is_hypothesis_test(item.function) or any(map(item.get_closest_marker, ("slow", "long")))
        if item.path in rerun.FILES and not takes_long:
            item.add_marker(pytest.mark.rerun)


@pytest.fixture(scope="session")
def django_db_modify_db_settings_xdist_suffix():
    """Each process has a data folder of its own, and its children expect the database's usual name there."""


@receiver(post_migrate)
def put_the_labels_back(app_config, plan=None, **_):
    """A test with real transactions ends by emptying every table, and sends this signal with no plan."""
    if app_config.label == "collector" and plan is None:
        import_module("collector.migrations.0015_fill_labels_texts_and_tallies").add_artemis_labels(apps, None)


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("DIPTYCH_TEST_DATA")):
        pytest.skip("DIPTYCH_TEST_DATA is not set; the real data may not be redistributed")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres():
    require(services.postgres_programs(), "PostgreSQL")
    server = services.Postgres(fsync=False)  # the tests crash the server, but never the machine
    yield server
    server.close()


@pytest.fixture
def redis():
    require(shutil.which("redis-server"), "Redis")
    server = services.Redis()
    yield server
    server.stop()


@pytest.fixture
def make_site(tmp_path):
    sites = []

    def make(**environment):
        sites.append(Site(tmp_path / f"site{len(sites)}", **environment))
        return sites[-1]

    yield make
    for each in sites:
        each.close()


@pytest.fixture
def site(make_site):
    """Empty, but migrated. Use `make_site` to test a first start."""
    return make_site().copy_of("pass")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_site(request, make_site):
    if request.param == "sqlite":
        return request.getfixturevalue("site")
    return make_site(DATABASE_URL=request.getfixturevalue("postgres").new_database()).copy_of("pass")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.support.browser import chromium, launch

    require(chromium(), "Chromium")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Fails the test on any script error, policy violation or request to another host."""
    from tests.support.browser import DESKTOP, close

    contexts, problems = [], []

    def make(viewport=DESKTOP, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        context = contexts[-1]
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on(
            "console",
            lambda message: "Content Security Policy" in message.text and problems.append(message.text),
        )
        context.on(
            "request",
            lambda sent: sent.url.startswith("http") and "//127.0.0.1:" not in sent.url and problems.append(sent.url),
        )
        return context.new_page()

    yield make
    for context in contexts:
        for page in context.pages:
            close(page)
        context.close()
    assert problems == []


@pytest.fixture
def console(demo, new_page):
    """A page that is signed in to the module's `demo`."""
    from tests.support.browser import sign_in

    page = new_page()
    sign_in(page, demo)
    return page


@pytest.fixture
def gallery(db):
    from tests.support.gallery import copied_gallery

    return copied_gallery()


@pytest.fixture
def make_study(db):
    from collector.collecting.studies import create_study
    from collector.crowd.recruiters import study_path

    numbers = itertools.count()

    def make(**fields):
        study = create_study(**{"slug": f"study{next(numbers)}"} | fields)
        study.link = study_path(study)
        return study

    return make


@pytest.fixture
def person(db):
    """Makes participants who reach the whole stack in this process, CSRF checks included."""
    return lambda address="127.0.0.1", **headers: Person(
        transport=httpx.WSGITransport(keeping_the_connection, remote_addr=address), **headers
    )


@pytest.fixture
def signed_in(db):
    from django.contrib.auth.models import User
    from django.test import Client

    from collector.core.roles import set_role

    def make(role):
        client = Client()
        client.user = User.objects.get_or_create(username=role)[0]
        set_role(client.user, role)
        client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return make


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


@pytest.fixture
def token(signed_in):
    """Makes a token of a scope, for the account of a role."""
    from collector.releases.tokens import issue_token

    return lambda scope="write", role="admin": issue_token(signed_in(role).user, "test", scope)


@pytest.fixture
def api(token):
    """Makes a client of the API, with a new token: `api("read").get("jobs/1")`."""
    from tests.support.api import ApiClient

    return lambda scope="write", role="admin": ApiClient(token(scope, role))


@pytest.fixture
def tab(signed_in):
    """Opens a console page in a tab. Tabs of one role share a browser."""
    from tests.support.tabs import Tab

    browsers = {}

    def open_page(name, *arguments, role="admin", query=""):
        if role not in browsers:
            browsers[role] = signed_in(role)
            browsers[role].handler.enforce_csrf_checks = True
        return Tab.at(browsers[role], reverse(f"admin:{name}", args=arguments) + query)

    return open_page


@pytest.fixture
def run_jobs(db, monkeypatch):
    """Runs what is queued, and returns the errors of the jobs that failed."""
    from collector.balance.freshness import dataset_has_changed
    from collector.core import jobs
    from collector.models import Job

    def run_queued():
        with monkeypatch.context() as patch:
            # A beat has its own connection, which would wait for ever for the rows that the test's transaction holds.
            patch.setattr(jobs, "HEARTBEAT", timedelta(hours=1))
            while job := Job.objects.filter(state="queued").order_by("pk").first():
                jobs.run(job.pk, jobs.Kind(job.kind).perform)

    def run():
        run_queued()
        if dataset_has_changed():  # as the schedule does
            jobs.request(jobs.Kind.STATISTICS)
            run_queued()
        return list(Job.objects.filter(state="failed").values_list("error", flat=True))

    return run


@pytest.fixture
def prolific(settings):
    mock = MockProlific()
    settings.PROLIFIC_URL, settings.PROLIFIC_TOKEN = mock.url, TOKEN
    yield mock
    mock.close()


@pytest.fixture
def paid_study(gallery, make_study):
    return make_study(
        recruiter="prolific",
        recruiter_study_ids=[STUDY],
        pay="1.10",
        tasks_per_visit=3,
        per_anchor=50,
        completion_code="DONE",
    )


@pytest.fixture
def recruit(paid_study, prolific, person):
    """A Prolific participant who has opened their link."""

    def make(**submission):
        someone = person()
        someone.parameters = prolific.add(**submission)
        someone.link = f"{paid_study.link}?{urlencode(someone.parameters)}"
        someone.remote = prolific.submissions[someone.parameters["SESSION_ID"]]
        someone.open(someone.link)
        return someone

    return make


@pytest.fixture
def finished(recruit, paid_study):
    def make():
        someone = recruit()
        someone.join(someone.link)
        someone.finish()
        someone.remote["status"] = "AWAITING REVIEW"
        someone.visit = paid_study.visits.get(submission_id=someone.parameters["SESSION_ID"])
        return someone

    return make
