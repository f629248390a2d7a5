"""Prolific's API and its signed links. It never calls the endpoint that pays bonuses: a repeat pays twice."""

import itertools
import re
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from django.conf import settings

if TYPE_CHECKING:
    import jwt

ISSUER = "https://www.prolific.com"
COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc={code}"
REAL_ID = re.compile(r"[0-9a-fA-F]{24}")
ENTRY_SECONDS = 3
PAGE_SIZE = 100
TRIES_WHEN_BUSY = 5
UNPAID = ("REJECTED", "RETURNED", "TIMED-OUT", "SCREENED OUT")
ENDED = ("APPROVED", "PARTIALLY APPROVED", *UNPAID)


class ProlificError(Exception):
    """Its message holds no ids, because it reaches job rows and logs."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Submission:
    participant: str
    state: str
    study: str
    parent_study: str = ""  # quota and representative samples run as child studies


def submission(submission_id: str, *, hurried: bool = False) -> Submission | None:
    """Nothing if Prolific has none with this id. `hurried` makes one short try, for a participant who waits."""
    if not REAL_ID.fullmatch(submission_id):
        return None
    limits: dict[str, Any] = {"timeout": ENTRY_SECONDS, "tries": 1} if hurried else {}
    try:
        reply = _call("GET", f"submissions/{quote(submission_id, safe='')}/", **limits)
    except ProlificError as error:
        if error.status == 404:
            return None
        raise
    participant, study, parent = (str(reply.get(key) or "") for key in ("participant", "study_id", "parent_study_id"))
    return Submission(participant, _state(reply), study, parent)


def submissions(study_id: str) -> dict[str, Submission]:
    found: dict[str, Submission] = {}
    # Pages are counted here and not followed from the reply, so that the token goes to no other address.
    for page in itertools.count(1):
        query = {"study": study_id, "page": page, "page_size": PAGE_SIZE, "ordering": "started_at"}
        try:
            listing = _call("GET", "submissions/", params=query)
        except ProlificError as error:
            if error.status == 404 and page > 1:
                break
            raise
        if "results" not in listing:
            raise ProlificError("Prolific's reply held no list of submissions.")
        new = [item for item in listing["results"] if item["id"] not in found]
        for item in new:
            found[item["id"]] = Submission(str(item.get("participant_id")), _state(item), study_id)
        # The API does not promise `_links`. Without them, only a page with nothing new ends the listing.
        following = (listing.get("_links") or {}).get("next")
        if not new or (following and not following.get("href")):
            break
    return found


def _state(reply: dict[str, Any]) -> str:
    return str(reply.get("status") or "UNKNOWN")[:30]


def approve(submission_id: str) -> str:
    """Returns the submission's new state."""
    reply = _call("POST", f"submissions/{quote(submission_id, safe='')}/transition/", json={"action": "APPROVE"})
    return str(reply.get("status") or "APPROVED")[:30]


def _call(method: str, path: str, *, timeout: float = 30, tries: int = TRIES_WHEN_BUSY, **options: Any) -> Any:
    import httpx

    headers = {"Authorization": f"Token {settings.PROLIFIC_TOKEN}"}
    for attempt in range(1, tries + 1):
        try:
            response = httpx.request(
                method, f"{settings.PROLIFIC_URL}/api/v1/{path}", headers=headers, timeout=timeout, **options
            )
        except httpx.HTTPError as error:
            raise ProlificError(f"Prolific did not answer ({type(error).__name__}).") from None
        if response.status_code != 429 or attempt == tries:
            break
        asked = response.headers.get("Retry-After", "")
        time.sleep(min(60, int(asked) if asked.isdecimal() else 2**attempt))
    if not response.is_success:
        hint = " Check DIPTYCH_PROLIFIC_TOKEN." if response.status_code in (401, 403) else ""
        raise ProlificError(f"Prolific answered with status {response.status_code}.{hint}", response.status_code)
    try:
        return response.json()
    except ValueError:
        raise ProlificError("Prolific's reply was not JSON.") from None


@cache
def _signing_keys(url: str) -> "jwt.PyJWKClient":
    import jwt

    return jwt.PyJWKClient(f"{url}/.well-known/study/jwks.json", lifespan=24 * 3600, timeout=ENTRY_SECONDS)


def signed_claims(token: str, *, may_be_expired: bool) -> dict[str, Any] | None:
    """The claims of a token that Prolific signed, or nothing. The caller checks what they say."""
    import jwt

    try:
        return jwt.decode(
            token,
            _signing_keys(settings.PROLIFIC_URL).get_signing_key_from_jwt(token),
            algorithms=["RS256"],
            issuer=ISSUER,
            leeway=30,
            options={"require": ["exp", "aud", "sub"], "verify_aud": False, "verify_exp": not may_be_expired},
        )
    except jwt.PyJWKClientConnectionError:
        raise ProlificError("Prolific's signing keys could not be fetched.") from None
    except jwt.PyJWTError:
        return None
