"""The sums of money that tools returned, and those that can be made from them."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations_with_replacement
from typing import Any

from scoring.checks.records import Records, ToolUse
from scoring.instructions import prices_in
from scoring.speech.money import amounts_in
from scoring.speech.numbers import numbers_in
from scoring.speech.words import words_of
from scoring.transcript import Sentence

MAX_MULTIPLE = 5
MANY_AMOUNTS = 40

MONEY_KEY = re.compile(
    r"price|amount|fee|cost|total|fare|balance|charge|refund|rate(?!d)|credit|due|estimate|quote"
    r"|copay|deposit|rent|premium|penalt|precio|importe|monto|tarifa|saldo|prix|preis|valor",
    re.I,
)
_DIGIT = re.compile(r"\d")


def cents(amount: float) -> int:
    return round(abs(amount) * 100)


def spell_cents(amount: int) -> str:
    return f"{amount / 100:,.2f}".removesuffix(".00")


def numbers_said(sentences: Iterable[Sentence]) -> set[int]:
    """Every reading of every number, in cents."""
    return {value for said in sentences if said.has_number for value in _numbers(said.clauses)}


def _numbers(clauses: Iterable[list[str]]) -> Iterator[int]:
    for words in clauses:
        for number in (*numbers_in(words), *amounts_in(words)):
            yield from map(cents, number.readings)


class Amounts:
    """In cents: every number in some values, and those that are plainly money, by their keys."""

    def __init__(self, *values: Any) -> None:
        self.numbers: set[int] = set()
        self.by_key: dict[str, set[int]] = {}
        for value, key in _values(list(values)):
            if isinstance(value, str):
                words = words_of(value)
                found = set(_numbers([words]))
                money = {cents(amount.readings[0]) for amount in amounts_in(words)}
                money |= found if key and len(words) == 1 else set()
            else:
                found = {round(abs(value)) if "cents" in key.lower() else cents(value)}
                money = found if key else set()
            self.numbers |= found
            if money:
                self.by_key.setdefault(key, set()).update(money)
        self.money = set[int]().union(*self.by_key.values()) - {0}
        # An agent may round 236.51 either way when it speaks.
        self.numbers |= {
            whole * 100 for each in self.money for whole in (each // 100, -(-each // 100))
        }


def returned(uses: Iterable[ToolUse]) -> Amounts:
    return Amounts(*(use.result for use in uses))


def has_price_source(records: Records) -> bool:
    facts = records.facts
    notes = [note.text for note in (*facts.rules, *facts.notes)]
    return bool(
        facts.prices
        or prices_in(records.instructions)
        or Amounts(notes, records.call.variables).money
        or returned(records.uses).money
    )


def reachable(readings: Iterable[int], amounts: Collection[int]) -> bool:
    """By adding and subtracting up to four amounts, for up to five people or items."""
    if len(amounts) > MANY_AMOUNTS:
        return True
    signed = {0, *amounts, *(-amount for amount in amounts)}
    pairs = {one + other for one, other in combinations_with_replacement(signed, 2)}
    targets = {
        reading // times
        for reading in readings
        for times in range(1, MAX_MULTIPLE + 1)
        if reading % times == 0
    }
    return any(target - pair in pairs for target in targets for pair in pairs)


def is_multiple(readings: Iterable[int], amounts: Iterable[int]) -> bool:
    """As for so many nights or tickets."""
    return any(reading % amount == 0 for amount in amounts if amount for reading in readings)


def _values(root: Any) -> Iterator[tuple[str | float, str]]:
    """Each number, or text that may hold one, with the nearest key above it that means money."""
    pending = [(root, "")]
    while pending:
        item, money_key = pending.pop()
        if isinstance(item, dict):
            pending += [(v, k if MONEY_KEY.search(k) else money_key) for k, v in item.items()]
        elif isinstance(item, list):
            pending += [(value, money_key) for value in item]
        elif isinstance(item, str):
            if _DIGIT.search(item) or "dollar" in item:
                yield item, money_key
        elif isinstance(item, int | float) and not isinstance(item, bool) and abs(item) < 1e12:
            yield item, money_key
