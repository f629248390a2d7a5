"""Language tags: from the names that tables use, and what a page needs to know of one. Tags are in lower case."""

import re
from functools import cache

from django.conf.locale import LANG_INFO

from collector.core.errors import InputError

# Django's names need no further import. The library of names has no Darija, and turns tgl into Filipino.
COMMON = {str(info["name"]).lower(): code for code, info in LANG_INFO.items() if "name" in info and "-" not in code}
COMMON |= {"chinese": "zh", "darija": "ary", "tgl": "tl"}
TWO_LETTER_TAG = re.compile(r"[a-z]{2}(-[a-z0-9]{2,8})*")
SHIPPED_NAMES = {
    "en": "English",
    "ar": "العربية",
    "de": "Deutsch",
    "es": "Español",
    "fr": "Français",
    "hi": "हिन्दी",
    "ja": "日本語",
    "ko": "한국어",
    "pt": "Português",
    "ru": "Русский",
    "zh": "中文",
}
RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa", "Yezi"}
MAX_TAG_CHARACTERS = 35


def language_code(given: str) -> str:
    """The tag of a language.

    From a code, or a name in any language. An unknown name is kept, as a code of the user's own.
    """
    name = given.lower()
    tag = re.sub("[ _]", "-", name)
    if name in COMMON or TWO_LETTER_TAG.fullmatch(tag):
        return COMMON.get(name, tag)
    if re.fullmatch("[a-z]{3}", name):
        import langcodes

        return str(langcodes.Language.get(name).language or name)
    from language_data.names import normalize_name

    codes = _names().get(normalize_name(tag))
    return codes[0].decode().lower() if codes else tag


def checked_tag(given: str) -> str:
    """The tag that pages and files will use for a language that the user named. It must be valid BCP 47."""
    import langcodes

    tag = language_code(given.strip())
    is_well_formed = re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{1,8})*", tag) and len(tag) <= MAX_TAG_CHARACTERS
    if tag not in SHIPPED_NAMES and not (is_well_formed and langcodes.tag_is_valid(tag)):
        raise InputError(f"“{given[:40]}” is not a language tag, such as fr, pt-BR or yo.")
    return tag


@cache
def base_language(tag: str) -> str:
    """The tag without its region, unless that changes the script: zh-tw is not written as zh is."""
    base = tag.partition("-")[0]
    return base if base == tag or _script(base) == _script(tag) else tag


def is_right_to_left(tag: str) -> bool:
    return tag == "ar" if tag in SHIPPED_NAMES else _script(tag) in RIGHT_TO_LEFT_SCRIPTS


@cache
def own_name(tag: str) -> str:
    """What the language's speakers call it."""
    if tag in SHIPPED_NAMES:
        return SHIPPED_NAMES[tag]
    import langcodes

    name = langcodes.Language.get(tag).autonym()
    return name[:1].upper() + name[1:]


def _script(tag: str) -> str | None:
    import langcodes

    try:
        return langcodes.Language.get(tag).maximize().script
    except ValueError:  # an import may have a code of the user's own
        return None


@cache
def _names() -> dict[str, list[bytes]]:
    """The table from names to codes.

    For exact matches. The library's own search accepts any beginning, and takes Darija for Dari.
    """
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename("trie/und/name_to_language.marisa"))
