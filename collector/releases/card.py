"""The header of README.md: a Hugging Face card, by which `datasets` finds the splits and sets."""

import json
from typing import Any

from collector.languages.detection import UNDETERMINED
from collector.models import Installation
from collector.releases.citation import full_title
from collector.releases.columns import Manifest
from collector.releases.sets import TRAINING_SETS


def card(manifest: Manifest) -> str:
    """Write the front matter. JSON values are valid YAML, and need no further escaping."""
    mixed = manifest["counts"]["imported"] or manifest["pictures"] or manifest["licence"] == "none"
    codes = {tag.partition("-")[0] for tag in manifest["languages"]} - {UNDETERMINED}
    tags = ["art", "emotion"] if manifest["subject"] == Installation.Subject.PAINTING else ["emotion"]
    if manifest["synthetic"]:
        tags.append("synthetic")
    fields = {
        "pretty_name": " ".join(full_title(manifest).split()),
        "license": "other" if mixed else manifest["licence"],
        "language": sorted(code for code in codes if len(code) <= 3),
        "task_categories": ["image-to-text"],
        "tags": tags,
    }
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()]
    if configs := _configs(manifest):
        lines += ["configs:", *(f"- {json.dumps(config)}" for config in configs)]
    return "\n".join(["---", *lines, "---", ""])


def _configs(manifest: Manifest) -> list[dict[str, Any]]:
    """List the files that hold any rows, since `datasets` refuses an empty one."""
    splits = [
        {"split": "validation" if name == "val" else name, "path": f"splits/{name}.parquet"}
        for name, count in manifest["splits"].items()
        if count
    ]
    configs = [{"config_name": "default", "default": True, "data_files": splits}] if splits else []
    for name, count in manifest["sets"].items():
        if count:
            split = "train" if name in TRAINING_SETS else "validation" if name == "val" else "test"
            configs.append({"config_name": name, "data_files": [{"split": split, "path": f"sets/{name}.parquet"}]})
    if manifest["counts"]["no_image"]:
        configs.append({"config_name": "no_image", "data_files": [{"split": "train", "path": "no_image.parquet"}]})
    return configs
