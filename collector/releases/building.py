"""Writes every file of a dataset from one snapshot. Releases and exports both come from here."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from collector.core.database import snapshot
from collector.core.progress import Progress
from collector.core.storage import sha256_of
from collector.crowd.flags.screening import screen_backlog
from collector.releases import artemis
from collector.releases.dataset import Dataset
from collector.releases.options import Options

MANIFEST, CHECKSUMS = "manifest.json", "SHA256SUMS"
PARTS = {"combined": [artemis.write_combined], "artemis": [artemis.write_combined, artemis.write_versions]}


def build(
    folder: Path,
    options: Options,
    progress: Progress,
    *,
    number: int | None = None,
    only: str | None = None,
    embeddings: bool = False,
) -> tuple[dict[str, Any], Dataset]:
    """Write the files into an empty folder. The manifest lists all of them but itself and the checksums."""
    dataset = Dataset(collected_only=options.collected_only, with_origins=not only)
    manifest: dict[str, Any]
    if not only:
        screen_backlog(progress)  # or, with no server running, the newest answers would lack their flags
    with snapshot():
        if embeddings:
            _write_embeddings(dataset, folder)
        if only:
            for write in PARTS[only]:
                write(dataset, folder)
            manifest = {"only": only, "counts": {"annotations": dataset.annotations.height}, "files": _listing(folder)}
        else:
            manifest = _write_everything(dataset, folder, options, number, progress)
    _write_json(folder / MANIFEST, manifest)
    listed = [*manifest["files"], describe_file(folder, folder / MANIFEST)]
    (folder / CHECKSUMS).write_text("".join(f"{file['sha256']}  {file['path']}\n" for file in listed))
    return manifest, dataset


def _write_embeddings(dataset: Dataset, folder: Path) -> None:
    from collector.releases.embeddings import embedding_table
    from collector.releases.tables import parquet_bytes

    (folder / "embeddings.parquet").write_bytes(parquet_bytes(embedding_table(dataset)))


def _write_everything(
    dataset: Dataset, folder: Path, options: Options, number: int | None, progress: Progress
) -> dict[str, Any]:
    # Imported here so that writing the CSV files alone does not wait for SciPy.
    from collector.releases import coco, croissant, pictures, studies, tables
    from collector.releases.card import card
    from collector.releases.chart import balance_chart
    from collector.releases.citation import bibtex
    from collector.releases.datasheet import datasheet
    from collector.releases.manifest import describe

    progress("Writing files", 0, 1)
    manifest = describe(dataset, options, number)
    licence = {"name": manifest["licence_name"], "url": manifest["licence_url"]}
    writers: list[Callable[[Dataset, Path], None]] = [
        *PARTS["artemis"],
        artemis.write_spreadsheet,
        lambda *where: tables.write_tables(*where, demo=manifest["demo"]),
        lambda *where: coco.write_coco(*where, licence=licence),
        studies.write_settings,
    ]
    for done, write in enumerate(writers, 1):
        write(dataset, folder)
        progress("Writing files", done, len(writers))
    if options.pictures:
        pictures.write_pictures(dataset, folder, progress)

    data_files, say = _listing(folder), dataset.setup.say
    _write_json(folder / "croissant.json", croissant.croissant(manifest, data_files, folder, say))
    texts = {
        "README.md": card(manifest) + datasheet(manifest, say),
        "balance.svg": balance_chart(manifest),
        "CITATION.bib": bibtex(manifest),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return manifest | {
        "files": data_files + [describe_file(folder, folder / name) for name in ("croissant.json", *texts)]
    }


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n")


def _listing(folder: Path) -> list[dict[str, Any]]:
    paths = sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: (len(path.parts), path))
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda path: describe_file(folder, path), paths))


def describe_file(folder: Path, path: Path) -> dict[str, Any]:
    return {"path": path.relative_to(folder).as_posix(), "bytes": path.stat().st_size, "sha256": sha256_of(path)}
