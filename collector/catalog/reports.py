"""Import reports in words, for the terminal and the console."""

from typing import Any

LISTED = 5
PREVIEW = "This was a preview: nothing changed."


def describe_paintings(report: dict[str, Any]) -> list[str]:
    lines = [f"Skipped {item['file']}: {item['reason']}" for item in report["skipped"]]
    if ignored := report["ignored"]:
        lines.append(f"Files of other types left alone: {len(ignored):,}, such as {ignored[0]}")
    lines.append(
        f"Pictures: {report['added']:,} added, {report['changed']:,} changed, {report['unchanged']:,} unchanged, "
        f"{len(report['skipped']):,} skipped."
    )
    if sheet := report["metadata"]:
        lines += [f"Metadata line {row['line']}: {row['cause']}" for row in sheet["mismatches"]]
        lines.append(f"Metadata: {sheet['matched']:,} rows matched, {len(sheet['mismatches']):,} mismatched.")
        if bare := sheet["pictures_without_row"]:
            lines.append(
                f"  Pictures with no row: {len(bare):,} ({', '.join(bare[:LISTED])}{'…' * (len(bare) > LISTED)})"
            )
    if report["dry_run"]:
        return [*lines, PREVIEW]
    if report["source"]:
        lines.append(f"  To take this back: diptych undo_import {report['source']}")
    lines.append(f"Paintings in all: {report['paintings']:,}. Groups of duplicates: {report['duplicate_groups']:,}.")
    return lines + _mismatches(report)


def describe_annotations(report: dict[str, Any]) -> list[str]:
    lines = []
    for file in report["files"]:
        lines += [f"Skipped {file['file']} line {row['line']}: {row['cause']}" for row in file["skipped"]]
        lines.append(
            f"{file['file']}: {file['rows']:,} rows, {file['added']:,} {'to add' if report['dry_run'] else 'added'}, "
            f"{file['already_held']:,} already held, {len(file['skipped']):,} skipped."
        )
        if file.get("withdrawn"):  # the stored report of an older import has no such count
            lines.append(f"  Left out, because their authors withdrew or replaced them: {file['withdrawn']:,}.")
        if file["without_text"]:
            lines.append(f"  With no text, and so counted as votes: {file['without_text']:,}.")
        if file["without_picture"]:
            lines.append(f"  With no picture yet: {file['without_picture']:,}. They link to it when it arrives.")
        if file["source"]:
            lines.append(f"  To take them out again: diptych undo_import {file['source']}")
    return [*lines, PREVIEW] if report["dry_run"] else lines + _mismatches(report)


def _mismatches(report: dict[str, Any]) -> list[str]:
    if not report["names_without_picture"]:
        return []
    line = f"Annotated names that match no picture: {report['names_without_picture']:,}."
    if report["likely_pairs"]:
        line += f" {report['likely_pairs']:,} look like a picture's name, garbled."
    return [f"{line} See them with: diptych match_names"]
