"""Prolific's calls for whole studies. None of them publishes or restarts one: that commits money."""

import itertools
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from collector.crowd.recruiters.base import RecruiterError
from collector.crowd.recruiters.offers import Offer, RemoteStudy
from collector.crowd.recruiters.prolific import call

PAGE = "https://app.prolific.com/researcher/studies/{id}"
# Somebody waits for these, or people keep arriving meanwhile.
HURRIED: dict[str, Any] = {"timeout": 15, "tries": 2}
# What ends recruiting from each state. In the others, Prolific recruits nobody or takes no such action.
TO_PAUSE = {"ACTIVE": "PAUSE"}
TO_STOP = {"ACTIVE": "STOP", "PAUSED": "STOP", "SCHEDULED": "CANCEL_PUBLISH"}


def _fields(offer: Offer) -> dict[str, Any]:
    def returning(code: str, kind: str, reason: str) -> dict[str, Any]:
        return {"code": code, "code_type": kind, "actions": [{"action": "REQUEST_RETURN", "return_reason": reason}]}

    return {
        "name": offer["title"],
        "internal_name": offer["label"],
        "description": offer["description"],
        "external_study_url": offer["link"],
        "prolific_id_option": "url_parameters",
        "completion_codes": [
            {"code": offer["completion_code"], "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]},
            returning(offer["declined_code"], "NO_CONSENT", "Did not consent, or found no place in the study."),
            returning(offer["failed_check_code"], "OTHER", "Failed the comprehension check twice."),
        ],
        "total_available_places": offer["places"],
        "estimated_completion_time": offer["minutes"],
        "reward": int(100 * Decimal(offer["reward"])),
        "content_warnings": ["explicit"],
        "content_warning_details": offer["content_notice"],
        "is_external_study_url_secure": offer["signed_links"],
        **({"project": offer["project"]} if offer["project"] else {}),
    }


def _read(reply: Any, name: str) -> Any:
    if not isinstance(reply, dict) or reply.get(name) is None:
        raise RecruiterError(f"Prolific's reply held no {name}.")
    return reply[name]


def _path(study_id: str) -> str:
    return f"studies/{quote(study_id, safe='')}/"


def total_cost(offer: Offer) -> Decimal:
    asked = {name: value for name, value in _fields(offer).items() if name in ("reward", "total_available_places")}
    cents = _read(call("POST", "study-cost-calculator/", json=asked, **HURRIED), "total_cost")
    return round(Decimal(str(cents)) / 100, 2)


def create(offer: Offer) -> str:
    return str(_read(call("POST", "studies/", json=_fields(offer), **HURRIED), "id"))


def update(study_id: str, offer: Offer, before: Offer | None) -> None:
    """Send only what has changed here, so that the researcher's other edits at Prolific stay."""
    earlier = _fields(before) if before else {}
    if changes := {name: value for name, value in _fields(offer).items() if value != earlier.get(name)}:
        call("PATCH", _path(study_id), json=changes, **HURRIED)


def find(key: str) -> str | None:
    """The id of the oldest study whose internal name holds this key. A duplicate made at Prolific has it too."""
    studies: dict[str, Any] = {}
    for page in itertools.count(1):
        listing = call("GET", "studies/", params={"page": page} if page > 1 else {}, **HURRIED)
        new = {item["id"]: item for item in _read(listing, "results") if item["id"] not in studies}
        studies |= new
        if not (new and ((listing.get("_links") or {}).get("next") or {}).get("href")):
            break
    ours = [item for item in studies.values() if key in (item.get("internal_name") or "")]
    return str(min(ours, key=lambda item: item.get("date_created") or "")["id"]) if ours else None


def fetch(study_id: str) -> RemoteStudy | None:
    try:
        reply = call("GET", _path(study_id), **HURRIED)
    except RecruiterError as error:
        if error.status == 404:
            return None
        raise
    return RemoteStudy(
        state=str(_read(reply, "status"))[:30],
        link=str(reply.get("external_study_url") or ""),
        reward=f"{reply['reward'] / 100:.2f}" if reply.get("reward") else "",
        codes=[each["code"] for each in reply.get("completion_codes") or [] if each.get("code")],
    )


def halt(study_id: str, current: str, *, for_good: bool) -> str:
    if action := (TO_STOP if for_good else TO_PAUSE).get(current):
        reply = call("POST", f"{_path(study_id)}transition/", json={"action": action}, **HURRIED)
        return str(_read(reply, "status"))[:30]
    return current
