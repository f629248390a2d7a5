"""Reading a file's own labels as the dataset's."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

from collector.annotations.file_rows import AnnotationTable
from collector.core.errors import InputError
from collector.labels.label_set import LabelSet, plain_key
from collector.models import Source

UNKNOWN_LISTED = 64


class BadRows(InputError):
    """An import has bad rows. Mapping its unknown labels, if it has any, may mend them."""

    def __init__(self, message: str, rows_by_label: dict[str, int]) -> None:
        super().__init__(message)
        self.details = {"unknown_labels": list(rows_by_label.items())} if rows_by_label else None


def numbered(mapping: Iterable[Sequence[str]], labels: LabelSet) -> dict[str, int]:
    """From each of the file's labels, by its `plain_key`, to the number of the label that the user named for it."""
    numbers: dict[str, int] = {}
    for theirs, ours in mapping:
        if (label := labels.find(ours)) is None:
            raise InputError(f'"{ours[:40]}" is not one of the labels ({labels}). Write --label OURS=THEIRS.')
        if (earlier := numbers.setdefault(plain_key(theirs), label.number)) != label.number:
            raise InputError(f'"{theirs[:40]}" is mapped to both {labels[earlier]} and {label}.')
    return numbers


def unknown_in(tables: list[AnnotationTable]) -> dict[str, int]:
    """The commonest labels that the dataset lacks, each with its number of rows."""
    rows = sum((Counter(table.unknown_labels) for table in tables), Counter[str]())
    return dict(rows.most_common(UNKNOWN_LISTED))


def describe_unknown(rows_by_label: dict[str, int], labels: LabelSet) -> list[str]:
    if not rows_by_label:
        return []
    listed = ", ".join(f'"{key[:40]}" ({rows:,})' for key, rows in rows_by_label.items())
    example = shlex.quote(f"{next(iter(labels))}={next(iter(rows_by_label))[:40]}")
    return [
        f"Labels that this dataset lacks, with their rows: {listed}.",
        f"Map each to one of yours with --label OURS=THEIRS, as in --label {example}, or add it with configure.",
    ]


def refuse_other_mapping(table: AnnotationTable, sha256: str, labels: LabelSet) -> None:
    """Refuse a file that is held with other meanings of its labels, since each of its answers would count twice."""
    for source in Source.objects.filter(sha256=sha256, state=Source.State.PUBLISHED):
        for key in {*source.mapped_labels, *table.mapped_labels}:
            own = label.number if (label := labels.find(key)) else None
            before, now = source.mapped_labels.get(key, own), table.mapped_labels.get(key, own)
            if before is not None and now is not None and before != now:
                raise InputError(
                    f'{source.name} was imported with "{key}" as {labels[before]}. To change that, undo import '
                    f"{source.pk} first."
                )
