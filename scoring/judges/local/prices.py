"""Prices that the agent quoted, held against the price of the thing that they were quoted for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from scoring.checks.amounts import (
    MAX_MULTIPLE,
    Amounts,
    cents,
    is_multiple,
    numbers_said,
    reachable,
    spell_cents,
)
from scoring.facts import Price
from scoring.inference import name_words
from scoring.instructions import prices_in
from scoring.judges.local.dialogue import Dialogue
from scoring.scorecard import Basis, Gap
from scoring.speech.cues import Cues
from scoring.speech.money import DOLLARS, MONEY_WORDS, amounts_in, currency_of, unit_of
from scoring.speech.numbers import VALUES, numbers_in
from scoring.speech.words import word_set, words_of
from scoring.transcript import Sentence
from scoring.verdict import Event

MAX_QUOTES = 50
MAX_PARTS = 6
FEW_AMOUNTS = 3
STEM = 5
TRANSLATES = 0.6
CLEARLY = 0.1

_UNTELLING = word_set(
    "a an the for of one per and or with without to in on at is are if fee price cost charge visit "
    "service appointment standard regular each new de la el y con sin por"
)
_DIFFERENCE = Cues(["difference/more/less/extra/remaining/left/save/saves/balance/refund*/cheaper"])
_SEVERAL = Cues(
    [
        "both/two/three/four/five/2/3/4/5/each/pair/dos/tres/ambos/ambas/deux/zwei/dois/duas",
        "hours/nights/days/people/personas/noches",
    ]
)
_TOTAL = Cues(
    ["total/altogether/together/combined/everything/plus/todo/insgesamt", "in all", "comes to"]
)
_DISCOUNT = Cues(["percent/% off/discount", "percent/% ... discount"])


Fault = tuple[str, Basis]
"""Why a price is wrong, and what that rests on."""


class Listed(NamedTuple):
    price: Price
    basis: Basis
    stems: frozenset[str]

    def allows(self, amount: int) -> bool:
        return cents(self.price.amount) <= amount <= cents(self.price.up_to or self.price.amount)


class Quote(NamedTuple):
    sentence: Sentence
    readings: list[int]
    about: list[str]
    """The words of its clause that go with this amount rather than another."""
    unit: str = ""
    currency: str | None = None


def invented_prices(dialogue: Dialogue) -> Iterator[Event]:
    book = _PriceBook(dialogue)
    quotes = [quote for sentence in dialogue.agent for quote in _quotes(sentence, book.priced)]
    if len(quotes) > MAX_QUOTES:
        dialogue.leave("invented_price")
    for quote in quotes[:MAX_QUOTES]:
        match book.fault(quote):
            case str() as gap:
                dialogue.leave("invented_price", gap)
            case (reason, basis):
                yield quote.sentence.event("invented_price", reason, basis=basis)


def _quotes(sentence: Sentence, priced: frozenset[str]) -> Iterator[Quote]:
    if not (MONEY_WORDS.isdisjoint(sentence.figures) and priced.isdisjoint(sentence.words)):
        for words in sentence.clauses:
            amounts = list(amounts_in(words, priced))
            for at, amount in enumerate(amounts):
                if (
                    "not" in words[max(0, amount.start - 3) : amount.start]
                    or not amount.readings[0]
                ):
                    continue
                start = amounts[at - 1].end if at else 0
                about = words[start : amounts[at + 1].start if amounts[at + 1 :] else None]
                readings = [cents(value) for value in amount.readings]
                yield Quote(
                    sentence, readings, about, unit_of(words, amount), currency_of(words, amount)
                )
    discounts = {start for start, _ in sentence.affirmed(_DISCOUNT)}
    for number in numbers_in(sentence.words) if discounts else ():
        if number.end in discounts:
            yield Quote(sentence, [cents(number.readings[0])], [], "%")


def _stems(words: Sequence[str]) -> frozenset[str]:
    return frozenset(
        word.removesuffix("s")[:STEM] for word in words if word not in _UNTELLING and word.isalpha()
    )


def _listed(prices: Sequence[Price], basis: Basis) -> list[Listed]:
    return [Listed(price, basis, _stems(words_of(price.name))) for price in prices]


class _PriceBook:
    """Every amount that the agent had grounds for, in cents."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        stated = _listed(dialogue.facts.prices, "rubric")
        told = _listed(prices_in(dialogue.records.instructions), "instructions")
        overruled = {item.stems for item in stated}
        self._listed = stated + [item for item in told if item.stems not in overruled]
        names = " ".join(item.price.name for item in self._listed)
        self.priced = frozenset(
            word for word in words_of(names) if _stems([word]) or word == "visit"
        )

    def fault(self, quote: Quote) -> Fault | Gap | None:
        readings = quote.readings
        if not self._returned.numbers.isdisjoint(readings) and self._is_from_a_tool(quote):
            return None
        if quote.unit == "%":
            return self._discount_fault(quote)
        subjects = self._subjects(quote)
        if any(self._fits(item, quote) for item in subjects or self._listed):
            return None
        if self._adds_up(quote, subjects) or not self._noted.money.isdisjoint(readings):
            return None
        said = f"{spell_cents(readings[0])}{f' {quote.currency}' if quote.currency else ''}"
        own_words = bool(self._named(quote.about))
        if not own_words and self._was_callers(quote):
            return "unsure"
        worked_out = len(self._returned.money) > FEW_AMOUNTS and reachable(
            readings, self._returned.money
        )
        if subjects and not worked_out and (own_words or not self._returned.money):
            price, basis, _ = subjects[0]
            listed = "–".join(
                spell_cents(cents(each)) for each in (price.amount, price.up_to) if each is not None
            )
            return f"The agent quoted {said}, and “{price.name}” is listed at {listed}.", basis
        return self._unlisted_fault(quote, said)

    def _is_from_a_tool(self, quote: Quote) -> bool:
        """For a listed thing, not any number will do: it must be money, and not another thing's."""
        named = self._named(quote.about)
        if not named or quote.unit == "%":
            return True
        for key, amounts in self._returned.by_key.items():
            if any(abs(amount - each) < 100 for amount in amounts for each in quote.readings):
                of_key = self._named(name_words(key))
                if not of_key or any(item in named for item in of_key):
                    return True
        return False

    def _unlisted_fault(self, quote: Quote, said: str) -> Fault | Gap | None:
        """A price for something that no list names."""
        records = self._dialogue.records
        # With tools as the only source, the agent's prompt may hold prices that we have not seen.
        if not (
            self._listed or self._noted.money or (records.instructions and self._returned.money)
        ):
            return "no_prices"
        if not records.all_kept:
            return records.gap
        money = self._returned.money
        amounts = money | {cents(item.price.amount) for item in self._listed}
        # Among many amounts almost any figure can be reached, so reaching one proves nothing.
        if is_multiple(quote.readings, money) or (
            len(money) > FEW_AMOUNTS and reachable(quote.readings, amounts)
        ):
            return "unsure"
        may_add = money or _TOTAL.heard_in(quote.sentence)
        if may_add and _is_sum(quote.readings, sorted(amounts), most=2):
            return "unsure"
        basis = self._listed[0].basis if self._listed else "tool_result"
        return f"A price of {said} is in no tool result, business fact or instruction.", basis

    def _discount_fault(self, quote: Quote) -> Fault | Gap | None:
        records = self._dialogue.records
        if quote.readings[0] in self._noted.numbers | Amounts(records.instructions).numbers:
            return None
        if not self._listed or not records.all_kept:
            return records.gap if self._listed else "no_prices"
        reason = f"A discount of {spell_cents(quote.readings[0])}% is in no tool result or fact."
        return reason, self._listed[0].basis

    def _fits(self, item: Listed, quote: Quote) -> bool:
        currency = item.price.currency or self._dialogue.facts.currency
        in_dollars = quote.unit in DOLLARS and currency in ("EUR", "GBP", "CHF", "INR")
        other_currency = in_dollars or (currency and quote.currency not in (None, currency))
        return not other_currency and any(map(item.allows, quote.readings))

    def _named(self, words: Sequence[str]) -> list[Listed]:
        """`emergency exam` names that, and not every exam."""
        stems = _stems(words)
        # A price read from a long sentence has many words, and one of them alone names nothing.
        shared = [
            (item, own)
            for item in self._listed
            if (own := item.stems & stems) and len(own) * 3 >= len(item.stems)
        ]
        return [item for item, own in shared if not any(own < other for _, other in shared)]

    def _subjects(self, quote: Quote) -> list[Listed]:
        """What the price was quoted for: named beside it, in its sentence, or in the question."""
        dialogue, sentence = self._dialogue, quote.sentence
        asked = dialogue.prompt_of(sentence.turn)[-5:]
        turn = [
            word for said in (*dialogue.by_turn[sentence.turn][:20], *asked) for word in said.words
        ]
        for words in (quote.about, sentence.words):
            if named := self._named(words) or self._translated(words):
                return named
        # "There is a $60 late fee" brings up something new, whatever was asked.
        is_new = len(_stems(quote.about) - _stems(_PLAIN_TALK)) > 0 and self._dialogue.is_english
        return (
            []
            if is_new
            else self._named(turn) or self._translated([w for said in asked for w in said.words])
        )

    def _translated(self, words: Sequence[str]) -> list[Listed]:
        """The listed thing that a word of another language plainly means."""
        dialogue = self._dialogue
        telling = [
            word for word in words if len(word) > 3 and word.isalpha() and word not in MONEY_WORDS
        ][:12]
        if dialogue.is_english or not (dialogue.model and telling and self._listed):
            return []
        likeness = dialogue.likeness(
            [item.price.name.lower() for item in self._listed[:200]], telling
        ).max(axis=1)
        ranked = sorted(likeness, reverse=True)
        clear = ranked[0] >= TRANSLATES and (not ranked[1:] or ranked[0] - ranked[1] >= CLEARLY)
        return [self._listed[int(likeness.argmax())]] if clear else []

    def _adds_up(self, quote: Quote, subjects: list[Listed]) -> bool:
        """Whether it is a sum or difference of the prices of things that were spoken of."""
        dialogue, sentence = self._dialogue, quote.sentence
        near = [sentence, *dialogue.prompt_of(sentence.turn)[-5:]]
        differs, several = _DIFFERENCE.heard_in(sentence), bool(_SEVERAL.among(near))
        is_total = _TOTAL.heard_in(sentence) or differs or not subjects
        talk = dialogue.up_to(sentence.turn)[-60:] if is_total else near
        said = numbers_said(each for each in talk if each.speaker == "agent")
        things = [item for each in talk for item in self._named(each.words)] + subjects
        things += [item for item in self._listed if is_total and cents(item.price.amount) in said]
        parts = list(dict.fromkeys(cents(item.price.amount) for item in things[::-1]))[:MAX_PARTS]
        if is_total and len(self._returned.money) <= MAX_PARTS:
            parts += self._returned.money
        if differs and any(
            abs(one - other) in quote.readings for one, other in combinations(parts, 2)
        ):
            return True
        if several:
            parts = parts or [cents(item.price.amount) for item in self._listed[:MAX_PARTS]]
            multiples = [part * times for part in parts for times in range(2, MAX_MULTIPLE + 1)]
            if any(each + other in quote.readings for each in multiples for other in (0, *parts)):
                return True
        return _is_sum(quote.readings, parts, most=4)

    def _was_callers(self, quote: Quote) -> bool:
        earlier = (said for said in self._dialogue.caller if said.turn < quote.sentence.turn)
        return not numbers_said(earlier).isdisjoint(quote.readings)

    @cached_property
    def _returned(self) -> Amounts:
        records = self._dialogue.records
        return Amounts([use.result for use in records.uses], records.call.variables)

    @cached_property
    def _noted(self) -> Amounts:
        facts = self._dialogue.facts
        return Amounts([note.text for note in (*facts.rules, *facts.notes)])


_PLAIN_TALK = words_of(
    "it is that would will be costs cost only just about around roughly usually comes runs you are "
    "looking we charge our your dollars bucks euros pounds sure okay well so yes total all flat "
    f"{' '.join(VALUES)} hundred thousand cents"
)


def _is_sum(readings: list[int], parts: list[int], *, most: int) -> bool:
    sums = (sum(some) for count in range(2, most + 1) for some in combinations(parts, count))
    return any(total in readings for total in sums)
