"""Which source a decoded JSON record came from."""

from collections.abc import Iterator
from importlib import import_module
from operator import itemgetter
from typing import Any

from scoring.call import Call
from scoring.errors import InputError, explained
from scoring.formats import diarisation, items, native, spans, taubench, traces, wrappers
from scoring.formats.messages import is_message
from scoring.groups import grouped
from scoring.tools import decoded

KINDS = (
    "callqa reads its own call format; ElevenLabs, Retell, Vapi, Bland, LiveKit, Pipecat and "
    "Contact Lens exports; OpenAI and Anthropic logs; Langfuse and OpenTelemetry traces; Deepgram "
    'and AssemblyAI transcripts; WebVTT and SRT; text such as "Agent: Hello"; and tables with a '
    "row for each turn or each call"
)
# Modules here with `recognises(data)` and `read(data)`. The first to know a record reads it.
_VENDOR_NAMES = (
    "elevenlabs",
    "retell",
    "vapi",
    "taubench",
    "bland",
    "contact_lens",
    "livekit",
)
_VENDORS = tuple(import_module(f"scoring.formats.{name}") for name in _VENDOR_NAMES)
_LIST_KEYS = ("calls", "conversations", "results", "records", "data", "items")
_CALL_ID_KEYS = ("conversation_id", "session_id", "call_id")


def read_call(data: object, *, agent_speaker: str = "") -> Call:
    """Read one record of any supported format. Raises InputError with the cause.

    `agent_speaker` is the agent's label, for a source whose speakers are only numbered or named.
    """
    with explained():
        return _read(data, agent_speaker)


def records_in(document: object) -> list[Any] | None:
    """The records of a document that holds several, or None if it is itself one."""
    if isinstance(document, list):
        return _by_call(document) if items.are_items(document) else document
    if not isinstance(document, dict) or "turns" in document or "messages" in document:
        return None
    if isinstance(document.get("simulations"), list):
        return taubench.simulations_in(document)
    if _is_known(document):
        return None
    lists = (document.get(key) for key in _LIST_KEYS)
    listed = next((x for x in lists if isinstance(x, list) and not items.are_items(x)), None)
    if listed and _holds_a_call(listed[0]):
        return listed
    if wrappers.conversations_in(document):
        return None
    return next(_lists_of_calls(document, wrappers.MAX_DEPTH), listed)


def _by_call(entries: list[Any]) -> list[Any] | None:
    """A table of turns, saved as JSON, has its call's id on every one."""
    for key in _CALL_ID_KEYS:
        if all(isinstance(e, dict) and isinstance(e.get(key), str | int) for e in entries):
            calls = grouped(entries, itemgetter(key))
            return [{"id": call_id, "messages": some} for call_id, some in calls.items()]
    return None


def _lists_of_calls(data: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    for value in data.values():
        if isinstance(value, list) and any(map(_holds_a_call, value[:3])):
            yield value
        elif isinstance(value, dict) and depth:
            yield from _lists_of_calls(value, depth - 1)


def _holds_a_call(data: object) -> bool:
    if not isinstance(data, dict):
        return items.are_items(data)
    return "turns" in data or _is_known(data) or bool(wrappers.conversations_in(data))


def _is_known(data: dict[str, Any]) -> bool:
    return any(source.recognises(data) for source in (*_VENDORS, diarisation, spans))


def _read(data: object, agent_speaker: str) -> Call:
    if isinstance(data, list) and items.are_items(data):
        data = {"messages": data}
    elif isinstance(data, str) and ":" in data:
        data = {"transcript": data}
    if not isinstance(data, dict):
        raise InputError('expected a call such as {"id": "c-1", "turns": [...]}')
    if items.are_plain_turns(data.get("turns")):
        return native.read(data)
    if call := _read_known(data, agent_speaker, wrappers.MAX_DEPTH):
        # What looks like a vendor's record without its transcript may have it under another key.
        elsewhere = wrappers.conversations_in(data) if call.transcript_withheld else []
        elsewhere = [one for one in elsewhere if one.content]
        return wrappers.read(elsewhere, agent_speaker) if elsewhere else call
    if items.is_item(data):
        raise InputError(
            'this is one turn, not a call. Put each call\'s turns in a list under "turns", '
            "or save the rows as CSV"
        )
    if not _is_in_our_format(data) and (found := wrappers.conversations_in(data)):
        return wrappers.read(found, agent_speaker)
    if "turns" not in native.keys_in(data):
        raise InputError(f"no conversation found. {KINDS}")
    return native.read(data)


def _is_in_our_format(data: dict[str, Any]) -> bool:
    """Whether its turns are the call format's, under another of their usual names."""
    ours = native.keys_in(data)
    turns: Any = ours.get("turns")
    if not items.are_plain_turns(turns):
        return False
    is_log = "messages" in data and any(isinstance(x, dict) and "role" in x for x in turns)
    is_foreign = not any(map(is_message, turns)) and (
        items.are_items(turns) or any(isinstance(line, str) for line in turns)
    )
    return not (is_log or is_foreign) and ("tool_calls" in ours or not diarisation.made(turns))


def _read_known(data: dict[str, Any], agent_speaker: str, depth: int) -> Call | None:
    """A vendor's record, also where a relay or a database has put it inside its own."""
    for source in _VENDORS:
        if source.recognises(data):
            call: Call = source.read(data)
            return call
    if diarisation.recognises(data):
        return diarisation.read(data, agent_speaker)
    if spans.recognises(data):
        return _only_call_of(spans.spans_in(data))
    inner = (decoded(value) for value in data.values() if isinstance(value, dict | str))
    for value in inner if depth and not any(map(items.are_items, data.values())) else ():
        if isinstance(value, dict) and (found := _read_known(value, agent_speaker, depth - 1)):
            return found
    return None


def _only_call_of(steps: list[spans.Span]) -> Call:
    gatherer = traces.Gatherer()
    groups = [*gatherer.add(steps), *gatherer.drain()]
    if len(groups) != 1:
        raise InputError(
            f"this record holds {len(groups)} traces, and not one. Import it as a file"
        )
    return traces.read(groups[0])[0]
