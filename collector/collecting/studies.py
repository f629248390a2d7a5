"""Creating and opening a study, and which of its settings may still change."""

from collections.abc import Mapping
from contextlib import nullcontext
from datetime import timedelta
from typing import Any

import polars as pl
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import F
from django.forms.models import model_to_dict
from django.utils import timezone

from collector.collecting.anchors import FIRST_RESTING_TURN, plan_anchors
from collector.collecting.kinds import kind_of
from collector.collecting.study_schema import settings_problems
from collector.core.database import exclusive, execute_many, writing
from collector.core.edits import version_of
from collector.core.errors import Conflict, InputError
from collector.core.settings_files import WrongSettings
from collector.labels.setup import current_setup
from collector.models import Assignment, RecruiterDraft, Recruiting, Study
from collector.similarity.model_change import refuse_opening_with_other_model
from collector.similarity.stored import encoder_in_use

# These decide what an answer means. Texts are versioned instead, and a visit keeps the length and pay
# that it began with.
LOCKED_ONCE_OPEN = (
    "slug",
    "kind",
    "styles",
    "tag",
    "min_first_impressions",
    "order",
    "candidates",
    "most_per_painting",
    "min_words",
    "max_characters",
    "recruiter",
    "id_parameter",
    "checks",
    "currency",
    "where",
    "votes_from",
    "scales",
    "optional_explanation",
    "hide_votes",
)


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    raise InputError(f"There is no study called {slug}.")


def settings_version(study: Study) -> str:
    """The link's token is part of it, so that nobody can find a study's codes by trying them against its version."""
    return version_of([study.token, str(model_to_dict(study))])


def refuse_if_changed(study: Study, seen: str | None) -> None:
    """`seen` is the `settings_version` that the user was shown."""
    if seen not in (None, settings_version(study)):
        raise Conflict("The settings have changed since your page showed them. Check them, and try again.")


def create_study(*, draft: bool = False, **fields: Any) -> Study:
    """Save a study and, unless it is to stay a draft, open it. One that cannot open leaves nothing behind."""
    study = Study(**fields)
    with nullcontext() if draft else exclusive("opening"):
        check_every_setting(study)
        anchors = None if draft else _checked_anchors(study)
        try:
            with writing():
                study.save()
        except IntegrityError:  # somebody took the name after it was checked
            raise _name_is_taken(study) from None
        if anchors is not None:
            _open(study, anchors)
    return study


def check_every_setting(study: Study) -> None:
    """Tidy the settings, or refuse them."""
    if Study.objects.filter(slug=study.slug).exclude(pk=study.pk).exists():
        raise _name_is_taken(study)
    try:
        study.full_clean(validate_unique=False)
    except ValidationError as error:
        raise WrongSettings({key: " ".join(found) for key, found in error.message_dict.items()}) from None
    _check(study)


def _name_is_taken(study: Study) -> Conflict:
    return Conflict(f"A study called {study.slug} already exists.")


def delete_draft(study: Study) -> None:
    """Call holding the lock on opening."""
    with writing():
        if Study.objects.filter(pk=study.pk).exclude(state=Study.State.DRAFT).exists():
            raise Conflict("Only a draft can be deleted, and this study has opened.")
        created = RecruiterDraft.objects.filter(study=study).values_list("remote_id", flat=True).first()
        states = Recruiting.objects.filter(study=study).values_list("states", flat=True).first() or {}
        if states.get(created) in Recruiting.LIVE:
            raise Conflict(f"Its draft at {study.get_recruiter_display()} has been published. Stop it there first.")
        Study.objects.filter(pk=study.pk).delete()


def open_study(study: Study, *, seen_settings: str | None = None) -> bool:
    """Open a draft. Return False if it is a draft no longer."""
    with exclusive("opening"):
        study.refresh_from_db()
        if study.state != Study.State.DRAFT:
            return False
        refuse_if_changed(study, seen_settings)
        _check(study)
        _open(study, _checked_anchors(study))
    return True


def _check(study: Study) -> None:
    if problems := settings_problems(study):
        raise WrongSettings(problems)


def _checked_anchors(study: Study) -> pl.DataFrame:
    study.shows_neighbours = kind_of(study).shows_neighbours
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
        study.anchors.all().delete()  # of an opening that was interrupted
    execute_many(f"INSERT INTO collector_anchor ({', '.join(rows.columns)}) VALUES {{rows}}", rows.iter_rows())
    study.state, study.opened_at, study.encoder = Study.State.OPEN, timezone.now(), encoder_in_use()
    study.subject = current_setup().subject
    if study.shows_neighbours:
        study.most_per_painting = study.painting_limit  # stored, so that no later default can change it
    fixed = ["encoder", "subject", "shows_neighbours", "vote_languages", "most_per_painting"]
    with writing():
        study.save(update_fields=["state", "opened_at", *fixed])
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
        if of_wording := changes.keys() & {"languages", "texts", "typing_evidence"}:
            for name in of_wording:
                setattr(current, name, changes[name])
            _check(current)
            changes |= {name: getattr(current, name) for name in ("languages", "texts")}  # as tidied
        if "recruiter_study_ids" in changes:
            changes["ids_are_doubtful"] = False
        if "task_budget" in changes:
            changes["budget_used"] = current.assignments.filter(holds_place=True).count()
        Study.objects.filter(pk=study.pk).update(**changes)
    study.refresh_from_db()
