"""Changes the dataset's subject and labels, as far as what has been stored allows."""

from typing import Any

from collector.core.database import exclusive
from collector.core.edits import version_of
from collector.core.errors import Conflict, InputError
from collector.core.settings_files import WrongSettings
from collector.labels.dataset_file import POLES, checked, current_settings
from collector.labels.label_set import LabelSet, plain_key
from collector.labels.setup import changing_setup, current_setup
from collector.models import Annotation, Installation, Label, Release, Study


def configure(settings: dict[str, Any], *, file_name: str = "", seen: str | None = None) -> bool:
    """Apply a dataset file's settings, and say whether anything changed. `seen` is the `version` that a page showed."""
    try:
        settings = checked(settings)
    except WrongSettings as error:
        raise WrongSettings(error.problems, file_name) from None
    # No import or opening may go on with the labels as they were.
    with exclusive("catalog"), exclusive("opening"):
        before, setup = version(), current_setup()
        if seen not in (None, before):
            raise Conflict("The labels or the subject have changed since your page showed them. Nothing was changed.")
        with changing_setup():
            if settings.get("subject", setup.subject) != setup.subject:
                _refuse_under_study()
                Installation.objects.update(subject=settings["subject"])
            if "labels" in settings:
                labels = _numbered(settings["labels"], setup.labels if why_labels_are_fixed() else LabelSet([]))
                Label.objects.all().delete()
                Label.objects.bulk_create(labels)
        return version() != before


def version() -> str:
    return version_of(current_settings())


def why_labels_are_fixed() -> str:
    """Empty while nothing refers to a label's number."""
    if Annotation.objects.exists():
        return "annotations exist"
    if Study.objects.exclude(state=Study.State.DRAFT).exists():
        return "a study has opened"
    return "a release exists" if Release.objects.exists() else ""


def _refuse_under_study() -> None:
    if study := Study.objects.filter(state__in=[Study.State.OPEN, Study.State.PAUSED]).first():
        raise InputError(f"The subject would change what the study {study} asks. Close that study first.")


def _numbered(entries: list[dict[str, Any]], held: LabelSet) -> list[Label]:
    """The labels to store. Each that is held keeps its number, its pole, and every key that it has had."""
    labels, numbers, unmatched = [], iter(range(len(held), len(held) + len(entries))), list(held)
    for position, entry in enumerate(entries):
        keys, pole = [entry["key"], *entry.get("other_keys", [])], POLES[entry["pole"]]
        same = [label for label in held if {*map(plain_key, keys)} & {*map(plain_key, _keys_of(label))}]
        for label in same:
            if len(same) > 1 or label not in unmatched:
                raise _refusal(f"{entry['key']} cannot take a key that {same[-1]} has had")
            if label.pole != pole:
                raise _refusal(f"{label} must stay {label.get_pole_display()}")
            unmatched.remove(label)
            keys += _keys_of(label)
        distinct = {plain_key(key): key for key in keys}
        labels.append(
            Label(
                number=same[0].number if same else next(numbers),
                key=entry["key"],
                pole=pole,
                position=position,
                names=entry.get("names", {}),
                definitions=entry.get("definitions", {}),
                other_keys=[key for plain, key in distinct.items() if plain != plain_key(entry["key"])],
            )
        )
    if unmatched:
        raise _refusal(f"no label can be removed, and these are missing: {', '.join(map(str, unmatched))}")
    return labels


def _keys_of(label: Label) -> list[str]:
    return [*label.other_keys, label.key]


def _refusal(rule: str) -> InputError:
    return InputError(
        f"Since {why_labels_are_fixed()}, {rule}. Labels can be added and renamed; to change a key, list the old one "
        "in other_keys. For another dataset, use another data folder."
    )
