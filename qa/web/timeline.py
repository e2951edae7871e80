"""A call laid out for reading: its turns, with each tool call where it happened."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.utils.dateformat import format as format_date
from django.utils.text import Truncator

from scoring.audio.measures import Measures, Wait
from scoring.call import Call, ToolCall, Turn
from scoring.checks.records import tool_uses
from scoring.figures import clock
from scoring.rubric import Rubric
from scoring.tools import ToolState, decoded

GIST_FIELDS = 6
GIST_VALUE_LENGTH = 60
LISTED_FIELDS = 4

Gist = list[tuple[str, str]]


@dataclass(frozen=True)
class TurnEntry:
    number: int
    turn: Turn
    speaker: str
    clock: str
    wait: str
    wait_tone: str
    is_cited: bool


@dataclass(frozen=True)
class ToolEntry:
    number: int
    tool_call: ToolCall
    state: ToolState
    is_write: bool
    is_retry: bool
    wait: str
    gist: Gist
    listed: list[Gist]
    is_cited: bool


def timeline(
    call: Call, rubric: Rubric, turns: Collection[int] = (), tool_calls: Collection[int] = ()
) -> list[TurnEntry | ToolEntry]:
    """Only facts from the records: this is also what an auditor sees, before any verdict."""
    waits = {wait.turn: wait for wait in sorted(Measures(call).waits, key=attrgetter("seconds"))}
    shown = {
        n: wait
        for n, wait in waits.items()
        if wait.is_response or wait.seconds > rubric.latency.dead_air_s
    }
    placed: list[tuple[int, TurnEntry | ToolEntry]] = [
        (number, _turn_entry(number, turn, shown.get(number), rubric, number in turns))
        for number, turn in call.numbered_turns()
    ]
    uses = tool_uses(call, rubric)
    for number, tool_call in call.numbered_tool_calls():
        use = uses[number]
        entry = ToolEntry(
            number=number,
            tool_call=tool_call,
            state=use.state,
            is_write=use.meaning == "write",
            is_retry=use.retry_of is not None,
            wait=seconds(tool_call.latency_ms),
            gist=gist(tool_call.arguments, rubric) if use.meaning in ("write", "transfer") else [],
            listed=_listed(tool_call.result, rubric) if use.meaning != "write" else [],
            is_cited=number in tool_calls,
        )
        placed.append((tool_call.after_turn, entry))
    # The sort is stable, so a turn stays ahead of the tool calls that follow it.
    return [entry for _, entry in sorted(placed, key=lambda item: item[0])]


def gist(value: Any, rubric: Rubric) -> Gist:
    """An object's plain values, times first and ids last, as a caller would say them."""
    value = decoded(value)
    if not isinstance(value, dict):
        return []
    fields = rubric.fields
    leading = (*fields.start, *fields.end, *fields.service, *fields.record)
    names = sorted(
        (name for name, item in value.items() if not isinstance(item, dict | list | None)),
        key=lambda name: (leading.index(name) if name in leading else len(leading), "id" in name),
    )
    return [(name.replace("_", " "), _spoken(value[name], rubric)) for name in names[:GIST_FIELDS]]


def _listed(result: Any, rubric: Rubric) -> list[Gist]:
    """The appointments or slots that a read returned, against which a write is judged."""
    result = decoded(result)
    lists = result.values() if isinstance(result, dict) else [result]
    items = (item for found in lists if isinstance(found, list) for item in found)
    timed = (item for item in items if isinstance(item, dict) and item.keys() & rubric.fields.start)
    return [gist(item, rubric)[:LISTED_FIELDS] for item in timed]


def seconds(milliseconds: int | None) -> str:
    return "" if milliseconds is None else f"{milliseconds / 1000:.1f} s"


def _turn_entry(
    number: int, turn: Turn, wait: Wait | None, rubric: Rubric, is_cited: bool
) -> TurnEntry:
    words, tone = "", ""
    if wait:
        words = f"after {'at least ' * wait.is_lower_bound}{wait.seconds:.1f} s"
        if wait.seconds > rubric.latency.dead_air_s:
            words, tone = f"Dead air, {words}", "bad"
        elif wait.seconds > rubric.latency.slow_turn_s:
            words, tone = f"Slow, {words}", "warn"
    return TurnEntry(number, turn, turn.speaker.title(), clock(turn.start_s), words, tone, is_cited)


def _spoken(value: Any, rubric: Rubric) -> str:
    if isinstance(value, str) and value[10:11] == "T":
        try:
            moment = datetime.fromisoformat(value)
            local = rubric.facts.local(moment) if moment.tzinfo else moment
            return format_date(local, "D j M, g:i a")
        except (ValueError, OverflowError):
            pass
    return Truncator(str(value)).chars(GIST_VALUE_LENGTH)
