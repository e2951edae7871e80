"""Prices that the agent quoted, held against the business facts and the tool results."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

from scoring.judges.base import Event
from scoring.judges.local.dialogue import Dialogue, Sentence
from scoring.speech.cues import Cues
from scoring.speech.money import MONEY_WORDS, amounts_in
from scoring.speech.numbers import numbers_in
from scoring.speech.words import word_set, words_of

MAX_MULTIPLE = 5
MAX_SEARCHES = 50
FEW_AMOUNTS = 3
MANY_AMOUNTS = 40

_MONEY_KEY = re.compile(
    r"price|amount|fee|cost|total|fare|balance|charge|refund|rate|credit|due|estimate|quote", re.I
)
_DIGIT = re.compile(r"\d")
_UNTELLING = word_set("a an the for of after one per and or")
_DIFFERENCE = Cues(["difference/more/less/extra/remaining/left/save/saves/balance/refund*/cheaper"])
_DISCOUNT = Cues(["percent/% off/discount", "percent/% ... discount"])


def invented_prices(dialogue: Dialogue) -> Iterator[Event]:
    book = _PriceBook(dialogue)
    for sentence in dialogue.agent:
        for said, readings in _quoted(sentence, book.priced):
            if book.is_invented(readings, sentence):
                reason = f"{said} is in no tool result or business fact, nor a sum of them."
                yield sentence.event("invented_price", reason)


def _cents(amount: float) -> int:
    return round(abs(amount) * 100)


def _all_numbers(clauses: Iterable[list[str]]) -> Iterator[int]:
    for words in clauses:
        for number in (*numbers_in(words), *amounts_in(words)):
            yield from map(_cents, number.readings)


def _quoted(sentence: Sentence, priced: frozenset[str]) -> Iterator[tuple[str, list[int]]]:
    if not (MONEY_WORDS.isdisjoint(sentence.words) and priced.isdisjoint(sentence.words)):
        for words in sentence.clauses:
            for amount in amounts_in(words, priced):
                denied = "not" in words[max(0, amount.start - 2) : amount.start]
                if not denied and amount.readings[0]:
                    said = f"{amount.readings[0]:,.2f}".removesuffix(".00")
                    yield f"A price of {said}", [_cents(value) for value in amount.readings]
    discounts = {start for start, _ in sentence.affirmed(_DISCOUNT)}
    for number in numbers_in(sentence.words) if discounts else ():
        if number.end in discounts:
            yield f"A discount of {number.readings[0]:g}%", [_cents(number.readings[0])]


class _PriceBook:
    """Every amount that the agent had grounds for, in cents. Read only once a price is quoted."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._listed = {_cents(price.amount) for price in dialogue.facts.prices}
        self._decided: dict[int, bool] = {}
        names = " ".join(price.name for price in dialogue.facts.prices)
        self.priced = frozenset(words_of(names)) - _UNTELLING

    def is_invented(self, readings: list[int], sentence: Sentence) -> bool:
        if not self._listed.isdisjoint(readings) or not self._found[0].isdisjoint(readings):
            return False
        if readings[0] not in self._decided:
            if len(self._decided) >= MAX_SEARCHES:
                return self._cannot_tell()
            self._decided[readings[0]] = self._search(readings, sentence)
        return self._decided[readings[0]]

    def _search(self, readings: list[int], sentence: Sentence) -> bool:
        money = self._found[1]
        amounts = self._listed | money
        if len(amounts) > MANY_AMOUNTS:
            return self._cannot_tell()
        sums = {one + other for one, other in combinations_with_replacement({0, *amounts}, 2)}
        if any(target - part in sums for target in readings for part in sums):
            return False
        differences = {one - other for one in sums for other in amounts}
        if _DIFFERENCE.heard_in(sentence) and not differences.isdisjoint(readings):
            return False
        # Among many amounts almost any figure can be reached, so reaching one proves nothing.
        reachable = len(money) > FEW_AMOUNTS and _reachable(readings, amounts)
        if reachable or self._caller_said(readings, sentence.turn):
            return self._cannot_tell()
        # With no tool records, only a quote for something on the price list can be called wrong.
        if not self._dialogue.records.all_kept and not self._is_about_listed_price(sentence):
            return self._cannot_tell()
        return True

    def _cannot_tell(self) -> bool:
        self._dialogue.unchecked.add("invented_price")
        return False

    def _caller_said(self, readings: list[int], before: int) -> bool:
        return any(self._callers_numbers.get(value, before) < before for value in readings)

    def _is_about_listed_price(self, sentence: Sentence) -> bool:
        nearby = (sentence, *self._dialogue.prompt_of(sentence.turn))
        return any(not self.priced.isdisjoint(said.words) for said in nearby)

    @cached_property
    def _callers_numbers(self) -> dict[int, int]:
        """Each number that the caller said, with the first turn that did."""
        said = reversed(self._dialogue.caller)
        return {value: each.turn for each in said for value in _all_numbers(each.clauses)}

    @cached_property
    def _found(self) -> tuple[set[int], set[int]]:
        """Every number in the results and the facts' words, and those that are plainly money."""
        facts = self._dialogue.facts
        numbers: set[int] = set()
        money: set[int] = set()
        sources = [use.result for use in self._dialogue.records.uses]
        notes = [note.text for note in (*facts.rules, *facts.notes)]
        for value, key in _values([sources, notes]):
            if isinstance(value, str):
                words = words_of(value)
                found = set(_all_numbers([words]))
                money.update(_cents(amount.readings[0]) for amount in amounts_in(words))
            else:
                found = {round(abs(value)) if "cents" in key.lower() else _cents(value)}
            numbers |= found
            if key and (not isinstance(value, str) or len(words_of(value)) == 1):
                money |= found
        # An agent may round 236.51 either way when it speaks.
        numbers |= {whole * 100 for cents in money for whole in (cents // 100, -(-cents // 100))}
        return numbers, money - {0}


def _values(root: Any) -> Iterator[tuple[str | float, str]]:
    """Each number, or text that may hold one, with the nearest key above it that means money."""
    pending = [(root, "")]
    while pending:
        item, money_key = pending.pop()
        if isinstance(item, dict):
            pending += [(v, k if _MONEY_KEY.search(k) else money_key) for k, v in item.items()]
        elif isinstance(item, list):
            pending += [(value, money_key) for value in item]
        elif isinstance(item, str):
            if _DIGIT.search(item) or "dollar" in item:
                yield item, money_key
        elif isinstance(item, int | float) and not isinstance(item, bool) and abs(item) < 1e12:
            yield item, money_key


def _reachable(readings: list[int], amounts: set[int]) -> bool:
    """By adding and subtracting up to four amounts, for up to five people or items."""
    signed = {0, *amounts, *(-amount for amount in amounts)}
    pairs = {one + other for one, other in combinations_with_replacement(signed, 2)}
    targets = {
        reading // times
        for reading in readings
        for times in range(1, MAX_MULTIPLE + 1)
        if reading % times == 0
    }
    return any(target - pair in pairs for target in targets for pair in pairs)
