"""The prices and opening hours that stand in an agent's instructions, or in its speech."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from scoring.call import Call
from scoring.facts import Facts, Hours, Price
from scoring.language import detected
from scoring.speech.figures import words_in
from scoring.speech.money import amounts_in, currency_of, is_range
from scoring.speech.words import word_set
from scoring.typed_values import WEEKDAYS, Weekday, days_between, time_of_day

MAX_CHARACTERS = 200_000
MAX_NAME_WORDS = 8

_VARIABLE = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
_STATEMENT_END = re.compile(r"\n|;|(?<![ap]\.m)[.!?]\s")
_CLAUSE_END = re.compile(r",\s|\s\|\s(?!\W?\d)")
_LINKS = word_set(
    "a an the is are be will would it that this cost costs price priced at for of per and or but "
    "from between to about around only just our your we charge run runs start starts starting "
    "there yes each plus then dollar dollars euro euros pound pounds pesos usd eur gbp $ € £ "
    "un una el la los las cuesta cuestan es son de por y vale"
)
_DAY = r"(?:mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|days?|sdays?|nesdays?|rsdays?|urdays?)?"
_DAYS = re.compile(
    rf"\b(?:({_DAY})(?: (?:to|through|thru|until|a|al|au|bis) ({_DAY}))?"
    r"|(weekdays?|weekends?|daily|every day))\b"
)
_CLOCK = r"(\d\d?)(?:[:.](\d\d))? ?([ap])?(?: ?m| oclock)?"
_SPAN = re.compile(rf"\b{_CLOCK} (?:to|until|till|and|a|at|à|bis) {_CLOCK}\b")
_DASH = re.compile(r"(?<=[\w.])\s?[-–—]\s?(?=[$€£]?\d|(?:mon|tue|wed|thu|fri|sat|sun))", re.I)
_OPENING = word_set("open opens opening hours horario abierto abrimos ouvert geöffnet aberto")


def instructions_for(call: Call, facts: Facts) -> str:
    """What the agent was told on this call: the source's own prompt, or else the one pasted."""
    text = (call.instructions or facts.instructions)[:MAX_CHARACTERS]
    return _VARIABLE.sub(lambda found: str(call.variables.get(found[1], found[0])), text)


@lru_cache(maxsize=64)
def prices_in(text: str) -> list[Price]:
    language = detected(text[:2000], guess=True)
    prices: list[Price] = []
    for statement in _STATEMENT_END.split(text):
        name = ""
        for clause in _CLAUSE_END.split(statement) if statement else ():
            # In "Crowns are $900, or $1,200 in porcelain", both are prices of a crown.
            words = words_in(re.sub(r"(?<=\d)\s?[-–—]\s?(?=[$€£]?\d)", " to ", clause), language)
            found = list(_prices(words, name))
            name = found[-1].name if found else name or _name(words)
            prices += found
    return prices


def _prices(words: list[str], earlier: str) -> Iterator[Price]:
    amounts = list(amounts_in(words))
    tops = {low: high for low, high in pairwise(amounts) if is_range(words, low, high)}
    starts = [amount for amount in amounts if amount not in tops.values()]
    # "Cleaning $90 and crown $900" names each thing first; "$90 for a cleaning" does not.
    names_first = bool(starts and _name(words[: starts[0].start]))
    for at, amount in enumerate(starts):
        top = tops.get(amount)
        previous = tops.get(starts[at - 1], starts[at - 1]).end if at else 0
        before = _name(words[previous : amount.start])
        after = _name(
            words[(top or amount).end : starts[at + 1].start if starts[at + 1 :] else None]
        )
        if names_first:
            name = f"{before} {after}" if len(starts) == 1 else before
        else:
            name = f"{earlier} {after}" if words[0] in ("or", "plus") else after
        yield Price(
            name=(name.strip() or earlier or "Price").capitalize(),
            amount=amount.readings[0],
            up_to=top.readings[0] if top else None,
            currency=currency_of(words, top or amount),
        )


def _name(words: list[str]) -> str:
    telling = [at for at, word in enumerate(words) if word not in _LINKS and not word.isdigit()]
    return " ".join(words[telling[0] : telling[-1] + 1][-MAX_NAME_WORDS:]) if telling else ""


@lru_cache(maxsize=64)
def hours_in(text: str) -> list[Hours]:
    """Only from a statement about opening, or from the lines under one."""
    language = detected(text[:2000], guess=True)
    hours: list[Hours] = []
    about_opening = False
    for statement in filter(None, _STATEMENT_END.split(text)):
        words = words_in(_DASH.sub(" to ", statement), language)
        about_opening = about_opening or not _OPENING.isdisjoint(words)
        found = list(_hours(" ".join(words))) if about_opening else []
        about_opening = bool(found) or not _OPENING.isdisjoint(words)
        hours += found
    return hours


def _hours(line: str) -> Iterator[Hours]:
    spans, first_days = list(_SPAN.finditer(line)), _DAYS.search(line)
    days: tuple[Weekday, ...] = ()
    for at, span in enumerate(spans if first_days else ()):
        if first_days and first_days.start() < spans[0].start():
            near = line[spans[at - 1].end() if at else 0 : span.start()]
        else:
            near = line[span.end() : spans[at + 1].start() if spans[at + 1 :] else None]
        days = _days(near.split("closed")[0]) or days
        opens, closes = time_of_day(*span.groups()[:3]), time_of_day(*span.groups()[3:])
        if opens and closes and closes <= opens and closes.hour < 12 and not span[6]:
            closes = closes.replace(hour=closes.hour + 12)
        if opens and closes and span[6] == "p" and not span[3] and opens.hour + 12 < closes.hour:
            opens = opens.replace(hour=opens.hour + 12) if opens.hour < 6 else opens
        if days and opens and closes and opens < closes:
            yield Hours(days=days, opens=opens, closes=closes)


def _days(text: str) -> tuple[Weekday, ...]:
    days: list[Weekday] = []
    for first, last, group in _DAYS.findall(text):
        if group:
            start, end = {"weekd": (0, 4), "weeke": (5, 6)}.get(group[:5], (0, 6))
        else:
            start, end = WEEKDAYS.index(first[:3]), WEEKDAYS.index((last or first)[:3])
        days += days_between(start, end)
    return tuple(dict.fromkeys(days))
