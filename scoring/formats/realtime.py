"""A log of OpenAI Realtime's events, folded into the items of its conversation.

Audio with no transcript is unread. Tools are always recorded.
"""

from collections.abc import Sequence
from typing import Any

from scoring.formats import chat
from scoring.formats.builder import CallBuilder
from scoring.values import as_object, listed_objects

_FAMILIES = (
    *("session.", "conversation.", "response.", "rate_limits.", "mcp_list_tools."),
    *("input_audio_buffer.", "output_audio_buffer.", "transcription_session."),
)
_WORDS = {
    "conversation.item.input_audio_transcription.completed": ("user", "input_audio"),
    "response.audio_transcript.done": ("assistant", "output_audio"),
    "response.output_audio_transcript.done": ("assistant", "output_audio"),
    "response.text.done": ("assistant", "output_text"),
    "response.output_text.done": ("assistant", "output_text"),
}


def is_event(entry: object) -> bool:
    return isinstance(entry, dict) and str(entry.get("type")).startswith(_FAMILIES)


def transcribe(events: Sequence[Any]) -> CallBuilder:
    """An item keeps the place of its first event, since a caller's words come late."""
    items: dict[object, Any] = {}
    for number, event in enumerate(events):
        if is_event(event):
            _fold(items, event, number)
        elif not (isinstance(event, dict) and event.get("type") == "error"):
            items[number] = event
    draft = chat.transcribe(list(items.values()))
    # A log of the words alone has left out the events that would show a tool call.
    draft.records_tools |= any(is_event(e) and ("item" in e or "response" in e) for e in events)
    return draft


def _fold(items: dict[object, Any], event: dict[str, Any], number: int) -> None:
    kind, item_id = event["type"], str(event.get("item_id") or number)
    if isinstance(session := event.get("session"), dict):
        items[number] = {**session, "type": "configuration_update"}
    output = as_object(event.get("response")).get("output")
    for place, item in enumerate(
        [event.get("item"), *(output if isinstance(output, list) else ())]
    ):
        if isinstance(item, dict):
            _update(items, item, str(item.get("id") or (number, place)))
    if kind in _WORDS:
        role, part = _WORDS[kind]
        words = {"type": part, "transcript": event.get("transcript", event.get("text"))}
        items[item_id] = items.get(item_id, {}) | {"role": role, "content": [words]}
    elif kind == "input_audio_buffer.committed":
        items.setdefault(item_id, {"role": "user", "content": [{"type": "input_audio"}]})
    elif kind == "response.function_call_arguments.done":
        request: dict[str, Any] = {
            key: event[key] for key in ("name", "call_id", "arguments") if key in event
        }
        _update(items, {"type": "function_call", **request}, item_id)
    elif kind == "conversation.item.truncated" and item_id in items:
        items[item_id] = items[item_id] | {"interrupted": True}


def _update(items: dict[object, Any], item: dict[str, Any], item_id: str) -> None:
    # The client sends a result with no id, and the server sends it back under one.
    key = (item["type"], str(item["call_id"])) if "call_id" in item and "type" in item else item_id
    known = items.get(key := str(key), {})
    has_words = any(part.get("transcript") for part in listed_objects(known.get("content")))
    items[key] = known | item | ({"content": known["content"]} if has_words else {})
