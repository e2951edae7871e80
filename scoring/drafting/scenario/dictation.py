"""Finds known values in text, however they were typed, dictated or spelled out.

A value is reduced to its letters and digits. Each word of the text can be read in several ways
(`five` as itself or as 5, `B as in boy` as b), and a match is a run of readings that spells it.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from scoring.speech.numbers import VALUES
from scoring.speech.times import ORDINALS
from scoring.speech.words import word_set

T = TypeVar("T")

MAX_GAP = 5
"""Characters of punctuation and space that may part two words of one value."""
MAX_FILLERS = 3

# A time stamp is one token, or its year and offset would be taken for parts of phone numbers.
_TOKEN = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?|\d{4}-\d\d-\d\d(?!\d)"
    r"|\d+|(?:[^\W\d_]|[\u0300-\u036f])+"
)
ALPHABET = word_set(
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"
)
PAUSES = word_set("um umm uh er dash hyphen capital space then apostrophe")
_FILLERS = PAUSES | word_set("at dot period point underscore plus slash st nd rd th of the")
_NUMBERS = VALUES | ORDINALS | {"oh": 0, "o": 0}
_REPEATS = {"double": 2, "triple": 3}
_ZEROS = {"hundred": 2, "thousand": 3}


class Token(NamedTuple):
    start: int
    end: int
    word: str


class Piece(NamedTuple):
    """One reading of one or more words."""

    reading: str
    manner: Literal["written", "number", "letter", "filler"]
    word: str


@dataclass(frozen=True)
class Match(Generic[T]):
    start: int
    end: int
    pieces: tuple[Piece, ...]
    value: T

    @property
    def letters(self) -> list[str]:
        return [piece.reading for piece in self.pieces if piece.reading.isalpha()]

    @property
    def fillers(self) -> set[str]:
        return {piece.word for piece in self.pieces if piece.manner == "filler"}

    @property
    def is_spelled(self) -> bool:
        letters = self.letters
        return len(letters) > 1 and all(len(set(letter)) == 1 for letter in letters)

    @property
    def is_dictated(self) -> bool:
        return any(piece.manner != "written" for piece in self.pieces)


@dataclass
class _Node(Generic[T]):
    children: dict[str, "_Node[T]"] = field(default_factory=dict)
    values: list[T] = field(default_factory=list)


def fold(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def tokens_of(text: str) -> list[Token]:
    return [Token(*found.span(), fold(found[0])) for found in _TOKEN.finditer(text)]


class Finder(Generic[T]):
    def __init__(self) -> None:
        self._root: _Node[T] = _Node()

    def add(self, text: str, value: T) -> None:
        node = self._root
        for character in fold(text):
            node = node.children.setdefault(character, _Node())
        node.values.append(value)

    def matches_at(self, tokens: Sequence[Token], first: int) -> list[Match[T]]:
        """Every value that starts at this token, the longest first."""
        found = []
        pending: list[tuple[_Node[T], int, tuple[Piece, ...]]] = [(self._root, first, ())]
        seen = set()
        while pending:
            node, at, pieces = pending.pop()
            if at == len(tokens) or (pieces and tokens[at].start - tokens[at - 1].end > MAX_GAP):
                continue
            for piece, after in _readings(tokens, at):
                stalls = not any(earlier.reading for earlier in pieces[-MAX_FILLERS:])
                reached = _follow(node, piece.reading)
                if not reached or (stalls and not piece.reading) or (id(reached), after) in seen:
                    continue
                seen.add((id(reached), after))
                pending.append((reached, after, (*pieces, piece)))
                if piece.reading:
                    span = tokens[first].start, tokens[after - 1].end
                    found += [Match(*span, (*pieces, piece), value) for value in reached.values]
        return sorted(found, key=lambda match: -match.end)


def _follow(node: _Node[T], reading: str) -> _Node[T] | None:
    for character in reading:
        if character not in node.children:
            return None
        node = node.children[character]
    return node


def _readings(tokens: Sequence[Token], at: int) -> Iterator[tuple[Piece, int]]:
    """Each way to read the words from `at`, with the position that follows it."""
    word, second, third, fourth = [*(token.word for token in tokens[at : at + 4]), "", "", ""][:4]
    yield Piece(word, "written", word), at + 1
    for digits, length in _numbers(word, second):
        yield Piece(digits, "number", word), at + length
    if word in ALPHABET:
        yield Piece(word[0], "letter", word), at + 1
    elif word in _FILLERS:
        yield Piece("", "filler", word), at + 1
    elif len(word) == 1 and (second, third) == ("as", "in") and fourth:
        yield Piece(word, "letter", word), at + 4
    elif len(word) == 1 and second in ("for", "like") and third.startswith(word):
        yield Piece(word, "letter", word), at + 3


def _numbers(word: str, following: str) -> Iterator[tuple[str, int]]:
    """The digits that a word may stand for, and how many words each reading takes."""
    if (value := _NUMBERS.get(word)) is not None:
        yield str(value), 1
        if value >= 20 and 0 < (unit := _NUMBERS.get(following, 0)) < 10:
            yield str(value + unit), 2
    elif word in _ZEROS:
        for zeros in range(_ZEROS[word] + 1):
            yield "0" * zeros, 1
            if following == "and":
                yield "0" * zeros, 2
    elif word in _REPEATS and following:
        yield str(_NUMBERS.get(following, following)) * _REPEATS[word], 2
        yield following * _REPEATS[word], 2
