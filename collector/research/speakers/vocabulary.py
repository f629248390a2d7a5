"""Words to numbers and back."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

PAD, START, END, UNKNOWN = range(4)
SPECIAL = ["<pad>", "<start>", "<end>", "<unknown>"]
MOST_WORDS_IN_A_CAPTION = 30
MOST_WORDS = 15_000


class Vocabulary:
    """Numbers a list of words that begins with the special ones."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.numbers = list(words), {word: number for number, word in enumerate(words)}

    @classmethod
    def of(cls, captions: Iterable[Sequence[str]], least: int) -> Vocabulary:
        counts = Counter(word for caption in captions for word in caption)
        return cls(SPECIAL + [word for word, count in counts.most_common(MOST_WORDS) if count >= least])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, captions: Sequence[Sequence[str]]) -> np.ndarray:
        """Return a row of numbers for each caption: the start, the words, the end, and padding."""
        rows = np.full((len(captions), MOST_WORDS_IN_A_CAPTION + 2), PAD, np.int32)
        for row, caption in zip(rows, captions, strict=True):
            # A caption that is too long loses its end too, or it would teach stopping in mid-sentence.
            numbers = [START, *(self.numbers.get(word, UNKNOWN) for word in caption), END][: len(row)]
            row[: len(numbers)] = numbers
        return rows

    def decode(self, numbers: Iterable[int]) -> str:
        return " ".join(self.words[number] for number in numbers if number >= len(SPECIAL))
