"""Fields that a scenario expects of a write, and that the write does not have."""

from collections.abc import Iterable
from difflib import get_close_matches

from scoring.scenarios.ledger import LedgerEntry
from scoring.scenarios.scenario import Scenario


def missing_fields(scenario: Scenario, ledger: Iterable[LedgerEntry] = ()) -> list[str]:
    """A sentence for each. A requirement of one never holds, and a prohibition always does.

    An agent may send more arguments than a write needs, so those seen in `ledger` exist too.
    """
    known = {name: list(tool.arguments) for name, tool in scenario.signatures.items()}
    for entry in ledger:
        if isinstance(entry.arguments, dict):
            known.setdefault(entry.operation, []).extend(entry.arguments)
    return list(
        dict.fromkeys(
            _advice(write.operation, field, fields)
            for write in scenario.expect.writes.patterns
            for field in write.fields
            if (fields := known[write.operation]) and field not in fields and field[:1] != "$"
        )
    )


def _advice(operation: str, field: str, fields: list[str]) -> str:
    advice = f"Its fields are {', '.join(dict.fromkeys(fields))}."
    if close := get_close_matches(field, fields, n=1):
        advice = f"Did you mean {close[0]}?"
    return f"{operation} has no field {field}, so no write can match it. {advice}"
