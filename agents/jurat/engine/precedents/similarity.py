"""Which texts are most like another, by the rare words that they share (TF-IDF). It needs no model."""

import math
import re
from collections import Counter
from collections.abc import Sequence

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]{1,2}|\w+")
"""Scripts without spaces are taken two characters at a time."""
_QUERY_WORDS = 48


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


class WordIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        import numpy as np

        self._numbers: dict[str, int] = {}
        number = self._numbers.setdefault
        held = [[number(word, len(self._numbers)) for word in dict.fromkeys(words_in(text))] for text in texts]
        words = np.array([word for each in held for word in each], np.int32)
        owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(each) for each in held])
        holders = np.bincount(words, minlength=len(self._numbers))
        self._weights = np.log(1 + len(texts) / np.maximum(holders, 1)) ** 2
        self._lengths = np.sqrt(np.bincount(owners, self._weights[words], len(texts))) + 1e-9
        self._owners = owners[np.argsort(words, kind="stable")]
        self._starts = np.concatenate([[0], np.cumsum(holders)])

    def nearest_first(self, text: str) -> list[int]:
        """The positions of all the texts. Those that are equally near keep their order."""
        import numpy as np

        known = np.array(sorted({self._numbers[word] for word in words_in(text) if word in self._numbers}), np.int32)
        scores = np.zeros(len(self._lengths))
        for word in known[np.argsort(-self._weights[known], kind="stable")[:_QUERY_WORDS]]:
            scores[self._owners[self._starts[word] : self._starts[word + 1]]] += self._weights[word]
        order: list[int] = np.argsort(-np.round(scores / self._lengths, 6), kind="stable").tolist()
        return order


def bearing_on(query: str, sentences: Sequence[str]) -> list[int]:
    """The positions of the sentences that share a word with the query, those that share most first."""
    wanted = set(words_in(query))
    shared = [wanted.intersection(words_in(sentence)) for sentence in sentences]
    holders = Counter(word for words in shared for word in words)
    scores = [math.fsum(math.log(1 + len(shared) / holders[word]) ** 2 for word in words) for words in shared]
    return sorted((index for index, score in enumerate(scores) if score), key=lambda index: -scores[index])
