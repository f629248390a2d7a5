"""Changing some of a study's settings, given with the keys of its file."""

from copy import deepcopy
from typing import Any

from collector.collecting.studies import change_settings, check_every_setting, refuse_if_changed
from collector.collecting.study_file import fields_from, settings_of
from collector.collecting.study_schema import KEYS
from collector.core.database import Affects, exclusive, writing
from collector.models import Study


def change_from_settings(study: Study, settings: dict[str, Any], *, seen: str | None = None) -> None:
    """Change the given keys, or none of them. A value of None gives its key the default.

    `seen` is the `settings_version` that the user read. A change that has been made already is no conflict.
    """
    new = Study()
    defaults = {key: getattr(new, key) for key, value in settings.items() if value is None and key in KEYS}
    given = fields_from({key: value for key, value in settings.items() if key not in defaults}) | defaults
    # A draft must not change while its anchors are being worked out.
    with exclusive("opening"), writing(Affects.NOTHING):
        current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        wanted = deepcopy(current)
        for key, value in _without_echoes(given, current).items():
            setattr(wanted, key, value)
        check_every_setting(wanted)
        if changes := {key: getattr(wanted, key) for key in given if getattr(wanted, key) != getattr(current, key)}:
            refuse_if_changed(current, seen)
            change_settings(current, changes)
    study.refresh_from_db()


def _without_echoes(given: dict[str, Any], study: Study) -> dict[str, Any]:
    """Leave out what merely repeats the public settings, whose texts lack their codes. Texts change one by one."""
    shown = settings_of(study, private=False)
    changed = {key: value for key, value in given.items() if key not in shown or value != shown[key]}
    if changed.get("texts"):
        texts = deepcopy(study.texts)
        for language, own in changed["texts"].items():
            public = shown.get("texts", {}).get(language, {})
            texts.setdefault(language, {}).update(
                {name: text for name, text in own.items() if text != public.get(name)}
            )
        changed["texts"] = texts
    return changed
