"""Keeping each distinct set of instructions, and each list of tools, once.

No two agents share a text, so the agent's lock covers storing and deleting one.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import Exists, OuterRef
from pydantic import TypeAdapter

from qa.calls.bulk import execute_bound
from qa.calls.models import Call, SharedText
from scoring import call as plain
from scoring.fingerprint import fingerprint

FIELDS = ("instructions", "tools")
COLUMNS = ("instructions_id", "tools_id")
_TOOLS = TypeAdapter(tuple[plain.ToolSpec, ...])


def store_texts(agent_id: int, calls: Iterable[plain.Call]) -> list[dict[str, str | None]]:
    """Store the texts that are new, and return the columns by which each call points at its own."""
    pairs = [_texts_of(call) for call in calls]
    keys = {text: fingerprint(agent_id, text) for text in set().union(*pairs) if text}
    if keys:
        execute_bound(
            "INSERT INTO calls_sharedtext (fingerprint, text)"
            " SELECT * FROM unnest(%b::text[], %b::text[]) ON CONFLICT DO NOTHING",
            [list(keys.values()), list(keys)],
        )
    return [dict(zip(COLUMNS, map(keys.get, pair), strict=True)) for pair in pairs]


def load_texts(calls: Sequence[Call]) -> list[dict[str, Any]]:
    """Each call's `instructions` and `tools`, in one query, or in none if no call has any."""
    keys = {key for call in calls for key in (call.instructions_id, call.tools_id) if key}
    stored = SharedText.objects.filter(pk__in=keys).values_list() if keys else ()
    texts: dict[str | None, str] = dict(stored)
    lists = {call.tools_id for call in calls}
    tools = {key: _TOOLS.validate_json(texts.get(key, "[]")) for key in lists}
    return [
        {"instructions": texts.get(call.instructions_id), "tools": tools[call.tools_id]}
        for call in calls
    ]


def fuller_texts(one: plain.Call, other: plain.Call) -> dict[str, Any]:
    """Of two copies of a call. Content alone decides, so their order of arrival cannot matter."""
    ranks = ([(len(text), text) for text in _texts_of(call)] for call in (one, other))
    return {
        name: getattr(one if first >= second else other, name)
        for name, first, second in zip(FIELDS, *ranks, strict=True)
    }


def texts_used_by(pks: Collection[int]) -> set[str]:
    pairs = Call.objects.filter(pk__in=pks).values_list(*COLUMNS).distinct()
    return {key for pair in pairs for key in pair if key}


def delete_unused(keys: Collection[str | None]) -> None:
    """A prompt can hold a caller's details, so it goes with the last call that had it."""
    unused = SharedText.objects.filter(pk__in=[key for key in keys if key])
    for name in FIELDS:
        unused = unused.exclude(Exists(Call.objects.filter(**{name: OuterRef("pk")})))
    unused.delete()


def _texts_of(call: plain.Call) -> tuple[str, str]:
    tools = _TOOLS.dump_json(call.tools, exclude_defaults=True).decode() if call.tools else ""
    return call.instructions or "", tools
