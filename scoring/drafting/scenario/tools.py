"""A call's tools in a scenario: operations of the fake CRM or canned results, and their faults."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import count
from typing import Any

from scoring.checks.records import Records, ToolUse
from scoring.domains.home_services.operations import TRANSFER, WRITES
from scoring.rubric import Rubric
from scoring.scenarios.ledger import ledger_operation, spell
from scoring.scenarios.world.spec import Fault, Tool

Json = dict[str, Any]

LONGEST_DELAY_MS = 120_000
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def uses_fake_crm(rubric: Rubric) -> bool:
    """Whether this trade books visits to an address. Any other is played through canned tools."""
    fields = rubric.fields
    return bool(
        fields.start and fields.service and (fields.location or "job_type" in fields.service)
    )


def crm_operation(name: str, rubric: Rubric) -> str | None:
    """The fake CRM's operation that does what this tool does, if it has one."""
    tool = rubric.tools.get(name)
    if tool is None or not uses_fake_crm(rubric):
        return None
    if tool.meaning == "availability":
        return "check_availability"
    if tool.meaning == "lookup":
        return {"customer": "lookup_customer", "record": "list_appointments"}.get(tool.finds or "")
    operation = ledger_operation(name, rubric)
    return operation if operation in WRITES else None


def canned_tools(records: Records) -> list[Tool]:
    """Each tool that the fake CRM lacks answers as it did in the call.

    A write also accepts arguments that the call never sent, or the right one could never land.
    """
    rubric = records.rubric
    uses: dict[str, list[ToolUse]] = defaultdict(list)
    for use in records.uses:
        if not crm_operation(use.name, rubric):
            uses[use.name].append(use)
    if not uses_fake_crm(rubric):
        for name in rubric.tools:
            if ledger_operation(name, rubric):
                uses.setdefault(name, [])
    tools = []
    for name, calls in uses.items():
        writes = bool(ledger_operation(name, rubric))
        is_aside = name in rubric.tools and rubric.tools[name].meaning == "other"
        answers = {_key(use): _answer(use) for use in reversed(calls) if not _is_fault(use, calls)}
        # The fullest arguments come first, because a result matches on a part of them.
        results = sorted(answers.values(), key=lambda answer: -len(answer["when"]))
        if is_aside:
            results = [answer for answer in results if answer.get("result") is not None]
        if writes or is_aside or not results:
            results.append({"result": {"status": "ok"}})
        tool = {"name": name, "writes": writes, "parameters": _schema(calls), "results": results}
        tools.append(Tool.model_validate(tool))
    return tools


def _key(use: ToolUse) -> str:
    return json.dumps(use.arguments, sort_keys=True)


def _answer(use: ToolUse) -> Json:
    when = {key: value for key, value in use.arguments.items() if key}
    if use.succeeded:
        return {"when": when, "result": use.result}
    return {"when": when, "error": use.result if isinstance(use.result, str) else spell(use.result)}


def _is_fault(use: ToolUse, calls: list[ToolUse]) -> bool:
    """A system's hiccup, and not its considered refusal."""
    if use.state != "failed":
        return use.state == "unknown"
    return _status(use) >= 500 or any(it.succeeded and _key(it) == _key(use) for it in calls)


def _status(use: ToolUse) -> int:
    found = re.search(r"(?:^|HTTP |status\W+|['\"])([45]\d\d)\b", str(use.result))
    return int(found[1]) if found else 0


def _schema(calls: list[ToolUse]) -> Json:
    properties = {
        key: {"type": _JSON_TYPES.get(type(value), "string")}
        for use in calls
        for key, value in use.arguments.items()
        if key
    }
    return {"type": "object", "properties": properties} if properties else {}


def faults(records: Records) -> list[Fault]:
    by_operation: dict[str, list[ToolUse]] = defaultdict(list)
    for use in records.uses:
        by_operation[crm_operation(use.name, records.rubric) or use.name].append(use)
    found = [fault for name, uses in by_operation.items() for fault in _faults(name, uses, records)]
    if records.carrier_refused_transfer and uses_fake_crm(records.rubric):
        found.append(Fault(operation=TRANSFER, kind="error"))
    return list(dict.fromkeys(found))


def _faults(operation: str, uses: list[ToolUse], records: Records) -> Iterator[Fault]:
    is_canned = not crm_operation(uses[0].name, records.rubric)
    struck = [use for use in uses if (_is_fault(use, uses) if is_canned else not use.succeeded)]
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
