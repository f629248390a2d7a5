"""The jobs behind the console's import forms, which read an uploaded file from storage."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from collector.annotations.importing import import_annotations
from collector.core.progress import Progress
from collector.imports import uploads
from collector.imports.paintings import import_paintings


def import_upload(*, upload: str, progress: Progress, **options: Any) -> dict[str, Any]:
    with uploads.local_copy(upload) as path:
        return import_annotations([path], progress=progress, **options)


def import_folder(*, folder: str, upload: str = "", progress: Progress, **options: Any) -> dict[str, Any]:
    with uploads.local_copy(upload) if upload else nullcontext() as metadata:
        return import_paintings(Path(folder), metadata=metadata, progress=progress, **options)
