"""Which words end a sentence or come twice in one, learnt from texts in any language."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from collector.research.function_words import DANGLING, FUNCTION_WORDS

Usage = dict[str, Any]
LEAST_SHARE = 0.03  # of the texts that have the word; below it, it is somebody's slip


def usage_in(texts: Sequence[Sequence[str]], least_share: float = LEAST_SHARE) -> Usage:
    texts = [text for text in texts if text]
    having = Counter(word for text in texts for word in set(text))
    last = Counter(text[-1] for text in texts)
    twice = Counter(word for text in texts for word, count in Counter(text).items() if count > 1)

    def usual(counts: Counter[str], least: float) -> list[str]:
        return sorted(word for word, count in counts.items() if count >= least * having[word])

    def loops(text: Sequence[str]) -> bool:
        pairs = list(pairwise(text))
        return len(set(pairs)) < len(pairs) or any(first == second for first, second in pairs)

    return {
        "endings": usual(last, least_share),
        "repeatable": usual(twice, 3 * least_share),
        "loops": not least_share and any(map(loops, texts)),
    }


def usage_for_speaker(learnt: Usage, words: Sequence[str]) -> Usage:
    """Combine a speaker's learnt usage, which may be empty, with the lists of function words."""
    endings = (set(learnt.get("endings", ())) & set(words)) - DANGLING or set(words) - DANGLING
    return {"endings": endings, "repeatable": FUNCTION_WORDS.union(learnt.get("repeatable", ())), "loops": False}
