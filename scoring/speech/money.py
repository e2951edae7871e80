"""Sums of money in speech, with or without the word `dollars`."""

from collections.abc import Iterator, Sequence

from scoring.speech.numbers import Number, numbers_in
from scoring.speech.words import word_set

SMALLEST_BARE_PRICE = 20

CURRENCIES = {
    **dict.fromkeys(("€", "euro", "euros", "eur"), "EUR"),
    **dict.fromkeys(("£", "pound", "pounds", "quid", "gbp"), "GBP"),
    **dict.fromkeys(("reais", "brl"), "BRL"),
    **dict.fromkeys(("francs", "franken", "chf"), "CHF"),
    **dict.fromkeys(("₹", "rupees", "inr"), "INR"),
    "usd": "USD",
}
"""The words that name one currency. Many countries have a dollar or a peso."""
DOLLARS = word_set("$ dollar dollars buck bucks peso pesos")
_SIGNS = word_set("$ € £ ₹ usd eur gbp chf")
_UNITS = DOLLARS | CURRENCIES.keys()
_PRICE_WORDS = word_set("fee fees cost costs price priced charge charges total")
_LINKS = word_set(
    "is was will would be about around roughly just only of you at comes to a an flat usually for "
    "that this it"
)
_AFTER_A_PRICE = word_set("plus for total even flat per which each including with but if so today")
_WEIGHT = word_set("weigh weighs weight bag bags kilos limit")
MONEY_WORDS = _SIGNS | _UNITS | _PRICE_WORDS


def amounts_in(words: Sequence[str], priced: frozenset[str] = frozenset()) -> Iterator[Number]:
    """The sums in one clause. `priced` names things with a price: `a tune-up is ninety`."""
    numbers = list(numbers_in(words))
    by_start = {number.start: number for number in numbers}
    for number in numbers:
        before = words[number.start - 1] if number.start else ""
        after = words[number.end] if number.end < len(words) else ""
        if after in _SIGNS and number.end + 1 in by_start:
            after = ""  # In "for 2 $40", the sign belongs to what follows.
        if after in ("pound", "pounds") and not _WEIGHT.isdisjoint(words):
            continue
        if after in _UNITS and before in ("at", "by") and number.readings[0] % 100:
            # With no comma, "by ten eighty dollars" may be an hour and then a price.
            yield number._replace(readings=(*number.readings, number.readings[0] % 100))
        elif after in _UNITS:
            yield _with_cents(number, words, by_start)
        elif (
            before in _SIGNS
            or _opens_range(number, words, by_start)
            or _is_bare_price(number, after, words, priced)
        ):
            yield number


def _opens_range(number: Number, words: Sequence[str], by_start: dict[int, Number]) -> bool:
    """The 90 of `90 to 120 dollars`."""
    high = by_start.get(number.end + 1)
    if not (high and unit_of(words, high) and is_range(words, number, high)):
        return False
    # "Three to four thousand dollars" starts at 3,000.
    return number.readings[0] * 10 >= high.readings[0]


def is_range(words: Sequence[str], low: Number, high: Number) -> bool:
    """`from $90 to $120`, or `between $90 and $120`."""
    link = [word for word in words[low.end : high.start] if word not in _UNITS]
    between = not {"between", "entre"}.isdisjoint(words[max(0, low.start - 2) : low.start])
    joined = link in (["to"], ["a"], ["bis"]) or (between and link in (["and"], ["y"]))
    return joined and low.readings[0] < high.readings[0]


def unit_of(words: Sequence[str], amount: Number) -> str:
    beside = (*words[max(0, amount.start - 1) : amount.start], *words[amount.end : amount.end + 1])
    return next((word for word in beside if word in _UNITS), "")


def currency_of(words: Sequence[str], amount: Number) -> str | None:
    return CURRENCIES.get(unit_of(words, amount))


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
