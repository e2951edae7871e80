"""Whether two things said are near enough the same."""

import math
from collections.abc import Iterable

from scoring.speech.numbers import VALUES
from scoring.speech.words import word_set
from scoring.transcript import Sentence
from scoring.typed_values import DAY_NAMES

SAME = 0.8
WORTH_COMPARING = 0.6

_FILLER = word_set(
    "a an the i you your me my we our us it is are am was be do does did can could would will may "
    "to of for on in at with and or so that this there what which please okay sorry just now "
    "again have get got tell give like need thanks thank great sure yes no well right alright oh "
    "hi hello"
)
_DAYS = {*DAY_NAMES, "today", "tomorrow"}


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
        if not shared or shared < WORTH_COMPARING * max(len(self.words), len(other.words)):
            return False
        if self.words == other.words or self.details != other.details:
            return self.words == other.words
        mine, theirs = _pieces(self.words), _pieces(other.words)
        return len(mine & theirs) >= SAME * math.sqrt(len(mine) * len(theirs))


def _pieces(words: frozenset[str]) -> set[str]:
    """Pieces of words, so that `schedule` is near `scheduling`."""
    padded = [f" {word} " for word in words]
    return {
        word[at : at + size]
        for word in padded
        for size in (3, 4)
        for at in range(len(word) - size + 1)
    }
