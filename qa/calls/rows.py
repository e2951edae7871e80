"""How a call in the call format maps to rows, and back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from qa.calls import shared_texts
from qa.calls.bulk import copy_rows, execute_bound, json_text
from qa.calls.fields import fields_of
from qa.calls.models import Call, SearchText, ToolCall, Turn
from qa.calls.search_text import fold
from qa.queries import prepared
from scoring import call as plain
from scoring.evidence import tool_call_keys

SEARCH_CONFIG = "english"
SEARCHED_BYTES = 300_000
"""PostgreSQL refuses a text search vector over 1 MB. This is some five hours of speech."""

TURN_FIELDS = tuple(plain.Turn.model_fields)
TOOL_CALL_FIELDS = ("name", "after_turn", "status", "attempts", "latency_ms", "reported_by")
TOOL_CALL_COLUMNS = (*TOOL_CALL_FIELDS, "external_id", "arguments", "result")
_STORED_ONCE = {"turns", *shared_texts.FIELDS}
_COLUMNS = _STORED_ONCE | {
    "id",
    "tool_calls",
    "started_at",
    "duration_s",
    "agent_version",
    "caller",
}


def call_fields(call: plain.Call) -> dict[str, Any]:
    """The fields of a `Call` row that come from the call itself."""
    return {
        "external_id": call.id,
        "started_at": call.started_at,
        "duration_s": call.duration_s,
        "agent_version": call.agent_version or "",
        "caller": call.caller or "",
        "records_tool_calls": call.tool_calls is not None,
        "transcript_fingerprint": call.transcript_fingerprint(),
        "details": call.model_dump(mode="json", exclude=_COLUMNS, exclude_defaults=True),
    }


def tool_call_fields(tool_call: plain.ToolCall) -> dict[str, Any]:
    return {name: getattr(tool_call, name) for name in TOOL_CALL_FIELDS} | {
        "external_id": tool_call.id or "",
        "arguments": tool_call.arguments,
        "result": tool_call.result,
    }


def transcript_payload(call: plain.Call) -> dict[str, Any]:
    """A transcript event's payload. Turns, instructions and tools are stored once, elsewhere."""
    return call.model_dump(mode="json", exclude=_STORED_ONCE, exclude_defaults=True)


def insert_turns(calls: Mapping[int, plain.Call]) -> None:
    plain_fields = [name for name in TURN_FIELDS if name != "speech"]
    values = attrgetter(*plain_fields)
    copy_rows(
        Turn,
        ("call_id", "number", *plain_fields, "speech"),
        (
            (pk, number, *values(turn), turn.speech and json_text(turn.speech))
            for pk, call in calls.items()
            for number, turn in call.numbered_turns()
        ),
    )


def index_words(calls: Mapping[int, plain.Call]) -> None:
    fields = [fields_of(vars(call)) for call in calls.values()]
    texts = list(map(_searched_text, calls.values(), fields))
    execute_bound(
        "INSERT INTO calls_searchtext (call_id, words, fields)"
        " SELECT id, to_tsvector(%s, text), fields::jsonb"
        " FROM unnest(%b::bigint[], %b::text[], %b::text[]) AS t(id, text, fields)"
        " ON CONFLICT (call_id) DO UPDATE SET words = excluded.words, fields = excluded.fields",
        [SEARCH_CONFIG, list(calls), texts, list(map(json_text, fields))],
    )


def index_changed_fields(pk: int, call: plain.Call) -> None:
    if SearchText.objects.filter(call=pk).exclude(fields=fields_of(vars(call))).exists():
        index_words({pk: call})


def insert_tool_calls(calls: Mapping[int, plain.Call]) -> None:
    values = attrgetter(*TOOL_CALL_FIELDS)
    copy_rows(
        ToolCall,
        ("call_id", "number", "key", *TOOL_CALL_COLUMNS),
        (
            (
                pk,
                number,
                key,
                *values(tool),
                tool.id or "",
                json_text(tool.arguments),
                json_text(tool.result),
            )
            for pk, call in calls.items()
            for (number, tool), key in zip(
                call.numbered_tool_calls(), tool_call_keys(call), strict=True
            )
        ),
    )


def load_call(call: Call) -> plain.Call:
    return load_calls([call])[0]


def load_calls(calls: Sequence[Call]) -> list[plain.Call]:
    """The same calls in the call format, in three queries at most."""
    pks = [call.pk for call in calls]
    turns: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for turn in _rows(Turn, TURN_FIELDS, calls=pks):
        turns[turn["call_id"]].append(turn)
    tool_calls: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for tool in _rows(ToolCall, ("key", *TOOL_CALL_COLUMNS), calls=pks):
        key = tool["key"] if tool["key"].startswith("service:") else None
        tool_calls[tool["call_id"]].append(tool | {"id": tool["external_id"] or None, "key": key})
    return [
        plain.Call(
            id=call.external_id,
            turns=turns[call.pk],
            tool_calls=tool_calls[call.pk] if call.records_tool_calls else None,
            started_at=call.started_at,
            duration_s=call.duration_s,
            agent_version=call.agent_version or None,
            caller=call.caller or None,
            **texts,
            **call.details,
        )
        for call, texts in zip(calls, shared_texts.load_texts(calls), strict=True)
    ]


@prepared
def _rows(
    model: type[Turn | ToolCall], columns: Sequence[str], *, calls: list[int]
) -> QuerySet[Any, dict[str, Any]]:
    rows: QuerySet[Any] = model.objects.filter(call__in=calls)
    return rows.values("call_id", *columns)


def _searched_text(call: plain.Call, fields: Mapping[str, str]) -> str:
    text = "\n".join(map(fold, (*fields.values(), *(turn.text for turn in call.turns))))
    return text.encode()[:SEARCHED_BYTES].decode(errors="ignore")
