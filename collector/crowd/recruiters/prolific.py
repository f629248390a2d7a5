"""A client for Prolific's API and signed links. It never calls the endpoint that pays bonuses: a repeat pays twice."""

import itertools
import re
import ssl
import time
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from django.conf import settings

from collector.crowd.recruiters.base import RecruiterError, Submission

if TYPE_CHECKING:
    import httpx
    import jwt

ISSUER = "https://www.prolific.com"
REAL_ID = re.compile(r"[0-9a-fA-F]{24}")
ENTRY_SECONDS = 3
PAGE_SIZE = 100
TRIES_WHEN_BUSY = 5
UNPAID = ("REJECTED", "RETURNED", "TIMED-OUT", "SCREENED OUT")
ENDED = ("APPROVED", "PARTIALLY APPROVED", *UNPAID)


def submission(submission_id: str, *, hurried: bool = False) -> Submission | None:
    """Fetch a submission, or None if there is none. `hurried` makes one short try, for a participant who waits."""
    if not REAL_ID.fullmatch(submission_id):
        return None
    limits: dict[str, Any] = {"timeout": ENTRY_SECONDS, "tries": 1} if hurried else {}
    try:
        reply = call("GET", f"submissions/{quote(submission_id, safe='')}/", **limits)
    except RecruiterError as error:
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
            listing = call("GET", "submissions/", params=query)
        except RecruiterError as error:
            if error.status == 404 and page > 1:
                break
            raise
        if "results" not in listing:
            raise RecruiterError("Prolific's reply held no list of submissions.")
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
    """Approve a submission, and return its new state."""
    reply = call("POST", f"submissions/{quote(submission_id, safe='')}/transition/", json={"action": "APPROVE"})
    return str(reply.get("status") or "APPROVED")[:30]


def call(method: str, path: str, *, timeout: float = 30, tries: int = TRIES_WHEN_BUSY, **options: Any) -> Any:
    import httpx

    url, headers = f"{settings.PROLIFIC_URL}/api/v1/{path}", {"Authorization": f"Token {settings.PROLIFIC_TOKEN}"}
    for attempt in range(1, tries + 1):
        try:
            response = httpx.request(method, url, headers=headers, timeout=timeout, verify=_certificates(), **options)
        except httpx.HTTPError as error:
            raise RecruiterError(f"Prolific did not answer ({type(error).__name__}).") from None
        if response.status_code != 429 or attempt == tries:
            break
        asked = response.headers.get("Retry-After", "")
        time.sleep(min(60, int(asked) if asked.isdecimal() else 2**attempt))
    if not response.is_success:
        hint = " Check DIPTYCH_PROLIFIC_TOKEN." if response.status_code in (401, 403) else ""
        message = f"Prolific answered with status {response.status_code}.{hint}"
        raise RecruiterError(message, response.status_code, _reason(response))
    try:
        return response.json()
    except ValueError:
        raise RecruiterError("Prolific's reply was not JSON.") from None


def _reason(response: httpx.Response) -> str:
    """Prolific's own words for a refusal. It sends them as a text, a list, or lists by field."""

    def words(detail: Any) -> str:
        if isinstance(detail, dict):
            return " ".join(f"{name}: {words(each)}" for name, each in detail.items())
        return " ".join(map(words, detail)) if isinstance(detail, list) else str(detail)

    try:
        reply = response.json()
        return words(reply.get("error", reply)["detail"])[:500]
    except ValueError, LookupError, TypeError, AttributeError:
        return ""


@cache
def _certificates() -> ssl.SSLContext:
    """Loaded once, since that takes longer than the rest of a call's own work."""
    import httpx

    return httpx.create_ssl_context()


@cache
def _signing_keys(url: str) -> jwt.PyJWKClient:
    import jwt

    return jwt.PyJWKClient(f"{url}/.well-known/study/jwks.json", lifespan=24 * 3600, timeout=ENTRY_SECONDS)


def signed_claims(token: str, *, may_be_expired: bool) -> dict[str, Any] | None:
    """Return a token's claims, or None if Prolific did not sign it. The caller checks what they say."""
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
        raise RecruiterError("Prolific's signing keys could not be fetched.") from None
    except jwt.PyJWTError:
        return None
