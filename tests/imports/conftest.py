import pytest

from collector.imports import paintings
from collector.models import Painting
from collector.pictures.metadata import details_of
from collector.pictures.sources.options import SourceOptions
from tests.support.host import Host


@pytest.fixture
def without_clip(monkeypatch):
    """Embedding is the same for every source, and the system tests run it."""
    monkeypatch.setattr(paintings, "_catch_up", lambda progress: 0)


@pytest.fixture
def take(db, without_clip):
    """Imports a source as the command does."""

    def take(place, *, metadata=None, dry_run=False, progress=lambda *step: None, **options):
        options = SourceOptions(**{"public_only": False} | options)
        return paintings.import_paintings(place, options, metadata=metadata, dry_run=dry_run, progress=progress)

    return take


@pytest.fixture
def held(db):
    """Returns each stored picture's key, with its filled metadata."""

    def held():
        found = list(Painting.objects.exclude(digest=""))
        details = details_of(each.pk for each in found)
        own = ("title", "artist", "rights")
        return {
            each.key: {name: getattr(each, name) for name in own if getattr(each, name)} | details[each.pk]
            for each in found
        }

    return held


@pytest.fixture
def make_host(monkeypatch):
    monkeypatch.setattr("collector.fetching.downloader.FIRST_BACKOFF", 0.001)
    monkeypatch.setenv("no_proxy", "*")
    hosts = []

    def make(*arguments, **options):
        hosts.append(Host(*arguments, **options))
        return hosts[-1]

    yield make
    for each in hosts:
        each.close()


@pytest.fixture
def host(make_host):
    return make_host()
