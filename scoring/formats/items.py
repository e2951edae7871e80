"""Whose items a conversation is made of, told by the items alone."""

from collections.abc import Sequence
from typing import Any

from scoring.formats import (
    bland,
    chat,
    contact_lens,
    diarisation,
    elevenlabs,
    realtime,
    retell,
    vapi,
)
from scoring.formats.builder import CallBuilder
from scoring.formats.messages import TIME_KEYS, TOOL_KEYS, is_message

_SAMPLE = 12
_LOG_KEYS = TOOL_KEYS | {
    *TIME_KEYS,
    *("type", "parts", "audio", "words", "time_in_call_secs", "secondsFromStart"),
}


def is_item(entry: object) -> bool:
    return isinstance(entry, dict) and (
        is_message(entry)
        or realtime.is_event(entry)
        or bland.is_entry(entry)
        or contact_lens.is_entry(entry)
        or (diarisation.is_utterance(entry) and "start" in entry)
    )


def are_items(entries: object) -> bool:
    return isinstance(entries, list) and any(map(is_item, entries[:_SAMPLE]))


def are_plain_turns(entries: object) -> bool:
    """Whether the call format's own reader would leave nothing of them out."""
    if not isinstance(entries, list):
        return False
    keys = _keys(entries)
    if "role" not in keys:
        return keys.isdisjoint(TOOL_KEYS) and not ("type" in keys and "call_id" in keys)
    return keys.isdisjoint(_LOG_KEYS) and all(map(_is_plain_message, entries))


def transcribe(entries: Sequence[Any], agent_speaker: str = "") -> CallBuilder:
    keys, objects = _keys(entries), [entry for entry in entries if isinstance(entry, dict)]
    if "role" in keys:
        roles = {str(entry.get("role")) for entry in objects}
        for source in (elevenlabs, vapi, retell):
            if source.made(keys, roles):
                draft: CallBuilder = source.transcribe(entries)
                return draft
    elif any(map(contact_lens.is_entry, objects)):
        return contact_lens.transcribe(entries)
    elif any(map(bland.is_entry, objects)):
        return bland.transcribe(entries)
    elif any(map(realtime.is_event, objects)):
        return realtime.transcribe(entries)
    elif keys.isdisjoint(TOOL_KEYS) and diarisation.made(entries):
        return diarisation.transcribe(entries, agent_speaker)
    return chat.transcribe(entries)


def _keys(entries: Sequence[Any]) -> set[str]:
    return set().union(*(entry for entry in entries if isinstance(entry, dict)))


def _is_plain_message(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and str(entry.get("role")) not in ("tool", "function", *retell.OWN_ROLES)
        and not isinstance(entry.get("content"), list | dict)
    )
