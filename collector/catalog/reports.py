"""Import reports in words, for the terminal and the console."""

from typing import Any

LISTED = 20


def describe_paintings(report: dict[str, Any]) -> list[str]:
    lines = [f"Skipped {item['file']}: {item['reason']}" for item in report["skipped"]]
    if ignored := report["ignored"]:
        lines.append(f"Files of other types left alone: {len(ignored):,}, such as {ignored[0]}")
    lines.append(
        f"Pictures: {report['added']:,} added, {report['changed']:,} changed, {report['unchanged']:,} unchanged, "
        f"{len(report['skipped']):,} skipped."
    )
    lines.append(f"Paintings in all: {report['paintings']:,}. Groups of duplicates: {report['duplicate_groups']:,}.")
    return lines


def describe_annotations(report: dict[str, Any]) -> list[str]:
    lines = []
    for file in report["files"]:
        lines += [f"Skipped {file['file']} line {row['line']}: {row['cause']}" for row in file["skipped"]]
        lines.append(
            f"{file['file']}: {file['rows']:,} rows, {file['added']:,} {'to add' if report['dry_run'] else 'added'}, "
            f"{file['already_held']:,} already held, {len(file['skipped']):,} skipped."
        )
        if file["without_text"]:
            lines.append(f"  With no text, and so counted as votes: {file['without_text']:,}.")
        if file["without_picture"]:
            lines.append(f"  With no picture yet: {file['without_picture']:,}. They link to it when it arrives.")
        if file["source"]:
            lines.append(f"  To take them out again: diptych undo_import {file['source']}")
    if report["dry_run"]:
        lines.append("This was a preview: nothing changed.")
    return lines
