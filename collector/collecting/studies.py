"""Creating and opening a study, and which of its settings may still change."""

import math
import re
from collections.abc import Mapping
from contextlib import nullcontext
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import polars as pl
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import F
from django.forms.models import model_to_dict
from django.utils import timezone

from collector.collecting.anchors import FIRST_RESTING_TURN, plan_anchors
from collector.collecting.answers import version_of
from collector.core import jobs
from collector.core.database import exclusive, execute, execute_many, writing
from collector.core.errors import InputError
from collector.models import Assignment, Installation, Study
from collector.similarity.model_change import refuse_opening_with_other_model
from collector.similarity.stored import encoder_in_use

# These decide what an answer means. Texts are versioned instead, and a visit keeps the length and pay
# that it began with.
LOCKED_ONCE_OPEN = (
    "slug", "kind", "styles", "tag", "min_first_impressions", "order", "candidates", "min_words", "max_characters",
    "recruiter", "id_parameter", "checks", "currency",
)  # fmt: skip
# A recruiter's id. It also shuts out an unfilled placeholder, and anything that a spreadsheet would run.
VALID_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,99}")


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    raise InputError(f"There is no study called {slug}.")


def settings_problems(study: Study) -> dict[str, str]:
    """The rules that involve more than one field."""
    problems = {}
    for field in ("completion_url", "early_exit_url"):
        url = getattr(study, field)
        if url and not (url.isprintable() and re.fullmatch(r"https?://[\w.:-]+([/?#]\S*)?", url)):
            problems[field] = "Enter a full address that starts with https://."
    # An open study's currency is locked, and a blind check takes it from one.
    is_new = study.state == Study.State.DRAFT and not study.checks_study_id
    if is_new and study.recruiter == Study.Recruiter.PROLIFIC and study.currency == "EUR":
        problems["currency"] = "Prolific pays in GBP or USD only."
    if not all(VALID_ID.fullmatch(each) for each in study.recruiter_study_ids):
        problems["recruiter_study_ids"] = "Enter only the ids, such as 65f1c0de65f1c0de65f1c0de, and no address."
    if len({study.completion_code, study.declined_code, study.failed_check_code}) < 3:
        problems["completion_code"] = "The three codes must differ."
    if math.isnan(study.balance_target or 0):
        problems["balance_target"] = "Enter a number from 0 to 1."
    if study.min_words * 4 > study.max_characters:
        problems["max_characters"] = "This leaves too little room for the fewest words."
    if not study.languages or not set(study.languages) <= dict(settings.LANGUAGES).keys():
        problems["languages"] = f"Choose from {', '.join(dict(settings.LANGUAGES))}."
    if {study.id_parameter, study.study_parameter} & {"entry", "lang", "resume", "again", "finished"}:
        problems["id_parameter"] = "Diptych's own links use this name. Choose another."
    return problems


def settings_version(study: Study) -> str:
    return version_of(str(model_to_dict(study)))


def create_study(*, draft: bool = False, **fields: Any) -> Study:
    """A study that cannot open leaves nothing behind."""
    study = Study(**fields)
    study.full_clean()
    if problems := settings_problems(study):
        raise ValidationError(problems)
    with nullcontext() if draft else exclusive("opening"):
        anchors = None if draft else _checked_anchors(study)
        with writing():
            study.save()
        if anchors is not None:
            _open(study, anchors)
    return study


def open_study(study: Study) -> None:
    with exclusive("opening"):
        study.refresh_from_db()
        if study.state != Study.State.DRAFT:
            return
        if problems := settings_problems(study):
            raise InputError(" ".join(problems.values()))
        _open(study, _checked_anchors(study))


def _checked_anchors(study: Study) -> pl.DataFrame:
    anchors = plan_anchors(study)
    refuse_opening_with_other_model(study)
    return anchors


def _open(study: Study, anchors: pl.DataFrame) -> None:
    """Fix the anchors. They are written in batches, which the change of state publishes."""
    turn = pl.int_range(pl.len()) + FIRST_RESTING_TURN
    rows = anchors.with_columns(
        study_id=study.pk, free_places=study.per_anchor, turn=turn, resting_turn=turn, stride=0.0
    )
    with writing():
        execute("DELETE FROM collector_anchor WHERE study_id = %(study)s", study=study.pk)
    execute_many(f"INSERT INTO collector_anchor ({', '.join(rows.columns)}) VALUES {{rows}}", rows.iter_rows())
    study.state, study.opened_at, study.encoder = Study.State.OPEN, timezone.now(), encoder_in_use()
    with writing():
        study.save(update_fields=["state", "opened_at", "encoder"])
    study.refresh_from_db()


def change_settings(study: Study, changes: Mapping[str, Any]) -> None:
    with writing():
        current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        changes = {name: value for name, value in changes.items() if getattr(current, name) != value}
        if "lease_minutes" in changes:  # a lease's end also tells how long its page has been silent
            longer = timedelta(minutes=changes["lease_minutes"] - current.lease_minutes)
            current.assignments.filter(status=Assignment.Status.LEASED).update(expires_at=F("expires_at") + longer)
        if current.state != Study.State.DRAFT:
            if locked := sorted(changes.keys() & set(LOCKED_ONCE_OPEN)):
                raise InputError(f"{', '.join(locked)} cannot change once a study has opened.")
            more_places = changes.get("per_anchor", current.per_anchor) - current.per_anchor
            if more_places < 0:
                raise InputError("People per anchor can only rise once a study has opened.")
            if more_places:
                current.anchors.update(free_places=F("free_places") + more_places)
        if "task_budget" in changes:
            changes["budget_used"] = current.assignments.filter(holds_place=True).count()
        Study.objects.filter(pk=study.pk).update(**changes)
        if "per_anchor" in changes:
            jobs.request(jobs.Kind.FORECAST)
    study.refresh_from_db()


def base_url() -> str:
    return settings.PUBLIC_URL or Installation.get().served_at


def local_url() -> str:
    """For pages that need a sign-in, which with no public URL only this machine gets."""
    return settings.PUBLIC_URL or f"http://127.0.0.1:{urlsplit(Installation.get().served_at).port}"
