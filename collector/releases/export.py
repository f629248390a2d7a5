"""Writes the dataset's files into a folder."""

from pathlib import Path
from typing import Any

from collector.database import snapshot
from collector.releases.artemis import write_artemis
from collector.releases.dataset import Dataset


def export(folder: Path) -> dict[str, Any]:
    dataset = Dataset()
    with snapshot():
        write_artemis(dataset, folder)
    return {"folder": str(folder), "annotations": dataset.annotations.height}
