"""CSV and Excel exports with one row a call, and its whole transcript in one cell.

`transcript` holds text or JSON, and a blank one is withheld. `call_id`, `started_at`, `ended_at`,
`duration_s`, `end_reason`, `caller`, `agent_version` and `direction` are read too, also under the
headings of Vapi's dashboard export.
"""

import re
from datetime import datetime
from itertools import chain
from typing import Any

from scoring.errors import InputError
from scoring.formats import cells
from scoring.formats.payload import present
from scoring.formats.rows import seconds_in
from scoring.formats.tables import Row, Source, Table, read_table

_NAMES = {
    "transcript": (
        *("call_transcript", "full_transcript", "transcription", "transcript_text"),
        *("concatenated_transcript", "transcript_with_tool_calls", "conversation", "messages"),
        *("dialogue", "input", "text"),
    ),
    "call_id": ("conversation_id", "session_id", "vapi_call_id", "contact_id", "id"),
    "started_at": ("start_time", "start_timestamp", "call_time", "date", "time", "created_at"),
    "duration_s": ("duration", "duration_seconds", "call_duration", "call_duration_secs"),
    "end_reason": ("ended_reason", "disconnection_reason", "termination_reason"),
    "caller": ("customer_number", "caller_number", "phone", "phone_number"),
    "agent_version": ("version", "assistant_version"),
    "direction": ("type", "call_type"),
    "call_sid": ("phone_call_provider_id", "twilio_call_sid"),
    "instructions": ("system_prompt",),
}
"""Where a file has several of a column's names, the first of them here is the one."""
KNOWN = frozenset(
    (
        *chain(_NAMES, *_NAMES.values()),
        *("ended_at", "duration_ms", "call_length", "to", "from", "output", "summary"),
        "assistant_id",
    )
)
_TOTALS = ("total", "totals", "sum", "grand_total")


def read_rows(source: Source, name: str) -> Table:
    return read_table(
        source,
        required=("transcript",),
        may_be_blank=("transcript",),
        aliases=dict.fromkeys(_NAMES["transcript"], "transcript"),
        name=name,
        keep_faulty=True,
    )


def holds_calls(table: Table) -> bool:
    """Whether the cells are whole conversations. In a text, each line would be a row."""
    texts = (row.text("transcript") for row in table.rows[:200])
    if len(table.columns) > 1:
        return any(":" in text for text in texts) or not table.has("role")
    return any("\n" in text for text in texts)


def is_total(row: Row) -> bool:
    """The row of sums that someone put under the calls."""
    return (
        not row.text("transcript") and cells.snake(next(iter(row.values.values()), "")) in _TOTALS
    )


def record_of(row: Row) -> dict[str, Any]:
    """The row as a JSON record would have it."""
    if row.fault:
        raise row.fault
    columns = {
        ours: next((name for name in (ours, *others) if row.text(name)), ours)
        for ours, others in _NAMES.items()
    }
    texts = {ours: row.text(name) for ours, name in columns.items()}
    if cells.is_rounded(texts["call_id"]):
        raise row.error(columns["call_id"], cells.ROUNDED)
    for key in ("call_id", "caller"):  # A data frame writes whole numbers so.
        texts[key] = re.sub(r"^(\d+)\.0$", r"\1", texts[key])
    if row.text("trace_id") and row.text("type"):  # One of Langfuse's observations.
        return {name: row.text(name) for name in row.table.columns} | {"input": texts["transcript"]}
    if not (texts["transcript"] or texts["call_id"]):
        raise InputError(f"{row.place}: the row has neither a transcript nor an id.")
    started_at = row.moment(columns["started_at"])
    outbound = "outbound" in texts["direction"].lower()
    return {"transcript": texts["transcript"]} | present(
        id=texts["call_id"],
        started_at=started_at,
        duration_s=_duration(row, columns["duration_s"], started_at),
        caller=texts["caller"] or row.text("to" if outbound else "from"),
        aliases=[texts["call_sid"]] if texts["call_sid"] else [],
        output=row.text("output"),
        **{key: texts[key] for key in ("end_reason", "agent_version", "direction", "instructions")},
        metadata=present(summary=row.text("summary"), agent_id=row.text("assistant_id")),
    )


def _duration(row: Row, column: str, started_at: datetime | None) -> float | None:
    if (seconds := seconds_in(row, column)) is not None:
        return seconds
    for other, unit in (("duration_ms", 0.001), ("call_length", 60)):
        if (amount := row.number(other, low=0)) is not None:
            return round(amount * unit, 3)
    ended_at = row.moment("ended_at")
    return max((ended_at - started_at).total_seconds(), 0) if started_at and ended_at else None
