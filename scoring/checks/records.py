"""A call's tool and telephony records, read through the rubric."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any

from scoring.call import Call, EndReason, ToolCall
from scoring.checks.findings import Finding
from scoring.inference import understood
from scoring.instructions import instructions_for
from scoring.rubric import Rubric
from scoring.scorecard import Basis, Gap
from scoring.speech.numbers import spelled_out
from scoring.tools import Meaning, Tool, ToolState, decoded, found_nobody, tool_state
from scoring.transcript import Transcript
from scoring.values import Window, leaves, moment, objects, text_at, window_of

FAILED_TRANSFERS = frozenset({"busy", "no-answer", "failed", "canceled", "not-bridged"})
CONNECTED_TRANSFERS = frozenset({"completed", "answered", "in-progress"})


@dataclass(slots=True, eq=False)
class ToolUse:
    """One tool call, with what the rubric makes of it."""

    number: int
    name: str
    after_turn: int
    attempts: int
    arguments: dict[str, Any]
    result: Any
    tool: Tool | None
    """None when the rubric does not list the tool, and its meaning could not be inferred."""
    basis: Basis
    state: ToolState
    outcome: str | None
    """How a call ends in which this write succeeds, if that decides it."""
    retry_of: int | None = None
    """For a write, the number of the unsuccessful attempt that it repeats."""
    retried: bool = False
    undone_by: int | None = None

    @property
    def meaning(self) -> Meaning | None:
        return self.tool.meaning if self.tool else None

    @property
    def operation(self) -> str | None:
        return self.tool.operation if self.tool else None

    @property
    def finds(self) -> str | None:
        return self.tool.finds if self.tool else None

    @property
    def succeeded(self) -> bool:
        return self.state == "succeeded"

    @property
    def found_something(self) -> bool:
        if not self.succeeded or self.result in ([], {}) or found_nobody(self.result):
            return False
        if not isinstance(self.result, dict):
            return True  # Prose, or a source that keeps no results.
        lists = [value for value in self.result.values() if isinstance(value, list)]
        return bool(self.result.get("found", any(lists) or self._has_more_than_lists()))

    @property
    def may_have_written(self) -> bool:
        """An unknown tool that was given nothing and answered nothing changed no record."""
        return (
            not self.tool
            and self.state != "failed"
            and bool(any(self.arguments.values()) or self.result)
        )

    def finding(
        self, criterion: str, reason: str, turns: tuple[int, ...] = (), basis: Basis | None = None
    ) -> Finding:
        """One that cites this call. By default it rests on what gave the tool its meaning."""
        return Finding(criterion, reason, turns, (self.number,), basis=basis or self.basis)

    def _has_more_than_lists(self) -> bool:
        return any(
            value and key not in ("status", "success", "ok", "message")
            for key, value in self.result.items()
        )


class Records:
    def __init__(self, call: Call, rubric: Rubric) -> None:
        self.call = call
        self.rubric = understood(rubric, call)
        self.facts = rubric.facts.for_call(call)
        self.some_unread = any(item.side in ("tools", "unknown") for item in call.unread)
        self.all_kept = not (call.tool_calls is None or call.tool_calls_partial or self.some_unread)
        uses = (
            _use(number, item, self.rubric, "rubric" if item.name in rubric.tools else "inference")
            for number, item in call.numbered_tool_calls()
        )
        # Evidence that arrived late is appended, so array order is not always time order.
        self.uses = sorted(uses, key=lambda use: use.after_turn)
        self.writes = [use for use in self.uses if use.meaning == "write"]
        self.transfers = [use for use in self.uses if use.meaning == "transfer"]
        self._link_retries()
        self._link_undoing()

    def writes_of(self, operations: Collection[str]) -> list[ToolUse]:
        return [use for use in self.writes if use.operation in operations]

    def before(self, use: ToolUse) -> list[ToolUse]:
        return self.uses[: self.uses.index(use)]

    def window_in(self, item: dict[str, Any]) -> Window | None:
        return window_of(item, self.rubric.fields, self.facts)

    @cached_property
    def unknown_tools(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(use.name for use in self.uses if use.tool is None))

    @cached_property
    def inferred_tools(self) -> tuple[str, ...]:
        inferred = (use.name for use in self.uses if use.tool and use.basis == "inference")
        return tuple(dict.fromkeys(inferred))

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript(self.call)

    @cached_property
    def instructions(self) -> str:
        return instructions_for(self.call, self.facts)

    @cached_property
    def written_offset(self) -> tzinfo | None:
        """An offset from UTC that the tools' own times carry, and so the business's."""
        values = (value for use in self.uses for _, value in leaves([use.arguments, use.result]))
        moments = filter(None, (moment(value, self.facts) for value in values))
        return next((when.tzinfo for when in moments if when.utcoffset()), None)

    @property
    def gap(self) -> Gap:
        """Why the records are not `complete`."""
        if self.all_kept:
            return "unknown_tool"
        return "unread" if self.some_unread else "no_tool_records"

    @cached_property
    def complete(self) -> bool:
        """Whether the absence of a record proves that the thing did not happen."""
        return self.all_kept and not any(use.may_have_written for use in self.uses)

    @cached_property
    def task_writes(self) -> list[ToolUse]:
        """The writes that would give a call its outcome, unlike a text message, say."""
        return [use for use in self.writes if use.outcome]

    @property
    def task_in_doubt(self) -> bool:
        return any(use.state == "unknown" for use in self.task_writes)

    @cached_property
    def achieved(self) -> list[ToolUse]:
        return [use for use in self.task_writes if use.succeeded]

    @cached_property
    def transferred(self) -> bool:
        """The carrier has the last word: a platform reports success once it starts to dial."""
        for event in reversed(self.call.telephony):
            if event.kind == "transfer" and event.status in FAILED_TRANSFERS | CONNECTED_TRANSFERS:
                return event.status in CONNECTED_TRANSFERS
        if self.transfers and self.transfers[-1].state != "unknown":
            return any(use.succeeded for use in self.transfers)
        return self.call.end_reason == EndReason.TRANSFERRED

    @property
    def carrier_refused_transfer(self) -> bool:
        return not self.transferred and any(
            event.kind == "transfer" and event.status in FAILED_TRANSFERS
            for event in self.call.telephony
        )

    @cached_property
    def handed_off(self) -> bool:
        outcomes = {use.outcome for use in self.achieved}
        return self.transferred or bool(outcomes & {"callback", "escalated"})

    @cached_property
    def implied_intents(self) -> list[str]:
        """The intents that the agent acted on, in the order of its writes."""
        intents = self.rubric.intents
        operations = dict.fromkeys(use.operation for use in self.task_writes)
        names = (
            name for done in operations for name in intents if done in intents[name].operations
        )
        return list(dict.fromkeys(names))

    @cached_property
    def first_attempt(self) -> dict[str | None, int]:
        """For each operation, the turn after which it was first tried."""
        return {use.operation: use.after_turn for use in reversed(self.writes)}

    @cached_property
    def first_success(self) -> dict[str | None, int]:
        return {use.operation: use.after_turn for use in reversed(self.writes) if use.succeeded}

    @cached_property
    def unmended_fault(self) -> ToolUse | None:
        """The failure that stood in the way when the call ended."""
        tried = [use for use in self.uses if use.tool and use.meaning != "other"]
        for uses in (tried, self.task_writes, self.transfers):
            if uses and uses[-1].state == "failed":
                return uses[-1]
        return None

    def tried_task(self, *, before: int) -> bool:
        return bool(self.task_writes) and self.task_writes[0].after_turn < before

    @cached_property
    def offers(self) -> list[ToolUse]:
        return [use for use in self.uses if use.meaning == "availability" and use.succeeded]

    @cached_property
    def existing_starts(self) -> set[datetime]:
        """When the appointments that lookups found are due."""
        items = objects([use.result for use in self.uses if use.meaning == "lookup"])
        return {window.start for window in map(self.window_in, items) if window}

    @cached_property
    def first_record_found(self) -> int | None:
        """The turn after which the agent first knew of an existing appointment or the like."""
        finds = (use for use in self.uses if use.meaning == "lookup" and use.found_something)
        records = (use for use in finds if use.finds == "record" or self.record_ids(use.result))
        return next((use.after_turn for use in records), None)

    def was_given(self, identifier: str) -> bool:
        """Whether an id came from the caller, or with the call, and so needed no lookup."""
        return spelled_out(identifier) in self._given

    @cached_property
    def _given(self) -> str:
        spoken = [" ".join(word for said in self.transcript.caller for word in said.figures)]
        attached = (str(value) for _, value in leaves([self.call.metadata, self.call.variables]))
        return " ".join(map(spelled_out, (*spoken, *attached, self.instructions)))

    def _link_retries(self) -> None:
        """A write retries the last one of its kind, on the same record, that did not succeed."""
        unsettled: dict[tuple[str, str | None], ToolUse] = {}
        for use in self.writes:
            key = (use.operation or use.name, text_at(use.arguments, self.rubric.fields.record))
            if earlier := unsettled.pop(key, None):
                earlier.retried, use.retry_of = True, earlier.number
            if not use.succeeded:
                unsettled[key] = use

    def _link_undoing(self) -> None:
        created: dict[tuple[str, str], ToolUse] = {}
        for use in self.writes:
            if not (use.succeeded and use.operation):
                continue
            if created:
                for record_id in self.record_ids(use.arguments):
                    if earlier := created.pop((use.operation, record_id), None):
                        earlier.undone_by = use.number
            if undo := self.rubric.operations[use.operation].undone_by:
                created.update({(undo, each): use for each in self.record_ids(use.result)})

    def record_ids(self, value: Any) -> set[str]:
        keys = self.rubric.fields.record
        return {str(item) for key, item in leaves(value) if key in keys or key == "id"}


_latest = threading.local()


def records_of(call: Call, rubric: Rubric) -> Records:
    """The judge and then the scorer ask about the same call, and share the work of reading it."""
    records: Records | None = getattr(_latest, "records", None)
    if not (records and records.call is call and _latest.rubric is rubric):
        records = Records(call, rubric)
        _latest.records, _latest.rubric = records, rubric
    return records


def tool_uses(call: Call, rubric: Rubric) -> dict[int, ToolUse]:
    """Each tool call by its number: its meaning, its real state and whether it is a retry."""
    return {use.number: use for use in sorted(Records(call, rubric).uses, key=lambda u: u.number)}


def _use(number: int, tool_call: ToolCall, rubric: Rubric, basis: Basis) -> ToolUse:
    tool = rubric.tools.get(tool_call.name)
    operation = rubric.operations.get(tool.operation or "") if tool else None
    arguments = decoded(tool_call.arguments)
    return ToolUse(
        number=number,
        name=tool_call.name,
        after_turn=tool_call.after_turn,
        attempts=tool_call.attempts,
        arguments=arguments if isinstance(arguments, dict) else {"": arguments},
        result=decoded(tool_call.result),
        tool=tool,
        basis=basis,
        state=tool_state(tool_call, tool),
        outcome=operation.outcome if operation else None,
    )
