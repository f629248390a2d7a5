"""Notices a text that is not in the language of the page on which it was written."""

import threading
import unicodedata
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

import regex

from collector.languages.codes import base_language

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

UNDETERMINED = "und"
NO_LANGUAGE = "zxx"

# Odds are the likeliest language's against the page's.
ODDS_TO_RELABEL = 100
ODDS_WITHOUT_NAMES = 5
PROBABILITY_TO_NAME = 0.5
PROBABILITY_WITHOUT_ODDS = 0.95  # for romanised text, and for a page whose language the model lacks
FEWEST_BYTES = 18  # about four English words, or six Chinese characters
MOST_CHARACTERS = 400  # bounds the time that one text takes

# Dialects count as their language, as the model confuses the two. The rest are other codes for the same language.
COUNTS_AS = {
    "arz": "ar",
    "ary": "ar",
    "wuu": "zh",
    "yue": "zh",
    "pcm": "en",
    "grc": "el",
    "hbo": "he",
    "ltg": "lv",
    "uzs": "uz",
    "nb": "no",
    "nn": "no",
    "fil": "tl",
    "fuv": "ff",
    "gom": "kok",
    "gug": "gn",
    "kik": "ki",
    "iw": "he",
    "sco": "en",
}
# The model takes what it has never seen for some smaller language, and seldom for one of these.
WIDESPREAD = {"en", "es", "fr", "de", "pt"}

_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}'’]*|[^\P{L}\p{Latin}](?:[^\P{L}\p{Latin}]|[\p{M}\u200c\u200d])*")
_LATIN = regex.compile(r"\p{Latin}")
_QUOTATION = regex.compile(r"""["“„«»「『《].*?["”“»«」』》]|(?<!\w)['‘].*?['’](?!\w)""")
_loading = threading.Lock()


def language_of(text: str, page_language: str) -> str:
    """The page's language, unless the text is surely in another: then that one's code, or "und" if it is unclear."""
    text = unicodedata.normalize("NFKC", text[:MOST_CHARACTERS])[:MOST_CHARACTERS]
    words = _WORD.findall(text)
    if len(_joined(words).encode()) < FEWEST_BYTES:
        return page_language
    page = base_language(page_language)  # in an unusual script, such as az-arab, it is one that the model lacks
    page = "zh" if page.startswith("zh-") else COUNTS_AS.get(page, page)  # it has both of the Chinese scripts
    if load_model().classify(f" {_joined(words)} ")[0] == page:  # nearly always, and much quicker than ranking
        return page_language
    probabilities = _probabilities(words)
    likeliest = max(probabilities, key=probabilities.__getitem__)
    if likeliest in (page, NO_LANGUAGE):
        return page_language
    if page not in probabilities:
        return likeliest if likeliest == "en" and probabilities["en"] >= PROBABILITY_WITHOUT_ODDS else page_language
    if not _is_unlikely(page, probabilities, ODDS_TO_RELABEL):
        return page_language
    if not _is_unlikely(page, _probabilities(_own_words(text, page) or words), ODDS_WITHOUT_NAMES):
        return page_language
    if (page, likeliest) == ("ja", "zh") and _could_be_kanji(words):
        return page_language
    if _could_be_romanised(words, page):
        is_sure = likeliest in WIDESPREAD and probabilities[likeliest] >= PROBABILITY_WITHOUT_ODDS
        return likeliest if is_sure else page_language
    return likeliest if probabilities[likeliest] >= PROBABILITY_TO_NAME else UNDETERMINED


def load_model() -> LanguageIdentifier:
    """Loads the model, once. A server that calls this before it forks spares each process the wait."""
    with _loading:
        return _model()


@cache
def _model() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _joined(words: list[str]) -> str:
    """The words in lower case, each once, so that "ha ha ha" is no more evidence than "ha"."""
    return " ".join(dict.fromkeys(word.lower() for word in words))


def _probabilities(words: list[str]) -> dict[str, float]:
    probabilities: dict[str, float] = defaultdict(float)
    for label, probability in load_model().rank(f" {_joined(words)} "):
        probabilities[COUNTS_AS.get(label, label)] += probability
    return probabilities


def _is_unlikely(language: str, probabilities: dict[str, float], odds: float) -> bool:
    return max(probabilities.values()) >= odds * probabilities[language]


def _own_words(text: str, page: str) -> list[str]:
    """The words that are no quotation, title or name, all of which may be in any language."""
    words = _WORD.findall(_QUOTATION.sub(" ", text))
    words = words[:1] + [word for word in words[1:] if not word[0].isupper() or word == "I"]
    page_is_latin = _is_written_in_latin(page)
    in_page_script = [word for word in words if bool(_LATIN.match(word)) == page_is_latin]
    # Every language borrows a word in Latin letters now and then.
    return in_page_script if len(in_page_script) >= (3 if page_is_latin else 1) else words


def _could_be_kanji(words: list[str]) -> bool:
    """Whether Japanese has all of these characters. Most Chinese sentences have one that it lacks."""
    try:
        "".join(word for word in words if not _LATIN.match(word)).encode("shift_jis")
    except UnicodeEncodeError:
        return False
    return True


def _could_be_romanised(words: list[str], page: str) -> bool:
    """The model knows Hindi, Arabic and the like only in their own scripts, so its odds say nothing here."""
    return not _is_written_in_latin(page) and 2 * sum(bool(_LATIN.match(word)) for word in words) > len(words)


@cache
def _is_written_in_latin(language: str) -> bool:
    import langcodes

    return langcodes.Language.get(language).maximize().script == "Latn"
