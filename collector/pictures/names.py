"""Makes paintings' keys, and finds a painting by name."""

import unicodedata

from collector.core.errors import InputError
from collector.models import Alias, Painting

COMMON_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")
OTHER_SUFFIXES = (".jfif", ".jpe", ".heic", ".heif", ".avif", ".gif", ".bmp", ".jp2", ".j2k", ".jpf", ".jpx")
PICTURE_SUFFIXES = COMMON_SUFFIXES + OTHER_SUFFIXES
MAX_NAME_CHARACTERS = 255
LOOSE = "uploaded"  # stands for the folder of files that were dropped without one


def painting_key(art_style: str, name: str) -> str:
    return unicodedata.normalize("NFC", f"{art_style.strip()}/{name.strip()}")


def without_suffix(name: str) -> str:
    """Cut a picture's suffix off a name, and leave any other dots."""
    while name.lower().endswith(PICTURE_SUFFIXES):
        name = name.rpartition(".")[0]
    return name.strip()


def keys_for(reference: str) -> list[str]:
    """Return the keys that a user may mean by STYLE/NAME, with or without a suffix."""
    art_style, _, name = reference.encode(errors="replace").decode().partition("/")
    return [painting_key(art_style, spelling) for spelling in (name, without_suffix(name))]


def find_painting(reference: str) -> Painting:
    for key in keys_for(reference):
        if painting := Painting.objects.filter(key=key).first() or Painting.objects.filter(aliases__key=key).first():
            return painting
    raise InputError(f"No painting is called {reference}. Write it as STYLE/NAME.")


def aliases() -> dict[str, str]:
    """Map each other name of a painting to its key."""
    return dict(Alias.objects.values_list("key", "painting__key"))
