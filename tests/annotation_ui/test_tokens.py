"""Making tokens, by the command and in the console. test_security.py has what each one opens."""

import io
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from collector.core.roles import set_role
from collector.models import ApiToken
from tests.support.api import ApiClient


def create_token(*arguments):
    printed = io.StringIO()
    call_command("create_token", *arguments, stdout=printed)
    return ApiClient(printed.getvalue().splitlines()[-1])


def days_left():
    return round((ApiToken.objects.latest("pk").expires_at - timezone.now()) / timedelta(days=1))


def test_the_command_makes_a_read_token_for_90_days_unless_told_otherwise(admin):
    script = create_token("admin")
    assert (script.get("studies").status_code, script.post("studies", {"slug": "a"}).status_code) == (200, 403)
    assert days_left() == 90
    script = create_token("admin", "--scope", "write", "--days", "2")
    assert (script.post("studies", {"slug": "a"}).status_code, days_left()) == (201, 2)


def test_a_researchers_token_gains_nothing_when_they_become_an_admin(signed_in):
    user = signed_in("researcher").user
    script = create_token("researcher", "--scope", "read")
    set_role(user, "admin")
    assert (script.get("releases").status_code, script.get("studies").status_code) == (200, 403)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody"], "no account called nobody"),
        (["reviewer"], "reviewer cannot have a token"),
        (["researcher", "--scope", "write"], "Only an admin can have a write token"),
        (["admin", "--days", "99999999999"], "from 1 to 3,650 days"),
    ],
)
def test_the_command_refuses_what_a_role_does_not_allow(signed_in, arguments, message):
    for role in ("admin", "reviewer", "researcher"):
        signed_in(role)
    with pytest.raises(CommandError, match=message):
        create_token(*arguments)
    assert not ApiToken.objects.exists()


def test_the_console_makes_a_token_of_each_scope_and_lists_its_expiry(tab):
    tab("releases").press("Make a token")
    assert (ApiToken.objects.get().scope, days_left()) == ("releases", 90)
    page = tab("releases").press("Make a token", scope="write", days="7")
    made = page.text.partition('id="new-token">')[2].partition("<")[0]
    assert (ApiClient(made).post("studies", {"slug": "a"}).status_code, days_left()) == (201, 7)
    assert f"to {timezone.localtime() + timedelta(days=7):%Y-%m-%d}" in page.text

    ApiToken.objects.filter(scope="write").update(expires_at=timezone.now())
    ApiToken.objects.filter(scope="releases").update(expires_at=None)
    listed = tab("releases").text
    assert (listed.count(">expired<"), listed.count("no expiry")) == (1, 1)


@pytest.mark.parametrize("sent", [{"scope": "read"}, {"scope": "write"}, {"scope": "all"}, {"days": "0"}])
def test_the_console_gives_a_researcher_no_wider_token(signed_in, sent):
    response = signed_in("researcher").post("/console/releases/", {"token": "new"} | sent)
    assert (response.status_code, ApiToken.objects.count()) == (302, 0)
