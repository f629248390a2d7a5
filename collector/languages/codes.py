"""Language names, as tables spell them, to codes."""

import re
from functools import cache

from django.conf.locale import LANG_INFO

# Django's names need no further import. The library of names has no Darija, and turns tgl into Filipino.
COMMON = {str(info["name"]).lower(): code for code, info in LANG_INFO.items() if "name" in info and "-" not in code}
COMMON |= {"chinese": "zh", "darija": "ary", "tgl": "tl"}
TWO_LETTER_TAG = re.compile(r"[a-z]{2}(-[a-z0-9]{2,8})*")


def language_code(given: str) -> str:
    """From a code, or a name in any language. An unknown name is kept, as a code of the user's own."""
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


@cache
def _names() -> dict[str, list[bytes]]:
    """For exact matches. The library's own search accepts any beginning, and takes Darija for Dari."""
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename("trie/und/name_to_language.marisa"))
