"""A stand-in for Prolific's API on loopback, after its published contract."""

import json
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "mock-api-token"
STUDY = "5" * 24
# What the Preview button sends: ids with no submission behind them.
PREVIEW = {"PROLIFIC_PID": "d" * 24, "STUDY_ID": "e" * 24, "SESSION_ID": "0x7k2m9q1z3"}


@cache
def signing_key():
    return rsa.generate_private_key(65537, 2048)


class MockProlific:
    def __init__(self):
        self.submissions, self.calls, self.failures = {}, [], []
        self.sends_links, self.before_approval = True, lambda submission: None
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, body = mock.reply(self.command, self.path, self.headers.get("Authorization"))
                self.send_response(status)
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            do_POST = do_GET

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

    def reply(self, method, address, authorization):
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
        return 404, {}

    def _listing(self, query):
        rows = [
            {"id": pk, "participant_id": each["participant"], "status": each["status"]}
            for pk, each in self.submissions.items()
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
