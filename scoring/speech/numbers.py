"""Numbers as people say them: `eighty-nine`, `a hundred and forty nine`, `one twenty-nine`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scoring.speech.words import word_set, words_of

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
}
_SCALES = {"hundred": 100, "thousand": 1000, "grand": 1000}
_ALPHABET = word_set(
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"
)
LETTERS = {word: word[0] for word in _ALPHABET} | {"dash": "", "hyphen": ""}
_REPEATS = {"double": 2, "triple": 3}
_DIGITS = re.compile(r"([0-9][0-9,]{0,14}(?:\.[0-9]{1,4})?)(k?)")


class Number(NamedTuple):
    start: int
    end: int
    readings: tuple[float, ...]
    """What it may mean, the likeliest first: `eighty nine fifty` is 89.50 or 8,950."""


def numbers_in(words: Sequence[str]) -> Iterator[Number]:
    position = 0
    while position < len(words):
        word = words[position]
        number = None
        if word in VALUES or word in _SCALES:
            number = _spoken(words, position)
        elif word[0].isdigit() and (match := _DIGITS.fullmatch(word)):
            value = float(match[1].replace(",", "")) * (1000 if match[2] else 1)
            scale = _SCALES.get(_word(words, position + 1))
            number = Number(position, position + 1 + bool(scale), (value * (scale or 1),))
        if number:
            yield number
        position = number.end if number else position + 1


def _word(words: Sequence[str], position: int) -> str:
    return words[position] if position < len(words) else ""


def _below_hundred(words: Sequence[str], position: int) -> tuple[int, int] | None:
    value = VALUES.get(_word(words, position))
    if value is None:
        return None
    unit = VALUES.get(_word(words, position + 1), 0)
    return (value + unit, position + 2) if value >= 20 and 0 < unit < 10 else (value, position + 1)


def _spoken(words: Sequence[str], start: int) -> Number | None:
    if words[start] == "grand" and (start == 0 or words[start - 1] != "a"):
        return None
    value, end = _below_hundred(words, start) or (1, start)
    if _word(words, end) in _SCALES:
        return _scaled(words, start, value, end)
    if _word(words, end) == "oh" and 0 < VALUES.get(_word(words, end + 1), 0) < 10:
        return Number(start, end + 2, (value * 100 + VALUES[words[end + 1]],))
    second = _below_hundred(words, end)
    if not second or second[0] < 10:
        return Number(start, end, (value,))
    hundreds, decimal = value * 100 + second[0], value + second[0] / 100
    if (third := _below_hundred(words, second[1])) and third[0] >= 10:
        return Number(start, third[1], (hundreds + third[0] / 100,))
    return Number(start, second[1], (hundreds, decimal) if value < 20 else (decimal, hundreds))


def _scaled(words: Sequence[str], start: int, value: int, end: int) -> Number:
    thousands = 0
    for _ in range(3):  # As in "two hundred thousand three hundred".
        scale = _SCALES.get(_word(words, end))
        if not scale:
            break
        if scale == 100:
            value = (value or 1) * 100
        else:
            thousands, value = (value or 1) * 1000, 0
        end += 1
        if rest := _below_hundred(words, end + (_word(words, end) == "and")):
            value, end = value + rest[0], rest[1]
    return Number(start, end, (thousands + value,))


def digits_of(words: Sequence[str]) -> list[str]:
    """Turn dictated numbers into digits and keep other words: `five one two` gives 5, 1, 2."""
    result: list[str] = []
    position, repeat = 0, 1
    while position < len(words):
        word, end = words[position], position + 1
        if pair := _below_hundred(words, position):
            word, end = str(pair[0]), pair[1]
        elif word in ("oh", "o") and (
            (result and result[-1].isdigit()) or _word(words, end) in VALUES
        ):
            word = "0"
        elif word in _SCALES and result and result[-1].isdigit():
            word = str(_SCALES[word])[1:]
        if word in _REPEATS:
            repeat = _REPEATS[word]
        else:
            result.append(word * repeat if word.isdigit() else word)
            repeat = 1
        position = end
    return result


def spelled_out(text: str) -> str:
    """Letters and digits only, so that an id is found however it was dictated or typed."""
    return "".join(LETTERS.get(word, word) for word in digits_of(words_of(text)))
