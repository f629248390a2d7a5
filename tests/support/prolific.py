"""A stand-in for Prolific's API on loopback, after its published contract."""

import json
import threading
import time
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "mock-api-token"
STUDY = "5" * 24
# What the Preview button sends: ids with no submission behind them.
PREVIEW = {"PROLIFIC_PID": "d" * 24, "STUDY_ID": "e" * 24, "SESSION_ID": "0x7k2m9q1z3"}
NEEDED = (
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
)
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("SCHEDULED", "CANCEL_PUBLISH"): "UNPUBLISHED",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
}


def refusal(detail):
    return 400, {"error": {"status": 400, "error_code": 140007, "title": "Validation Error", "detail": detail}}


@cache
def signing_key():
    return rsa.generate_private_key(65537, 2048)


class MockProlific:
    def __init__(self):
        self.submissions, self.calls, self.failures = {}, [], []
        self.studies = {STUDY: {"id": STUDY, "name": "Made by hand", "status": "ACTIVE"}}
        self.exchanges, self.lose_reply_to = [], None
        self.sends_links, self.before_approval = True, lambda submission: None
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                status, body = mock.reply(self.command, self.path, self.headers.get("Authorization"), sent)
                mock.exchanges.append((self.command, self.path, sent, status, body))
                if mock.lose_reply_to and mock.lose_reply_to(self.command, self.path):
                    return
                self.send_response(status)
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            do_POST = do_PATCH = do_GET

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add(self, status="ACTIVE", study=STUDY, person=None, parent=None):
        """A new submission; returns the parameters of its link."""
        number = len(self.submissions)
        submission, person = f"b{number:023x}", person or f"a{number:023x}"
        self.submissions[submission] = {
            "id": submission,
            "participant": person,
            "study_id": study,
            "parent_study_id": parent,
            "status": status,
            "started_at": datetime.now(UTC).isoformat(),
        }
        return {"PROLIFIC_PID": person, "STUDY_ID": study, "SESSION_ID": submission}

    def sign(self, link, parameters, *, age=0, key=None, **changes):
        issued = int(time.time()) - age
        claims = {
            "iss": "https://www.prolific.com",
            "iat": issued,
            "exp": issued + 120,
            "sub": parameters["SESSION_ID"],
            "aud": f"{link}?{urlencode(parameters)}",
            "prolific": parameters | {"workspace_id": "our-workspace"},
        }
        return jwt.encode(claims | changes, key or signing_key(), "RS256", headers={"kid": "one"})

    def reply(self, method, address, authorization, sent):
        url = urlsplit(address)
        self.calls.append((method, url.path))
        if self.failures:
            return self.failures.pop(0), {}
        if url.path == "/.well-known/study/jwks.json":
            public = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True)
            return 200, {"keys": [public | {"kid": "one", "use": "sig", "alg": "RS256"}]}
        if authorization != f"Token {TOKEN}":
            return 401, {}
        match method, url.path.removeprefix("/api/v1/").strip("/").split("/"):
            case "GET", ["submissions"]:
                return self._listing({name: values[0] for name, values in parse_qs(url.query).items()})
            case "GET", ["submissions", pk] if pk in self.submissions:
                return 200, self.submissions[pk]
            case "POST", ["submissions", pk, "transition"] if pk in self.submissions:
                self.before_approval(pk)
                if self.submissions[pk]["status"] not in ("AWAITING REVIEW", "APPROVED"):
                    return 400, {"error": "This submission cannot be approved."}
                self.submissions[pk]["status"] = "APPROVED"
                return 200, self.submissions[pk]
            case "POST", ["study-cost-calculator"]:  # a third as the fee, and a fifth of that as VAT
                return 200, {"total_cost": round(1.4 * sent["reward"] * sent["total_available_places"], 2)}
            case "POST", ["studies"]:
                return self._create(sent)
            case "GET", ["studies"]:
                return self._studies(int(parse_qs(url.query).get("page", [1])[0]))
            case "GET", ["studies", pk] if pk in self.studies:
                return 200, self.studies[pk]
            case "PATCH", ["studies", pk] if pk in self.studies:
                if self.studies[pk]["status"] != "UNPUBLISHED":
                    return refusal("Only a draft can be changed.")
                self.studies[pk] |= sent
                return 200, self.studies[pk]
            case "POST", ["studies", pk, "transition"] if pk in self.studies:
                if not (status := TRANSITIONS.get((self.studies[pk]["status"], sent["action"]))):
                    return refusal("The study cannot take this action now.")
                self.studies[pk]["status"] = status
                return 200, self.studies[pk]
        return 404, {}

    @property
    def drafts(self):
        """The studies that were created through the API."""
        return [study for study in self.studies.values() if "date_created" in study]

    @property
    def actions(self):
        return [sent["action"] for _, path, sent, *_ in self.exchanges if "/studies/" in path and "transition" in path]

    def _create(self, sent):
        if missing := [name for name in NEEDED if not sent.get(name)]:
            return refusal({name: ["This field is required."] for name in missing})
        if sent.get("project") == "unknown":
            return refusal({"project": ["There is no such project."]})
        pk = f"c{len(self.exchanges):023x}"
        self.studies[pk] = sent | {"id": pk, "status": "UNPUBLISHED", "date_created": datetime.now(UTC).isoformat()}
        return 201, self.studies[pk]

    def _studies(self, page):
        short = ("id", "name", "internal_name", "status", "date_created")
        rows = [{name: study[name] for name in short if name in study} for study in self.studies.values()]
        following = f"{self.url}/api/v1/studies/?page={page + 1}" if page * 20 < len(rows) else None
        return 200, {"results": rows[(page - 1) * 20 : page * 20], "_links": {"next": {"href": following}}}

    def _listing(self, query):
        rows = [
            {name: each[name] for name in ("id", "status", "started_at")}
            | {"participant_id": each["participant"], "has_siblings": False}
            for each in self.submissions.values()
            if each["study_id"] == query["study"]
        ]
        page, size = int(query.get("page", 1)), int(query.get("page_size", 20))
        if page > 1 and (page - 1) * size >= len(rows):
            return 404, {}
        following = f"{self.url}/api/v1/submissions/?page={page + 1}" if page * size < len(rows) else None
        links = {"_links": {"next": {"href": following}}} if self.sends_links else {}
        return 200, {"results": rows[(page - 1) * size : page * size]} | links


def enrol(study, prolific, status, *, person=None, **fields):
    """A visit for a new submission, made without its pages."""
    from collector.crowd.admission import begin_visit
    from collector.crowd.recruiters import Entry

    link = prolific.add(status, person=person)
    visit = begin_visit(study, Entry(link["PROLIFIC_PID"], link["SESSION_ID"], link["STUDY_ID"]), language="en")
    study.visits.filter(pk=visit.pk).update(**fields)
    return visit
