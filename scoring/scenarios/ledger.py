"""The write ledger: what an agent wrote or tried to write, whatever it said."""

import json
from typing import Any, Literal

from scoring.frozen import Frozen

WriteState = Literal["written", "failed", "unknown"]


class LedgerEntry(Frozen):
    """Only a recorded call has `unknown` entries: a world always knows what landed."""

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
