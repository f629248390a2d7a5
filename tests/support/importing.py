"""The steps of an import that come before CLIP, which most tests can do without."""

import io
from types import SimpleNamespace

from collector.core.progress import silent
from collector.imports.change_log import ChangeLog
from collector.imports.picture_files import store_pictures
from collector.pictures import decoding
from collector.pictures.sources.base import Workspace
from collector.pictures.sources.options import SourceOptions
from collector.pictures.sources.registry import source_at


def pictures_in(folder):
    return source_at(folder, Workspace(SourceOptions())).list_pictures(silent).pictures


def store(folder, log=None, **options):
    source = source_at(folder, Workspace(SourceOptions()))
    listing = source.list_pictures(silent)
    counts = store_pictures(source, listing, log or ChangeLog("test"), silent, **options)
    return SimpleNamespace(**vars(counts), skipped=listing.skipped, ignored=listing.ignored)


def render(path):
    return decoding.render(io.BytesIO(path.read_bytes()))
