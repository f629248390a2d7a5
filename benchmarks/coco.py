"""COCO's photographs as a collection, with their captions as the explanations."""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

from benchmarks.common import use_installation


def set_up(description: str | None) -> Path:
    """Open the installation that the command line names, and return its COCO folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--home", type=Path, required=True, help="A scratch data folder.")
    options = parser.parse_args()
    use_installation(options.home)
    return options.coco


def load_coco(folder: Path) -> dict[int, dict[str, Any]]:
    """Import the photographs, and return each one's record by painting id."""
    from django.conf import settings

    from collector.annotations.importing import import_annotations
    from collector.imports.paintings import import_paintings
    from collector.models import Painting

    photos = {
        f"{photo['image_id']:012}": photo
        for photo in map(json.loads, (folder / "images.jsonl").read_text().splitlines())
    }
    table = settings.HOME / "captions.csv"
    with table.open("w", newline="") as file:
        # Every fourth photograph is held out, and every tenth of the rest is for validation.
        rows = [
            ["images", name, "something else", caption, "test" if n % 4 == 0 else "val" if n % 10 == 1 else "train"]
            for n, (name, photo) in enumerate(photos.items())
            for caption in photo["captions"]
        ]
        csv.writer(file).writerows([["art_style", "painting", "emotion", "utterance", "split"], *rows])
    import_paintings(folder / "images")
    import_annotations([table])
    return {pk: photos[name] for pk, name in Painting.objects.order_by("pk").values_list("pk", "name")}
