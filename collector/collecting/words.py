"""Counting words fairly across scripts."""

import hashlib
import unicodedata

import regex

_IDEOGRAPHS = r"\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー"
_UNSPACED = r"\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}\p{Script=Tibetan}"
_SPACED_LETTER = rf"(?![{_IDEOGRAPHS}{_UNSPACED}])[\p{{L}}\p{{N}}]"
# Scripts without spaces get a word for every two ideographs or three letters. The task page's live
# count runs this same pattern, so it must stay valid in JavaScript.
WORD_PATTERN = (
    rf"[{_IDEOGRAPHS}]{{1,2}}"
    rf"|(?:(?=\p{{L}})[{_UNSPACED}]\p{{M}}*){{1,3}}"
    rf"|{_SPACED_LETTER}(?:['’\u200c\u200d-]?{_SPACED_LETTER}|\p{{M}})*"
)
_WORD = regex.compile(WORD_PATTERN)


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower())


def text_hash(text: str) -> int:
    """A hash of a text's words. Equal for texts that differ only in case, spacing and punctuation."""
    digest = hashlib.blake2b("".join(words(text)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
