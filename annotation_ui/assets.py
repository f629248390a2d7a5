"""Static files are served from the installed packages, so there is no collecting step."""

import zlib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.files.storage import Storage


class AssetStorage(Storage):
    def url(self, name: str | None) -> str:
        return _versioned_url(name or "")


@cache
def _versioned_url(name: str) -> str:
    """Browsers cache assets for long, so the address changes with the content."""
    path = Path(finders.find(name) or "")
    version = f"?v={zlib.crc32(path.read_bytes()):08x}" if path.is_file() else ""
    return f"{settings.STATIC_URL}{name}{version}"
