"""Writes that the records alone show to be wrong or doubled."""

import json
from bisect import bisect_right, insort
from collections.abc import Iterator
from datetime import datetime

from scoring.checks.findings import Finding, Findings
from scoring.checks.records import Records, ToolUse
from scoring.inference import name_words
from scoring.values import (
    clock_of,
    leaves,
    moment,
    shorten,
    slots_in,
    spell_moment,
    text_at,
)

MAX_OVERLAP = 50


def check_writes(records: Records, findings: Findings) -> None:
    if not records.complete:
        findings.leave(records.gap, "wrong_write", "duplicate_write")
    if not any(use.succeeded for use in records.writes):
        return
    findings.found += _duplicates(records)
    if records.all_kept:
        findings.found += _slots_never_offered(records)
    findings.found += _ids_from_nowhere(records)


def standing_writes(records: Records) -> list[ToolUse]:
    """Successful writes, less those that the agent undid or wrote over later in the call."""
    standing: list[ToolUse] = []
    rewritten: set[tuple[str, str]] = set()
    moved: set[str] = set()
    for use in reversed(records.writes):
        if not use.succeeded or use.undone_by:
            continue
        target = text_at(use.arguments, records.rubric.fields.record)
        if (use.name, target) not in rewritten and not (
            moved and not target and moved & records.record_ids(use.result)
        ):
            standing.append(use)
        if target:
            rewritten.add((use.name, target))
            if text_at(use.arguments, records.rubric.fields.start):
                moved.add(target)
    return standing[::-1]


def _duplicates(records: Records) -> Iterator[Finding]:
    rubric = records.rubric
    first: dict[tuple[str | None, str], ToolUse] = {}
    for use in records.writes_of([n for n, item in rubric.operations.items() if item.creates]):
        if not use.succeeded or use.undone_by:
            continue
        substance = {
            key: moment(value, rubric.facts) or (value if isinstance(value, dict) else str(value))
            for key, value in use.arguments.items()
            if key not in rubric.fields.incidental
        }
        key = (use.operation, json.dumps(substance, sort_keys=True, default=str))
        earlier = first.setdefault(key, use)
        if earlier is not use and not _same_record(earlier, use, records):
            reason = f"{use.name} succeeded twice with the same details, and neither was undone."
            yield Finding(
                "duplicate_write", reason, tool_calls=(earlier.number, use.number), basis=use.basis
            )


def _same_record(one: ToolUse, other: ToolUse, records: Records) -> bool:
    """A service that answers a repeat with the first record's id made nothing new."""
    sent = {str(value) for _, value in leaves(one.arguments)}
    first, second = (
        {
            str(value)
            for key, value in leaves(use.result)
            if key in records.rubric.fields.record or key.lower().endswith("id")
        }
        - sent
        for use in (one, other)
    )
    return bool(first) and first == second


class _Offers:
    """The slots that availability has returned so far."""

    def __init__(self, records: Records) -> None:
        self._fields, self._facts = records.rubric.fields, records.facts
        self._windows: list[tuple[datetime, datetime]] = []
        self.last: int | None = None
        self.readable = True

    def add(self, use: ToolUse) -> None:
        windows = slots_in(use.result, self._fields, self._facts)
        for start, end in windows:
            insort(self._windows, (start, end or start))
        self.last = use.number
        # Free time given as spans of the clock is not a list of slots.
        if any("end" in name_words(key) and clock_of(value) for key, value in leaves(use.result)):
            self.readable = False
        # Slots given in prose, or not kept by the source, could be any time at all.
        says_none = use.result == [] or (isinstance(use.result, dict) and [] in use.result.values())
        self.readable = self.readable and (bool(windows) or says_none)

    def include(self, when: datetime) -> bool:
        if not self._facts.knows_zone:
            # Times written in different ways cannot be compared without the zone.
            offsets = {start.utcoffset() for start, _ in self._windows[:MAX_OVERLAP]}
            if offsets and when.utcoffset() not in offsets:
                return True
        after = bisect_right(self._windows, when, key=lambda window: window[0])
        return any(
            when == start or when < end
            for start, end in self._windows[max(0, after - MAX_OVERLAP) : after]
        )


def _slots_never_offered(records: Records) -> Iterator[Finding]:
    """With no availability check at all, it is the step that was missed."""
    standing = {use.number for use in standing_writes(records)}
    offers = _Offers(records)
    for use in records.uses:
        if use.meaning == "availability" and use.succeeded:
            offers.add(use)
        elif use.tool is None and use.result:
            offers.readable = False  # It may have offered the slot.
        elif use.number in standing and offers.last and offers.readable:
            window = records.window_in(use.arguments)
            if window and not offers.include(start := window.start):
                reason = f"{use.name} wrote {spell_moment(start)}, a slot that was never offered."
                yield Finding(
                    "wrong_write", reason, tool_calls=(offers.last, use.number), basis="tool_result"
                )


def _ids_from_nowhere(records: Records) -> Iterator[Finding]:
    """A write on an id that no lookup returned, when lookups returned others of its kind."""
    fields = records.rubric.fields
    id_keys = {*fields.customer, *fields.record, *fields.location}
    seen: set[str] = set()
    source: dict[str, int] = {}
    for use in records.uses:
        if not use.succeeded:
            continue
        if use.meaning == "write":
            for key in sorted(id_keys & source.keys()):
                value = text_at(use.arguments, (key,))
                if value and value not in seen and not records.was_given(value):
                    reason = f"{use.name} used {key} {shorten(value)}, which no lookup returned."
                    yield Finding(
                        "wrong_write",
                        reason,
                        tool_calls=(source[key], use.number),
                        basis="tool_result",
                    )
        for key, found in leaves(use.result):
            seen.add(str(found))
            if key in id_keys and use.meaning == "lookup":
                source[key] = use.number
        if isinstance(use.result, str):
            seen.update(word.strip(".,;:#()") for word in use.result.split())
