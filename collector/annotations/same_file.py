"""Compares a file with the imports that it has been in already, since another reading could count its answers twice."""

from collector.annotations.file_rows import COLUMNS, REQUIRED, AnnotationTable
from collector.core.errors import InputError
from collector.labels.label_set import LabelSet
from collector.models import Annotation, Source
from collector.tables.layout import Layout

# Reading one of these, or leaving it out, does not make a row another answer.
DETAILS = {"utterance", "rater", "split", "synthetic"}


def refuse_other_reading(table: AnnotationTable, sha256: str, labels: LabelSet) -> None:
    for source in _same_answers(table, sha256):
        _refuse_other_columns(table, source)
        _refuse_other_language(table, source)
        _refuse_other_labels(table, source, labels)
        _refuse_hidden_details(table, source)


def covering_imports(table: AnnotationTable, sha256: str) -> list[Source]:
    """The imports of this file that read all that is read now."""
    read = _read(table.headings, table.kept_columns)
    return [each for each in _same_answers(table, sha256) if read <= _read(_headings(each, table), each.kept_columns)]


def _same_answers(table: AnnotationTable, sha256: str) -> list[Source]:
    """A survey can hold several answers on a row, each with a painting and an emotion of its own."""
    return [
        source
        for source in Source.objects.filter(sha256=sha256, state=Source.State.PUBLISHED).order_by("pk")
        if any(_headings(source, table).get(name) == table.headings[name] for name in REQUIRED)
    ]


def _headings(source: Source, table: AnnotationTable) -> dict[str, str]:
    """An import from before columns could be mapped went by the usual headings, and read no rater."""
    if source.headings:
        return source.headings
    usual = Layout({name: COLUMNS[name] for name in COLUMNS if name != "rater"}, REQUIRED, is_row=bool)
    return usual.headings([*table.headings.values(), *table.kept_columns, *table.unused_columns])


def _read(headings: dict[str, str], kept: list[str]) -> set[tuple[str, str]]:
    return {*headings.items(), *(("kept", heading) for heading in kept)}


def _refusal(source: Source, how: str, mend: str, otherwise: str = "To change that,") -> InputError:
    message = f"{source.name} was imported with {how}. {otherwise} undo import {source.pk} first."
    return InputError(message, details={"mend": mend} if mend else None)


def _refuse_other_columns(table: AnnotationTable, source: Source) -> None:
    for name in COLUMNS:
        before, now = _headings(source, table).get(name), table.headings.get(name)
        if before != now and (name not in DETAILS or (before and now)):
            raise _refusal(source, f'the column "{before}" as {name}' if before else f"no column as {name}", "columns")


def _refuse_other_language(table: AnnotationTable, source: Source) -> None:
    """Its texts would count as held, and keep the earlier language."""
    earlier = Annotation.objects.filter(source=source).exclude(utterance="").first()
    if earlier and earlier.language not in table.rows["language"]:
        raise _refusal(source, f"the language {earlier.language}", "language")


def _refuse_other_labels(table: AnnotationTable, source: Source, labels: LabelSet) -> None:
    for key in {*source.mapped_labels, *table.mapped_labels}:
        own = label.number if (label := labels.find(key)) else None
        before, now = source.mapped_labels.get(key, own), table.mapped_labels.get(key, own)
        if before is not None and now is not None and before != now:
            raise _refusal(source, f'"{key}" as {labels[before]}', "")


def _refuse_hidden_details(table: AnnotationTable, source: Source) -> None:
    """One row stands for an answer, so of two readings that each have something of their own, one would not show."""
    before, now = _read(_headings(source, table), source.kept_columns), _read(table.headings, table.kept_columns)
    if now - before and before - now:
        lost = ", ".join(sorted(f'"{heading}"' for _, heading in before - now))
        raise _refusal(source, f"columns that are now left out ({lost})", "columns", "Choose them too, or")
    # The columns would stay in the dataset, while the report called them unused.
    if unticked := ", ".join(f'"{heading}"' for heading in source.kept_columns if heading not in table.kept_columns):
        raise _refusal(source, f"{unticked} kept", "columns", "To take that out of the dataset,")
