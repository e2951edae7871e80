"""CSV and Excel transcripts, with one row a turn and the call's id on each row.

`call_id`, `speaker` and `text` are required, though the id may be on a call's first row only.
`turn` orders the rows. `at_s` (also `time` or `timestamp`) takes seconds, `1:05` or a date. A turn
may have `latency_ms` and `interrupted`, and any row the call's own keys. A tool call has
`tool_name`, `arguments`, `result`, `status` and `attempts`. With no `tool_name` column, the source
does not record tools.
"""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime
from typing import Any

from scoring.call import MAX_SECONDS, Call
from scoring.errors import InputError
from scoring.formats import cells, native
from scoring.formats.own_columns import with_own_columns
from scoring.formats.payload import present
from scoring.formats.records import read_call
from scoring.formats.results import status_of
from scoring.formats.tables import Row, Source, read_table
from scoring.formats.words import ROLES, TOOL_STATUSES
from scoring.tools import decoded

REQUIRED = ("call_id", "speaker", "text")
ALIASES = {
    **native.TURN_ALIASES,
    **dict.fromkeys(("id", "call", "conversation", "conversation_id", "session_id"), "call_id"),
    **dict.fromkeys(("turn_number", "turn_no", "turn_index", "sequence"), "turn"),
    **dict.fromkeys(("time", "timestamp", "offset", "seconds", "time_in_call_secs"), "at_s"),
    **dict.fromkeys(("date", "start_time", "call_date", "started"), "started_at"),
    "transcript": "text",
    "duration": "duration_s",
    "duration_seconds": "duration_s",
    "version": "agent_version",
    "phone": "caller",
    "tool": "tool_name",
}
CALL_TEXTS = ("agent_version", "caller", "intent", "outcome", "end_reason")
_KNOWN = frozenset(
    (
        *(*REQUIRED, *ALIASES, *ALIASES.values(), *CALL_TEXTS),
        *("latency_ms", "interrupted", "arguments", "result", "status", "attempts"),
    )
)
_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)")


def read_rows(source: Source, name: str) -> list[list[Row]]:
    """The rows of each call. They need not be next to one another."""
    table = read_table(
        source,
        required=REQUIRED,
        may_be_blank=REQUIRED,
        aliases=ALIASES,
        name=name,
        keep_faulty=True,
    )
    calls: dict[str, list[Row]] = {}
    call_id = ""
    for row in table:
        if any(map(row.text, ("speaker", "text", "tool_name"))):
            call_id = row.text("call_id") or call_id
            calls.setdefault(call_id, []).append(row)
    return list(calls.values())


def read(rows: list[Row]) -> Call:
    if faults := [row.fault for row in rows if row.fault]:
        raise faults[0]
    if not any(row.text("text") for row in rows):
        raise rows[0].error("text", "is blank on every row of this call. Fill in what was said")
    call_id = _call_id(rows)
    rows = _in_order(rows)
    started_at = _shared(rows, "started_at", [row.moment("started_at") for row in rows])
    offsets, first_moment = _offsets(rows, started_at)
    turns: list[dict[str, Any]] = []
    tool_calls: list[dict[str, Any]] = []
    for row, at_s in zip(rows, offsets, strict=True):
        is_tool = row.name("speaker") in ("tool", "function", "tool_call")
        if row.text("text") and not is_tool:
            turns.append(_turn(row, at_s))
        if is_tool or row.text("tool_name"):
            tool_calls.append(_tool_call(row, len(turns), is_tool=is_tool))
    call = read_call(
        {
            **{key: _shared(rows, key, [row.text(key) for row in rows]) for key in CALL_TEXTS},
            "id": call_id,
            "turns": turns,
            "tool_calls": tool_calls if rows[0].table.has("tool_name") else None,
            "started_at": started_at or first_moment,
            "duration_s": _shared(rows, "duration_s", [seconds_in(r, "duration_s") for r in rows]),
        }
    )
    return with_own_columns(call, rows, _KNOWN)


def _call_id(rows: list[Row]) -> str:
    """An id may stand on a call's first row alone, as it does in merged cells."""
    blank = [row for row in rows if not row.text("call_id")]
    if blank and (blank[0] is rows[0] or len(blank) < len(rows) - 1):
        raise blank[0].error("call_id", "is blank. Fill in the id of its call")
    if cells.is_rounded(rows[0].text("call_id")):
        raise rows[0].error("call_id", cells.ROUNDED)
    return rows[0].text("call_id")


def _in_order(rows: list[Row]) -> list[Row]:
    """By the `turn` column, since a sheet may have been sorted by anything."""
    numbers = [row.integer("turn") for row in rows]
    spoken = [(row, n) for row, n in zip(rows, numbers, strict=True) if row.text("text")]
    seen = Counter((number, row.name("speaker")) for row, number in spoken)
    for row, number in reversed(spoken):
        if number is not None and seen[number, row.name("speaker")] > 1:
            raise row.error("turn", "comes twice in one call. Give each call an id of its own")
    places, last = [], 0
    for number in numbers:
        last = last if number is None else number
        places.append(last)
    return [rows[index] for index in sorted(range(len(rows)), key=places.__getitem__)]


def _shared(rows: list[Row], column: str, values: list[Any]) -> Any:
    """What a column says about the whole call, on however many of its rows."""
    given = [
        (row, value) for row, value in zip(rows, values, strict=True) if value not in ("", None)
    ]
    # A time that moves on with each row is still the call's start on the first of them.
    if column != "started_at":
        for row, value in given:
            if cells.squeeze(str(value)) != cells.squeeze(str(given[0][1])):
                raise row.error(column, "differs from an earlier row of the same call")
    return given[0][1] if given else None


def seconds_in(row: Row, column: str) -> float | None:
    if clock := _CLOCK.fullmatch(row.text(column)):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    return _amount(row, column, "s|sec|secs|seconds", MAX_SECONDS)


def _milliseconds(row: Row) -> float | None:
    # Where commas part the cells they do not mark decimals, so "2,820" is not under 3 ms.
    text = row.text("latency_ms")
    if row.table.delimiter == "," and re.fullmatch(r"\d{1,3},\d{3}", text):
        return row.integer("latency_ms")
    # Elsewhere 1.820 is taken for a decimal. Here that would hide a slow turn.
    if re.fullmatch(r"[1-9]\d?\.\d{3}", text) and not row.table.decimal_mark("latency_ms"):
        small, large = f"{float(text):.4f}", text.replace(".", "")
        raise row.error("latency_ms", f"could be {small} or {large} ms. Write one of those")
    return _amount(row, "latency_ms", "ms", MAX_SECONDS * 1000)


def _amount(row: Row, column: str, units: str, most: int) -> float | None:
    """A number that may be written with its unit, as `820 ms` is."""
    if found := re.fullmatch(rf"(.*\d) ?(?:{units})", row.text(column), re.IGNORECASE):
        row = replace(row, values={cells.squeeze(column): found[1]})
    return row.number(column, low=0, high=most)


def _offsets(rows: list[Row], start: datetime | None) -> tuple[list[float | None], datetime | None]:
    """Seconds into the call, from a column of seconds, of `1:05`, or of dates and times."""
    try:
        return [seconds_in(row, "at_s") for row in rows], None
    except InputError as not_seconds:
        if not any(re.search(r"\d[-/.:]\d+[-/.:]|\d{9}|\d{4},? \d", r.text("at_s")) for r in rows):
            raise not_seconds from None
    moments = [row.moment("at_s") for row in rows]
    first = min(moment for moment in moments if moment)
    origin = start if start and 0 <= (first - start).total_seconds() < 600 else first
    return [(moment - origin).total_seconds() if moment else None for moment in moments], first


def _turn(row: Row, at_s: float | None) -> dict[str, Any]:
    return present(
        speaker=row.choice("speaker", ROLES),
        text=row.text("text"),
        at_s=at_s,
        latency_ms=_milliseconds(row),
        interrupted=row.boolean("interrupted"),
    )


def _tool_call(row: Row, after_turn: int, *, is_tool: bool) -> dict[str, Any]:
    if not row.text("tool_name"):
        raise row.error("tool_name", "is blank. A tool's row needs the name of the tool")
    result = decoded(row.text("result") or (row.text("text") if is_tool else ""))
    status = status_of(result, row.text("tool_name"))
    return present(
        name=row.text("tool_name"),
        after_turn=after_turn,
        arguments=row.text("arguments"),
        result=result,
        status=row.choice("status", TOOL_STATUSES) if row.text("status") else status,
        attempts=row.integer("attempts"),
        latency_ms=_milliseconds(row) if is_tool else None,
    )
