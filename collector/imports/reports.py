"""Puts import reports into words, for the terminal and the console."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from collector.tables.problems import first_lines

NAMES_LISTED, UNMATCHED_LISTED, SKIPPED_LISTED, COLUMNS_LISTED = 5, 10, 100, 60
PREVIEW = "This was a preview: nothing changed."

# The stored report of an older import lacks the keys that are read with get().


def _first_names(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + ("…" if len(names) > most else "")


def _unused(table: dict[str, Any]) -> list[str]:
    lines = []
    if columns := table.get("unused_columns"):
        lines.append(f"  Columns that were not used: {_first_names(columns, COLUMNS_LISTED)}")
    if sheets := table.get("unused_sheets"):
        lines.append(f"  Sheets that were not read, since they lack the header: {_first_names(sheets, COLUMNS_LISTED)}")
    return lines


def describe_paintings(report: dict[str, Any], *, for_command: bool = False) -> list[str]:
    lines = first_lines([f"Skipped {item['file']}: {item['reason']}" for item in report["skipped"]], SKIPPED_LISTED)
    if ignored := report["ignored"]:
        types = Counter(PurePath(path).suffix.lower() or "with no suffix" for path in ignored).most_common()
        counted = _first_names([f"{count:,} {suffix}" for suffix, count in types], UNMATCHED_LISTED)
        lines.append(f"Files of other types left alone: {counted}, such as {ignored[0]}")
    lines.append(
        f"Pictures: {report['added']:,} added, {report['changed']:,} changed, {report['unchanged']:,} unchanged, "
        f"{len(report['skipped']):,} skipped."
    )
    if replaced := report.get("replaced"):
        lines.append(
            f"  Replaced by a different picture: {len(replaced):,} ({_first_names(replaced, UNMATCHED_LISTED)})"
        )
    if untried := report.get("untried"):
        lines.append(f"  A preview downloads only a few. Still to try: {untried:,}.")
    if without := report.get("rows_without_picture"):
        lines.append(f"  Rows that have no picture: {without:,}.")
    if report["dry_run"] and (examples := report.get("examples")):
        lines.append(f"  They are called, by style and name: {', '.join(examples)}…")
    if sheet := report["metadata"]:
        lines.append(f"Metadata: {sheet['matched']:,} rows matched, {len(sheet['mismatches']):,} mismatched.")
        lines += first_lines([f"  Line {row['line']}: {row['cause']}" for row in sheet["mismatches"]], UNMATCHED_LISTED)
        if restyled := sheet.get("restyled"):
            lines.append(f"  Given another style: {len(restyled):,} ({_first_names(restyled, NAMES_LISTED)})")
        if bare := sheet["pictures_without_row"]:
            lines.append(f"  Pictures with no row: {len(bare):,} ({_first_names(bare, NAMES_LISTED)})")
        if kept := sheet.get("kept_columns"):
            verb = "will be" if report["dry_run"] else "were"
            lines.append(f"  Other columns that {verb} kept: {len(kept):,} ({_first_names(kept, COLUMNS_LISTED)})")
        lines += _unused(sheet)
    if report["dry_run"]:
        return [*lines, PREVIEW]
    if report["source"] and for_command:
        lines.append(f"  To take this back: diptych undo_import {report['source']}")
    lines.append(f"Paintings in all: {report['paintings']:,}. Groups of duplicates: {report['duplicate_groups']:,}.")
    return lines + _mismatches(report, for_command)


def describe_annotations(report: dict[str, Any], *, for_command: bool = False) -> list[str]:
    lines = []
    for file in report["files"]:
        lines += _describe_file(file, preview=report["dry_run"], for_command=for_command)
    return [*lines, PREVIEW] if report["dry_run"] else lines + _mismatches(report, for_command)


def _describe_file(file: dict[str, Any], *, preview: bool, for_command: bool) -> list[str]:
    skipped = [f"Skipped {file['file']} line {row['line']}: {row['cause']}" for row in file["skipped"]]
    lines = first_lines(skipped, SKIPPED_LISTED)
    lines.append(
        f"{file['file']}: {file['rows']:,} rows, {file['added']:,} {'to add' if preview else 'added'}, "
        f"{file['already_held']:,} already held, {len(skipped):,} skipped."
    )
    if filled := file.get("filled_in"):
        verb = "will gain" if preview else "gained"
        lines.append(f"  Earlier rows that {verb} a text, an anchor, a rater or kept columns: {filled:,}.")
    if file.get("withdrawn"):
        lines.append(f"  Left out, because their authors withdrew or replaced them: {file['withdrawn']:,}.")
    if not file.get("has_texts", True):
        lines.append("  No column is called utterance, so the rows are votes with no text.")
    elif file["without_text"]:
        lines.append(f"  With no text, and so counted as votes: {file['without_text']:,}.")
    if file["without_picture"]:
        lines.append(f"  With no picture yet: {file['without_picture']:,}. They link to it when it arrives.")
    if (languages := file.get("languages", {})).keys() - {"en"}:
        counted = [f"{code} {count:,}" for code, count in languages.items()]
        lines.append(f"  Rows by language: {_first_names(counted, COLUMNS_LISTED)}")
    if file.get("splits_overruled"):
        lines.append(f"  Paintings that keep an earlier release's split: {file['splits_overruled']:,}.")
    if raters := file.get("raters"):
        known = f" Another file names {file['known_raters']:,} of them too." if file["known_raters"] else ""
        lines.append(f"  Raters, each under a pseudonym: {raters:,}.{known}")
    if kept := file.get("kept_columns"):
        lines.append(
            f"  Other columns that {'will be' if preview else 'were'} kept: {_first_names(kept, COLUMNS_LISTED)}"
        )
    lines += _unused(file)
    if file["source"] and for_command:
        lines.append(f"  To take this back: diptych undo_import {file['source']}")
    return lines


def describe_undo(report: dict[str, Any]) -> list[str]:
    lines = [f"Undid the import of {report['file']} ({report['removed']:,} rows)."]
    if report["kept"]:
        lines.append(f"  Answers that stay, as other imports have them: {report['kept']:,}.")
    return lines


def _mismatches(report: dict[str, Any], for_command: bool) -> list[str]:
    if not report["names_without_picture"]:
        return []
    line = f"Annotated names that match no picture: {report['names_without_picture']:,}."
    if report["likely_pairs"]:
        line += f" {report['likely_pairs']:,} look like a picture's name, garbled."
    return [f"{line} See them with: diptych match_names" if for_command else line]
