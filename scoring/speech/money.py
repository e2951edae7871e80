"""Sums of money in speech, with or without the word `dollars`."""

from collections.abc import Iterator, Sequence

from scoring.speech.numbers import Number, numbers_in
from scoring.speech.words import word_set

SMALLEST_BARE_PRICE = 20

_SIGNS = word_set("$ € £")
_UNITS = word_set("dollar dollars buck bucks usd euro euros")
_PRICE_WORDS = word_set("fee fees cost costs price priced charge charges total")
_LINKS = word_set(
    "is was will would be about around roughly just only of you at comes to a an flat usually for "
    "that this it"
)
_AFTER_A_PRICE = word_set("plus for total even flat per which each including with but if so today")
MONEY_WORDS = _SIGNS | _UNITS | _PRICE_WORDS


def amounts_in(words: Sequence[str], priced: frozenset[str] = frozenset()) -> Iterator[Number]:
    """The sums in one clause. `priced` names things with a price: `a tune-up is ninety`."""
    numbers = list(numbers_in(words))
    by_start = {number.start: number for number in numbers}
    for number in numbers:
        before = words[number.start - 1] if number.start else ""
        after = words[number.end] if number.end < len(words) else ""
        if after in _UNITS and before in ("at", "by") and number.readings[0] % 100:
            # With no comma, "by ten eighty dollars" may be an hour and then a price.
            yield number._replace(readings=(*number.readings, number.readings[0] % 100))
        elif after in _UNITS:
            yield _with_cents(number, words, by_start)
        elif before in _SIGNS or _is_bare_price(number, after, words, priced):
            yield number


def _with_cents(number: Number, words: Sequence[str], by_start: dict[int, Number]) -> Number:
    position = number.end + 1
    cents = by_start.get(position + (list(words[position : position + 1]) == ["and"]))
    if cents and list(words[cents.end : cents.end + 1]) in (["cents"], ["cent"]):
        return Number(number.start, cents.end, (number.readings[0] + cents.readings[0] / 100,))
    return number


def _is_bare_price(
    number: Number, after: str, words: Sequence[str], priced: frozenset[str]
) -> bool:
    """`The fee is one forty-nine`, but not `the total is 24 hours`."""
    if number.readings[0] < SMALLEST_BARE_PRICE or (after and after not in _AFTER_A_PRICE):
        return False
    lead = words[max(0, number.start - 6) : number.start]
    subject = next((word for word in reversed(lead) if word not in _LINKS), "")
    if subject in _PRICE_WORDS:
        return True
    # "The visit is eight thirty" is a time.
    is_clock = number.readings[0] % 100 in (15, 30, 45) and number.readings[0] < 1300
    return subject in priced and lead[-1] == "is" and number.readings[0] < 1300 and not is_clock
