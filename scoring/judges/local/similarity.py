"""Whether two things said are near enough the same."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from scoring.judges.local.dialogue import Sentence
from scoring.speech.numbers import VALUES
from scoring.speech.words import word_set

SAME = 0.8
WORTH_COMPARING = 0.6

_FILLER = word_set(
    "a an the i you your me my we our us it is are am was be do does did can could would will may "
    "to of for on in at with and or so that this there what which please okay sorry just now "
    "again have get got tell give like need thanks thank great sure yes no well right alright oh "
    "hi hello"
)
_DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday today tomorrow")


class Gist:
    """The words that carry the meaning of a sentence or a turn."""

    __slots__ = ("words",)

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.words = frozenset[str]().union(*[said.words for said in sentences]) - _FILLER

    @property
    def details(self) -> set[str]:
        return {
            word for word in self.words if word in VALUES or word in _DAYS or not word.isalpha()
        }

    def matches(self, other: "Gist") -> bool:
        """Offering Friday is not offering Monday again, however alike the rest is."""
        shared = len(self.words & other.words)
        # Counting shared words first keeps scikit-learn, which is slow to load, off most calls.
        if not shared or shared < WORTH_COMPARING * max(len(self.words), len(other.words)):
            return False
        if self.words == other.words or self.details != other.details:
            return self.words == other.words
        return float(_vector(self.words).multiply(_vector(other.words)).sum()) >= SAME


@lru_cache(maxsize=256)
def _vector(words: frozenset[str]) -> Any:
    return _vectorizer().transform([" ".join(words)])


@cache
def _vectorizer() -> Any:
    """Pieces of words, so that `schedule` is near `scheduling`. It needs no fitting."""
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), alternate_sign=False)
