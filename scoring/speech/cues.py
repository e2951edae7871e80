"""Cues: phrases to listen for, in a notation that is safe for an admin to type.

`a/b` is either word, `(word)` may be absent, `leak*` is any word that starts so, `...` stands
for up to four words, and a leading `^` for the start of a sentence. Matching is linear in the
text, which a user's own regular expression might not be.
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TypeVar

from scoring.speech.words import words_of

GAP = "..."
MAX_GAPS = 3
MAX_PARTS = 16
KEY_LENGTH = 4


class Phrase:
    """Some words, ready to be searched many times."""

    __slots__ = ("keys", "line", "words")

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.line = f" {' '.join(words)} "
        self.keys = {word[:KEY_LENGTH] for word in words}


P = TypeVar("P", bound=Phrase)


class Cues:
    def __init__(self, cues: Iterable[str]) -> None:
        self._by_key: dict[str, list[_Cue]] = {}
        for cue in map(_Cue, cues):
            for key in cue.needs[0]:
                self._by_key.setdefault(key, []).append(cue)
        self._keys = frozenset(self._by_key)

    def among(self, phrases: Iterable[P]) -> list[P]:
        """The phrases in which a cue occurs."""
        keys = self._keys
        return [each for each in phrases if not keys.isdisjoint(each.keys) and self.heard_in(each)]

    def spans(self, phrase: Phrase) -> list[tuple[int, int]]:
        """Where the cues occur, as ranges of word positions, from left to right."""
        if self._keys.isdisjoint(phrase.keys):
            return []
        spans = set()
        for pattern in self._candidates(phrase.keys):
            for match in pattern.finditer(phrase.line):
                start = phrase.line.count(" ", 0, match.start())
                spans.add((start, start + match.group().count(" ")))
        return sorted(spans)

    def heard_in(self, phrase: Phrase) -> bool:
        if not self._keys.isdisjoint(phrase.keys):
            for pattern in self._candidates(phrase.keys):
                if pattern.search(phrase.line):
                    return True
        return False

    def _candidates(self, keys: set[str]) -> list[re.Pattern[str]]:
        return [
            cue.pattern
            for key in self._keys & keys
            for cue in self._by_key[key]
            if not any(map(keys.isdisjoint, cue.needs))
        ]


class _Cue:
    """Most cues are ruled out by a word that is missing, so their patterns compile on demand."""

    def __init__(self, cue: str) -> None:
        parts = cue.split()
        if parts.count(GAP) > MAX_GAPS or len(parts) > MAX_PARTS:
            raise ValueError(f"a cue holds at most {MAX_PARTS} words and {MAX_GAPS} gaps")
        self._source = parts.pop(0) if parts[:1] == ["^"] else ""
        required: list[list[str]] = []
        for part in parts:
            if part == GAP:
                self._source += r"(?: \S+){0,4}?"
                continue
            optional = part.startswith("(") and part.endswith(")")
            if not optional and part != part.strip("()"):
                raise ValueError(f"“{part}”: brackets go round one word, or one a/b choice")
            choices = [_spelling(choice) for choice in part.strip("()").split("/")]
            either = "|".join(re.escape(choice).replace(r"\*", r"\S*") for choice in choices)
            self._source += f"(?: (?:{either})(?= ))" + "?" * optional
            if not optional:
                required.append([choice.split()[0] for choice in choices])
        if not required:
            raise ValueError("a cue needs at least one word that is not optional")
        # Longer words are rarer, so the cue is filed under its longest.
        required.sort(key=lambda words: -min(map(len, words)))
        self.needs = [frozenset(word[:KEY_LENGTH] for word in words) for words in required]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)


def _spelling(choice: str) -> str:
    words = " ".join(words_of(choice))
    if not words:
        raise ValueError(f"“{choice}” in a cue is not a word")
    if not choice.endswith("*"):
        return words
    if len(words) < KEY_LENGTH:
        raise ValueError(f"“{choice}”: put at least {KEY_LENGTH} letters before a *")
    return f"{words}*"


def check_cue(cue: str) -> str:
    _Cue(cue)
    return cue


@lru_cache(maxsize=1024)
def compiled(cues: tuple[str, ...]) -> Cues:
    return Cues(cues)
