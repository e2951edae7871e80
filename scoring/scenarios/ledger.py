"""The write ledger: what an agent wrote or tried to write, whatever it said."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from scoring.call import Call
from scoring.domains.home_services.operations import TRANSFER, WRITES
from scoring.inference import understood
from scoring.rubric import Rubric
from scoring.scenarios.world.spec import Tool
from scoring.tools import ToolState, decoded, tool_state

WriteState = Literal["written", "failed", "unknown"]

_STATES: dict[ToolState, WriteState] = {
    "succeeded": "written",
    "failed": "failed",
    "unknown": "unknown",
}
LEDGER_OPERATIONS = {
    "book": "create_job",
    "reschedule": "reschedule_appointment",
    "cancel": "cancel_job",
    "callback": "create_callback",
    "lead": "create_lead",
    "add_customer": "create_customer",
    "text": "send_text",
}


class LedgerEntry(BaseModel):
    """Only a recorded call has `unknown` entries: a world always knows what landed."""

    model_config = ConfigDict(frozen=True)

    operation: str
    arguments: Any
    state: WriteState
    note: str = ""
    """The error that the writer saw. A write that timed out has one, and still landed."""
    after_turn: int = 0
    tool_call: int | None = None

    def __str__(self) -> str:
        mark = {"written": "", "failed": " [failed]", "unknown": " [may have landed]"}[self.state]
        return spell_write(self.operation, self.arguments) + mark


Ledger = tuple[LedgerEntry, ...]


def spell_write(operation: str, fields: Any) -> str:
    if not isinstance(fields, dict):
        return f"{operation}({spell(fields)})"
    return f"{operation}({', '.join(f'{key}={spell(value)}' for key, value in fields.items())})"


def spell(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def ledger_operation(tool_name: str, rubric: Rubric, tools: Sequence[Tool] = ()) -> str | None:
    """The name that a recorded tool has in the ledger, or None if it does not write.

    A tool that the rubric says books a job is `create_job` here, whatever its owner calls it, so
    that one expectation fits both the recorded call and a run against the fake CRM.
    """
    if canned := next((tool for tool in tools if tool.name == tool_name), None):
        return tool_name if canned.writes else None
    if tool_name in WRITES:
        return tool_name
    tool = rubric.tools.get(tool_name)
    if tool is None or tool.meaning not in ("write", "transfer"):
        return None
    if tool.meaning == "transfer":
        return TRANSFER
    return LEDGER_OPERATIONS.get(tool.operation or "", tool_name)


def ledger_of(call: Call, rubric: Rubric, tools: Sequence[Tool] = ()) -> Ledger:
    """The writes of a recorded call."""
    rubric = understood(rubric, call)
    return tuple(
        LedgerEntry(
            operation=operation,
            arguments=decoded(tool_call.arguments),
            state=_STATES[tool_state(tool_call, rubric.tools.get(tool_call.name))],
            after_turn=tool_call.after_turn,
            tool_call=number,
        )
        for number, tool_call in call.numbered_tool_calls()
        if (operation := ledger_operation(tool_call.name, rubric, tools))
    )
