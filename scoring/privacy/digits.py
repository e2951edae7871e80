"""Runs of digits, whether they were typed or dictated."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from scoring.speech.numbers import VALUES

_ZERO_TO_NINE = (
    "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "zéro un deux trois quatre cinq six sept huit neuf",
    "null eins zwei drei vier fünf sechs sieben acht neun",
    "zero uma dois três quatro cinco seis sete oito nove",
    "zero uno due tre quattro cinque sei sette otto nove",
    "nul een twee drie vier vijf zes zeven acht negen",
)
NUMBER_WORDS = {
    **{word: digit for words in _ZERO_TO_NINE for digit, word in enumerate(words.split())},
    **VALUES,
    "oh": 0,
    "o": 0,
    "nought": 0,
    "zwo": 2,
}
REPEATS = {"double": 2, "triple": 3, "quadruple": 4}
_SOUND_ALIKE = {"won": "one", "to": "two", "too": "two", "for": "four", "ate": "eight"}
_ZEROS = {"hundred": "00", "thousand": "000"}
_TOKEN = re.compile(r"\d{4}-\d\d-\d\d(?![\d-])|[$€£₹]\s?\d[\d,.]*|\d\d?(?::\d\d)+|\w+(?:['’]\w+)?")
_GAP = re.compile(
    r"[\s,.…()\u2010-\u2015-]{0,5}(?:(?:u[hm]+|erm?|dash|hyphen|(?:and )?then)[\s,.…-]{1,5})?", re.I
)
_EXTENSION = re.compile(r"(\d{7,})(?:x|ext)\d*|2B(\d{7,})")


class Group(NamedTuple):
    start: int
    end: int
    digits: str


class Run(NamedTuple):
    groups: tuple[Group, ...]

    @property
    def start(self) -> int:
        return self.groups[0].start

    @property
    def end(self) -> int:
        return self.groups[-1].end

    @property
    def digits(self) -> str:
        return "".join(group.digits for group in self.groups)

    def parts(self, first: int, longest: int) -> Iterator["Run"]:
        """The runs that begin at this group and have no more digits than this, longest first."""
        for last in range(min(len(self.groups), first + longest), first, -1):
            if len((part := Run(self.groups[first:last])).digits) <= longest:
                yield part


def runs_in(text: str) -> list[Run]:
    """Prices, times, dates and the digits inside a code such as `A1234` are in no run."""
    runs: list[list[Group]] = []
    for group in groups_in(text):
        if runs and _GAP.fullmatch(text, runs[-1][-1].end, group.start):
            runs[-1].append(group)
        # "Oh, 4111…" begins with an exclamation.
        elif not re.match(r"oh?\b,", text[group.start : group.end + 1], re.I):
            runs.append([group])
    return [Run(tuple(groups)) for groups in runs]


def groups_in(text: str) -> Iterator[Group]:
    tokens = list(_TOKEN.finditer(text))
    words = [*(token[0].lower() for token in tokens), ""]
    for at, word in enumerate(words):
        # Amid single digits, a recogniser's "for" is a four.
        if word in _SOUND_ALIKE and at > 1:
            around = [NUMBER_WORDS.get(one, 10) for one in words[at - 2 : at + 3] if one != word]
            if len(around) > 3 and max(around) < 10:
                words[at] = _SOUND_ALIKE[word]
    at = 0
    while at < len(tokens):
        start, digits, length = tokens[at].start(), _digits(words[at]), 1
        following = _digits(words[at + 1]) if digits or words[at] in REPEATS else ""
        if words[at] in REPEATS and len(following) == 1:
            digits, length = following * REPEATS[words[at]], 2
        elif VALUES.get(words[at], 0) >= 20 and 0 < VALUES.get(words[at + 1], 0) < 10:
            digits, length = digits[0] + following, 2
        elif digits and words[at + 1] in _ZEROS:
            digits, length = digits + _ZEROS[words[at + 1]], 2
        if digits:
            yield Group(start, tokens[at + length - 1].end(), digits)
        elif found := _EXTENSION.fullmatch(text, *tokens[at].span()):
            yield Group(*found.span(found.lastindex or 0), found[1] or found[2])
        at += length


def _digits(word: str) -> str:
    if word.isdecimal():
        return word if word.isascii() else "".join(str(unicodedata.decimal(c)) for c in word)
    return str(NUMBER_WORDS.get(word, ""))
