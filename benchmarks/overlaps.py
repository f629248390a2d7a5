"""Importing each kind of table, filling in votes and undoing, beside pandas reading the same file."""

import sys
import zipfile
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.common import DIPTYCH, Usage, measure, tabulate
from tests.support.site import Site

RUNS = 3
READERS = {".csv": "read_csv", ".zip": "read_csv", ".json": "read_json", ".parquet": "read_parquet"}


def write_files(site: Site) -> Path:
    folder = site.folder / "files"
    site.run("export", folder, "--only", "artemis")
    first = pl.read_csv(folder / "artemis_dataset_release_v0.csv")
    first.write_csv(folder / "first.csv")
    first.with_columns(utterance=None).write_csv(folder / "votes.csv")
    first.write_json(folder / "first.json")
    first.write_parquet(folder / "first.parquet")
    first.head(100).write_csv(folder / "few.csv")
    with zipfile.ZipFile(folder / "first.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "first.csv", "first.csv")
    return folder


def time_sequence(site: Site, folder: Path, steps: dict[str, Any]) -> dict[str, Usage]:
    """In an empty installation. A step is a file to import, or the number of an import to undo."""
    runs = []
    for _ in range(RUNS):
        empty = Site(site.folder / f"empty{len(list(site.folder.glob('empty*')))}")
        if url := site.environment.get("DATABASE_URL"):
            site.python(f"from collector.core.database import execute; execute('CREATE DATABASE {empty.folder.name}')")
            empty.environment["DATABASE_URL"] = f"{url.rpartition('/')[0]}/{empty.folder.name}"
        empty.run("stats")
        commands = (
            ["undo_import", step] if isinstance(step, int) else ["import_annotations", folder / step]
            for step in steps.values()
        )
        runs.append([measure([*DIPTYCH, *command], empty.environment) for command in commands])
    return {name: sorted(times)[RUNS // 2] for name, times in zip(steps, zip(*runs, strict=True), strict=True)}


def time_imports(site: Site) -> dict[str, Any]:
    folder, times = write_files(site), {}
    for suffix, reader in READERS.items():
        command = [
            sys.executable,
            "-c",
            f"import pandas, sys; pandas.{reader}(sys.argv[1])",
            folder / f"first{suffix}",
        ]
        times[f"pandas reads the {suffix} file"] = sorted(measure(command) for _ in range(RUNS))[RUNS // 2]
        times |= time_sequence(site, folder, {f"Import the {suffix} file": f"first{suffix}"})
    overlapping = {
        "Import the votes alone": "votes.csv",
        "Fill them all in": "first.csv",
        "Import that file again": "first.csv",
        "Import 100 rows that are held": "few.csv",
        "Import the combined file on top": "combined_artemis.csv",
        "Undo the texts, which the combined file has too": 2,
    }
    return times | time_sequence(site, folder, overlapping)


if __name__ == "__main__":
    tabulate(__doc__, "Work", time_imports)
