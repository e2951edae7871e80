"""Lays a service's records over the platform's, so that each tool call counts once."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from scoring.call import Call, ToolCall
from scoring.evidence.records import Evidence, ServiceRecord
from scoring.fingerprint import fingerprint

NEVER = datetime.min.replace(tzinfo=UTC)


def merge_tool_calls(transcript: Call, evidence: Sequence[Evidence]) -> list[ToolCall]:
    """The platform's tool calls in their places, then those that only the service saw."""
    platform = list(transcript.tool_calls or ())
    records = _distinct_records(evidence)
    places = _pair(platform, records)
    unclaimed = set(range(len(platform))) - set(places.values())
    merged = platform.copy()
    for key, place in sorted(places.items(), key=lambda pair: pair[1]):
        record = records[key]
        retries = _retries_already_shown(platform, place, record, unclaimed)
        unclaimed -= retries
        merged[place] = _outranked(platform[place], record, record.attempts - len(retries))
    return merged + [
        ToolCall(
            **record.model_dump(exclude={"at"}, exclude_none=True),
            after_turn=_turn_before(transcript, record.at),
            reported_by="service",
            key=key,
        )
        for key, record in records.items()
        if key not in places
    ]


def _distinct_records(evidence: Sequence[Evidence]) -> dict[str, ServiceRecord]:
    """Each execution once, under a lasting key, in an order that owes nothing to arrival."""
    versions: dict[str, list[ServiceRecord]] = {}
    listed: dict[str, int] = {}
    for post in evidence:
        alike: Counter[str] = Counter()
        for position, record in enumerate(post.tool_calls):
            # With no id, a repost is told by its content. Twins within one post are two calls.
            content = fingerprint(record.name, record.arguments, record.result, record.status)
            alike[content] += 1
            identity = [record.name, record.id] if record.id else [content, alike[content]]
            key = f"service:{fingerprint(identity)}"
            versions.setdefault(key, []).append(record)
            listed[key] = max(listed.get(key, 0), position)
    latest = {key: max(records, key=_finality) for key, records in versions.items()}
    order = sorted(latest, key=lambda key: (latest[key].at or NEVER, listed[key], key))
    return {key: latest[key] for key in order}


def _finality(record: ServiceRecord) -> tuple[object, ...]:
    settled, worked = record.status != "unknown", record.status == "ok"
    return settled, record.at or NEVER, record.attempts, worked, fingerprint(record)


def _pair(platform: list[ToolCall], records: dict[str, ServiceRecord]) -> dict[str, int]:
    """The place of the platform's copy of each record. The likest pairs are made first."""
    candidates = [
        (likeness, -order, -place, key)
        for order, (key, record) in enumerate(records.items())
        for place, copy in enumerate(platform)
        if copy.name == record.name and (likeness := _likeness(copy, record))
    ]
    owners: dict[int, str] = {}
    places: dict[str, int] = {}
    for _, _, negated, key in sorted(candidates, reverse=True):
        if key not in places and -negated not in owners:
            places[key], owners[-negated] = -negated, key
    return places


def _likeness(copy: ToolCall, record: ServiceRecord) -> tuple[bool, ...] | None:
    same_id = record.id is not None and record.id == copy.id
    arguments_agree = not _conflict(copy.arguments, record.arguments)
    results_agree = not _conflict(copy.result, record.result)
    if not (same_id or arguments_agree or results_agree):
        return None
    return (
        same_id,
        arguments_agree,
        copy.status == record.status and results_agree,
        copy.status == "unknown",
        copy.status == record.status,
        copy.arguments == record.arguments,
    )


def _conflict(one: Any, other: Any) -> bool:
    """Whether two objects disagree on a key that both have. A service may log more, or less."""
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return False
    shared = one.keys() & other.keys()
    return any(one[key] != other[key] and str(one[key]) != str(other[key]) for key in shared)


def _retries_already_shown(
    platform: list[ToolCall], place: int, record: ServiceRecord, unclaimed: set[int]
) -> set[int]:
    """Earlier failures in the platform's log that the record also counts among its attempts."""
    failures = [
        earlier
        for earlier in sorted(unclaimed, reverse=True)
        if earlier < place
        and platform[earlier].name == record.name
        and platform[earlier].status != "ok"
        and not _conflict(platform[earlier].arguments, record.arguments)
    ]
    return set(failures[: record.attempts - 1])


def _outranked(copy: ToolCall, record: ServiceRecord, attempts: int) -> ToolCall:
    arguments = copy.arguments if record.arguments is None else record.arguments
    if isinstance(copy.arguments, dict) and isinstance(arguments, dict):
        arguments = copy.arguments | arguments
    keeps_result = record.result is None and record.status == copy.status
    return copy.model_copy(
        update={
            "arguments": arguments,
            "result": copy.result if keeps_result else record.result,
            "status": record.status,
            "attempts": max(attempts, copy.attempts),
            "latency_ms": copy.latency_ms if record.latency_ms is None else record.latency_ms,
            "reported_by": "service",
        }
    )


def _turn_before(call: Call, moment: datetime | None) -> int:
    """Where the clocks allow, the last turn begun by that moment; otherwise the call's last."""
    timed = [(number, turn.at_s) for number, turn in call.numbered_turns() if turn.at_s is not None]
    if moment is None or call.started_at is None or not timed:
        return len(call.turns)
    elapsed = (moment - call.started_at).total_seconds()
    return max((number for number, at_s in timed if at_s <= elapsed), default=0)
