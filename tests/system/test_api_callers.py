"""Several callers send the same request to a served site at once."""

from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.people import Person
from tests.support.prolific import TOKEN

CALLERS = 4


def test_a_request_that_several_callers_send_at_once_acts_once(any_site, prolific):
    site = any_site.seed()
    site.environment |= {"DIPTYCH_PROLIFIC_URL": prolific.url, "DIPTYCH_PROLIFIC_TOKEN": TOKEN}
    site.run("create_user", "curator")
    headers = {"Authorization": f"Bearer {site.json('create_token', 'curator', '--scope', 'write')['token']}"}
    site.serve()
    with httpx.Client(base_url=f"{site.url}/api/v1/", headers=headers, timeout=60) as client:

        def at_once(method, path, **body):
            with ThreadPoolExecutor(CALLERS) as pool:
                return list(pool.map(lambda _: client.request(method, path, json=body), range(CALLERS)))

        assert sorted(each.status_code for each in at_once("POST", "studies", slug="pilot")) == [201, 409, 409, 409]
        opened = at_once("PUT", "studies/pilot/state", state="open", seen="draft")
        assert len({each.json()["opened_at"] for each in opened}) == 1
        assert {each.status_code for each in at_once("PATCH", "studies/pilot", per_anchor=7)} == {200}
        assert site.query("SELECT COUNT(*), MAX(free_places) FROM collector_anchor") == [(20, 7)]

        someone = Person(site.url)
        someone.join(client.get("studies/pilot/link").json()["link"])
        someone.answer()
        [answer] = client.get("studies/pilot/queue").json()["items"]
        decided = at_once("POST", f"answers/{answer['id']}/decisions", verdict="accepted", seen=answer["seen"])
        assert len({each.json()["id"] for each in decided}) == 1
        assert sorted(each.json()["count"] for each in at_once("POST", "paintings/hide", ids=[1])) == [0, 0, 0, 1]
        assert len({each.json()["id"] for each in at_once("POST", "releases", key="first")}) == 1

        client.post("studies", json={"slug": "paid", "recruiter": "prolific", "pay": "2.00"})
        sent = at_once("PUT", "studies/paid/recruiter-draft", places=5, minutes=13)
        assert [each.json()["id"] for each in sent] == [made["id"] for made in prolific.drafts] * CALLERS
