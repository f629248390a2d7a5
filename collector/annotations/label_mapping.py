"""Reading a file's own labels as the dataset's."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from collector.annotations.file_rows import AnnotationTable
from collector.core.errors import InputError
from collector.labels.label_set import LabelSet, plain_key

UNKNOWN_LISTED = 64


class BadRows(InputError):
    """An import has bad rows. Mapping its unknown labels, if it has any, may mend them."""

    def __init__(self, listings: list[str], rows_by_label: dict[str, int], labels: LabelSet) -> None:
        lines, flags = list(listings), ["To leave the bad rows out, use --skip-bad-rows."]
        details: dict[str, Any] = {"mend": "skip_bad_rows"}
        if rows_by_label:
            listed = ", ".join(f'"{key[:40]}" ({rows:,})' for key, rows in rows_by_label.items())
            lines.append(f"Labels that this dataset lacks, with their rows: {listed}.")
            lines.append("Say which of your labels each one means, or add it to the dataset's labels.")
            example = shlex.quote(f"{next(iter(labels))}={next(iter(rows_by_label))[:40]}")
            flags.insert(0, f"Map a label with --label OURS=THEIRS, as in --label {example}, or add it with configure.")
            details["unknown_labels"] = list(rows_by_label.items())
        lines.append("Nothing was imported. Mend these rows, or choose to skip them.")
        super().__init__("\n".join(lines), by_command="\n".join(flags), details=details)


def numbered(mapping: Iterable[Sequence[str]], labels: LabelSet) -> dict[str, int]:
    """From each of the file's labels, by its `plain_key`, to the number of the label that the user named for it."""
    numbers: dict[str, int] = {}
    for theirs, ours in mapping:
        if (label := labels.find(ours)) is None:
            raise InputError(
                f'"{ours[:40]}" is not one of the labels ({labels}).', by_command="Write --label OURS=THEIRS."
            )
        if (earlier := numbers.setdefault(plain_key(theirs), label.number)) != label.number:
            raise InputError(f'"{theirs[:40]}" is mapped to both {labels[earlier]} and {label}.')
    return numbers


def unknown_in(tables: list[AnnotationTable]) -> dict[str, int]:
    """The commonest labels that the dataset lacks, each with its number of rows."""
    rows = sum((Counter(table.unknown_labels) for table in tables), Counter[str]())
    return dict(rows.most_common(UNKNOWN_LISTED))
