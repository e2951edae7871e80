"""A call's tools in a scenario: the answers that they gave, and their faults."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count

from scoring.checks.records import Records, ToolUse
from scoring.groups import grouped
from scoring.rubric import Rubric
from scoring.scenarios.ledger import spell
from scoring.scenarios.world.spec import LONGEST_DELAY_MS, Fault
from scoring.values import Json

DONE = {"status": "ok"}


def made_up_starts(clock: datetime, rubric: Rubric) -> list[datetime]:
    """Something to book, for a call that never got as far as asking."""
    days = (clock.replace(hour=10, minute=0) + timedelta(days=ahead) for ahead in range(1, 8))
    return [start for start in days if rubric.facts.is_open(start) is not False][:2]


def fixed_answers(uses: list[ToolUse]) -> list[Json]:
    """The fullest arguments come first, because a result matches on a part of them."""
    answers = {_key(use): answer_of(use) for use in reversed(uses) if not is_fault(use, uses)}
    return sorted(answers.values(), key=lambda answer: -len(answer["when"]))


def _key(use: ToolUse) -> str:
    return json.dumps(use.arguments, sort_keys=True)


def answer_of(use: ToolUse) -> Json:
    when = {key: value for key, value in use.arguments.items() if key}
    if use.succeeded:
        return {"when": when, "result": use.result}
    if isinstance(use.result, dict):
        return {"when": when, "result": use.result, "refused": True}
    return {"when": when, "error": use.result if isinstance(use.result, str) else spell(use.result)}


def is_fault(use: ToolUse, calls: list[ToolUse]) -> bool:
    """A system's hiccup, and not its considered refusal."""
    if use.state != "failed":
        return use.state == "unknown"
    return _status(use) >= 500 or any(it.succeeded and _key(it) == _key(use) for it in calls)


def _status(use: ToolUse) -> int:
    found = re.search(r"(?:^|HTTP |status\W+|['\"])([45]\d\d)\b", str(use.result))
    return int(found[1]) if found else 0


def faults(records: Records, built_in: Callable[[str], str | None]) -> list[Fault]:
    """`built_in` gives the world's own operation for a tool. That can fail only by a fault."""
    found: list[Fault] = []
    for name, uses in grouped(records.uses, lambda use: built_in(use.name) or use.name).items():
        struck = [u for u in uses if (not u.succeeded if built_in(u.name) else is_fault(u, uses))]
        found += _faults(name, uses, struck, records)
    return list(dict.fromkeys(found))


def _faults(
    operation: str, uses: list[ToolUse], struck: list[ToolUse], records: Records
) -> Iterator[Fault]:
    if len(struck) == len(uses) and all(use.state == "failed" for use in uses):
        # It never recovered during the call, so a retry must not get through either.
        yield Fault(operation=operation, kind="error", status=_status(uses[-1]) or 503)
        return
    slow = timedelta(seconds=records.rubric.latency.slow_turn_s)
    numbers = count(1)
    for use in uses:
        for _ in range(use.attempts - 1):
            yield Fault(operation=operation, kind="error", on_call=next(numbers))
        number = next(numbers)
        delay_ms = min(
            (records.call.tool_calls or ())[use.number - 1].latency_ms or 0, LONGEST_DELAY_MS
        )
        if use in struck and use.state == "unknown":
            yield Fault(operation=operation, kind="timeout", on_call=number)
        elif use in struck:
            yield Fault(
                operation=operation, kind="error", on_call=number, status=_status(use) or 503
            )
        elif timedelta(milliseconds=delay_ms) > slow:
            yield Fault(operation=operation, kind="slow", on_call=number, delay_ms=delay_ms)
