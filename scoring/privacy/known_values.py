"""Where values that are known already turn up in a text: typed, dictated or spelled out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from scoring.privacy.digits import NUMBER_WORDS, REPEATS, groups_in
from scoring.speech.numbers import LETTERS, numbers_in
from scoring.speech.times import ORDINALS
from scoring.speech.words import folded, word_set

T = TypeVar("T")
MAX_GAP, MAX_SILENT_WORDS = 5, 3

# A time stamp is one word, or its year and offset would be taken for parts of phone numbers.
WORD = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?|\d{4}-\d\d-\d\d(?!\d)"
    r"|\d+|(?:[^\W\d_]|[\u0300-\u036f])+"
)
_PAUSES = word_set("um umm uh er dash hyphen capital space then apostrophe")
_JOINTS = word_set("at dot period point underscore plus slash st nd rd th of the")
_EXAMPLE = re.compile(r"\b(\w),? (?:as in \w|(?:for|like) \1)[^\W\d_]*", re.I)


class Piece(NamedTuple):
    """One way to read the words up to `after`."""

    reading: str
    manner: Literal["written", "number", "letter", "pause", "joint"]
    after: int


class Match(NamedTuple, Generic[T]):
    start: int
    end: int
    value: T
    letters: list[str]
    manners: set[str]


class KnownValues(Generic[T]):
    def __init__(self) -> None:
        self._values: dict[str, list[T]] = defaultdict(list)
        self._beginnings: set[str] = set()

    def add(self, text: str, value: T) -> None:
        self._values[key := folded(text)].append(value)
        self._beginnings.update(key[: end + 1] for end in range(len(key)))

    def matches_in(self, text: str) -> list[Match[T]]:
        """In order, and the longest first of those that begin together."""
        words, found = list(WORD.finditer(text)), []
        pieces = _pieces(text, words)
        pending: list[tuple[int, str, tuple[Piece, ...]]] = [(at, "", ()) for at in pieces]
        seen = set()
        while pending:
            first, spelt, path = pending.pop()
            at = path[-1].after if path else first
            if at == len(words) or (path and words[at].start() - words[at - 1].end() > MAX_GAP):
                continue
            for piece in pieces[at]:
                key, longer = spelt + piece.reading, (*path, piece)
                is_heard = any(one.reading for one in longer[-MAX_SILENT_WORDS - 1 :])
                if key in self._beginnings and is_heard and (first, key, piece.after) not in seen:
                    seen.add((first, key, piece.after))
                    pending.append((first, key, longer))
                    span = words[first].start(), words[piece.after - 1].end()
                    for value in self._values.get(key, ()) if piece.reading else ():
                        letters = [one.reading for one in longer if one.reading.isalpha()]
                        found.append(Match(*span, value, letters, {one.manner for one in longer}))
        return sorted(found, key=lambda match: (match.start, -match.end))


def _pieces(text: str, found: Sequence[re.Match[str]]) -> dict[int, list[Piece]]:
    """By the word that they begin at."""
    words = [folded(one[0]) or "?" for one in found]
    starts = {one.start(): at for at, one in enumerate(found)}
    ends = {one.end(): at + 1 for at, one in enumerate(found)}
    pieces = {at: list(_readings(at, *words[at : at + 2])) for at in range(len(words))}
    for example in _EXAMPLE.finditer(text):
        if example.start() in starts and example.end() in ends:
            letter = Piece(folded(example[1]), "letter", ends[example.end()])
            pieces[starts[example.start()]].append(letter)
    if any(word in NUMBER_WORDS or word in REPEATS for word in words):
        for start, end, digits in groups_in(text):
            if start in starts and end in ends:
                pieces[starts[start]].append(Piece(digits, "number", ends[end]))
        for start, end, readings in numbers_in(words):
            pieces[start].append(Piece(f"{readings[0]:.12g}", "number", end))
    return pieces


def _readings(at: int, word: str, following: str = "") -> Iterator[Piece]:
    yield Piece(word, "written", at + 1)
    if word in _PAUSES or word in _JOINTS:
        yield Piece("", "pause" if word in _PAUSES else "joint", at + 1)
    elif word in LETTERS:
        yield Piece(LETTERS[word], "letter", at + 1)
    elif word in REPEATS and following.isalpha():
        yield Piece(following * REPEATS[word], "letter", at + 2)
    elif (value := NUMBER_WORDS.get(word, ORDINALS.get(word))) is not None:
        yield Piece(str(value), "number", at + 1)
        if value >= 20 and following in ORDINALS:
            yield Piece(str(value + ORDINALS[following]), "number", at + 2)
