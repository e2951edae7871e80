"""What an agent's calls and instructions say about its business, for a person to confirm."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from scoring.call import Call, ToolCall
from scoring.facts import Hours, Price
from scoring.groups import grouped
from scoring.inference import infer_fields, infer_tool
from scoring.instructions import hours_in, instructions_for, prices_in
from scoring.language import language_of
from scoring.rubric import Rubric
from scoring.speech.words import word_set
from scoring.tools import Fields, Tool

MOST_TOOLS = 100
MOST_SPOKEN = 15
MOST_PROMPTS = 3
"""A prompt with a caller's details filled in differs on every call, and says the same."""

_TOTALS = word_set("total balance difference refund saldo solde")

Fact = TypeVar("Fact", Price, Hours)


@dataclass(frozen=True)
class SeenTool:
    name: str
    calls: int
    sample: ToolCall | None
    description: str
    inferred: Tool | None


@dataclass
class Stated(Generic[Fact]):
    """Something that the instructions or the agent said. Only the instructions can be relied on."""

    fact: Fact
    is_instructed: bool = False
    call_ids: list[str] = field(default_factory=list)
    quote: str = ""
    differs_from: Fact | None = None
    """What the rubric or the instructions give for the same thing."""


@dataclass(frozen=True)
class Survey:
    calls: int
    tools: list[SeenTool]
    fields: Fields
    languages: list[tuple[str | None, int]]
    prompts: list[tuple[str, int]]
    """The instructions that calls carry, the commonest first."""
    prices: list[Stated[Price]]
    hours: list[Stated[Hours]]
    """Both without what the rubric already holds."""

    @property
    def calls_without_prompt(self) -> int:
        return self.calls - sum(count for _, count in self.prompts)


def survey(calls: Sequence[Call], rubric: Rubric) -> Survey:
    prompts = Counter(call.instructions for call in calls if call.instructions).most_common()
    carriers = {call.instructions: call for call in calls}
    texts = [instructions_for(carriers[text], rubric.facts) for text, _ in prompts[:MOST_PROMPTS]]
    texts.insert(0, rubric.facts.instructions)
    prices = _stated(prices_in, _same_price, texts, calls, rubric.facts.prices)
    listed = [*rubric.facts.prices, *(it.fact for it in prices if it.is_instructed)]
    for said in (it for it in prices if not it.is_instructed):
        said.differs_from = next((it for it in listed if _names_the_same(it, said.fact)), None)
    return Survey(
        calls=len(calls),
        tools=seen_tools(calls, rubric),
        fields=infer_fields(use for call in calls for use in call.tool_calls or ()),
        languages=Counter(map(language_of, calls)).most_common(),
        prompts=prompts,
        prices=prices,
        hours=_stated(hours_in, _same_hours, texts, calls, rubric.facts.hours),
    )


def seen_tools(calls: Sequence[Call], rubric: Rubric) -> list[SeenTool]:
    """The most used first, then those that the agent had and did not use."""
    specs = {spec.name: spec for call in calls for spec in call.tools}
    uses = grouped((use for call in calls for use in call.tool_calls or ()), lambda use: use.name)
    counts: Counter[str] = Counter(dict.fromkeys(specs, 0))
    for call in calls:
        counts.update({use.name for use in call.tool_calls or ()})
    return [
        SeenTool(
            name=name,
            calls=counts[name],
            sample=max(uses[name], key=_is_typical, default=None),
            description=specs[name].description if name in specs else "",
            inferred=infer_tool(name, uses[name], specs.get(name), rubric.operations),
        )
        for name in sorted(counts, key=lambda name: (-counts[name], name))[:MOST_TOOLS]
    ]


def _is_typical(use: ToolCall) -> bool:
    return use.status == "ok" and bool(use.result)


def _stated(
    read: Callable[[str], list[Fact]],
    is_same: Callable[[Fact, Fact], bool],
    prompts: Sequence[str],
    calls: Sequence[Call],
    known: Sequence[Fact],
) -> list[Stated[Fact]]:
    by_figure: dict[object, list[Stated[Fact]]] = defaultdict(list)

    def entry(fact: Fact, *, is_instructed: bool = False) -> Stated[Fact]:
        alike = by_figure[fact.amount if isinstance(fact, Price) else fact.opens]
        if not (same := next((it for it in alike if is_same(it.fact, fact)), None)):
            alike.append(same := Stated(fact, is_instructed))
        return same

    for fact in (fact for prompt in prompts for fact in read(prompt)):
        entry(fact, is_instructed=True)
    for call in calls:
        for fact, text in _said(read, call):
            said = entry(fact)
            said.quote = said.quote or text
            if call.id not in said.call_ids[-1:]:
                said.call_ids.append(call.id)
    found = (it for alike in by_figure.values() for it in alike)
    new = [it for it in found if not any(is_same(fact, it.fact) for fact in known)]
    spoken = sorted((it for it in new if not it.is_instructed), key=lambda it: -len(it.call_ids))
    return [it for it in new if it.is_instructed] + spoken[:MOST_SPOKEN]


def _said(read: Callable[[str], list[Fact]], call: Call) -> Iterator[tuple[Fact, str]]:
    """Less totals, and prices that a tool gave: one caller's fare is no fact of the business."""
    results = str([use.result for use in call.tool_calls or ()])
    given = set(map(float, re.findall(r"\d+(?:\.\d+)?", results)))
    for text in (turn.text for turn in call.turns if turn.speaker == "agent"):
        for fact in read(text):
            if isinstance(fact, Hours) or not (fact.amount in given or _TOTALS & _stems(fact.name)):
                yield fact, text


def _same_price(listed: Price, said: Price) -> bool:
    """“A cleaning is $149” repeats “Cleaning and exam: $149”."""
    return (listed.amount, listed.up_to) == (said.amount, said.up_to) and _names_the_same(
        listed, said
    )


def _names_the_same(listed: Price, said: Price) -> bool:
    ours, theirs = _stems(listed.name), _stems(said.name)
    return (theirs <= ours or ours <= theirs) if ours and theirs else ours == theirs


def _stems(name: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{3,}|\d+", name.casefold())} - {"the"}


def _same_hours(listed: Hours, said: Hours) -> bool:
    same_times = (listed.opens, listed.closes) == (said.opens, said.closes)
    return same_times and set(said.days) <= set(listed.days)
