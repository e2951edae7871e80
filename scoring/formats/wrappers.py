"""A conversation inside whatever someone wrapped around it, and what the wrapping says of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from scoring.call import Call
from scoring.formats import briefing, chat, items, native, plain_text
from scoring.formats.builder import CallBuilder
from scoring.formats.cells import snake
from scoring.formats.payload import EARLIEST_EPOCH, epoch_of, present
from scoring.speech.words import folded
from scoring.tools import decoded

MAX_DEPTH = 6
REPLY_KEYS = (
    *("output", "new_items", "newItems", "response", "completion", "choices", "reply"),
    *("final_output", "finalOutput", "output_text"),
)
"""Where a stored request keeps the model's last reply."""

_TEXT_KEYS = ("transcript", "transcription", "transcript_text", "conversation", "dialogue")
_NOT_TRANSCRIPTS = ("prompt", "instruction", "summary", "system", "example", "scenario")
_OTHER_NAMES = {
    "id": ("test_case_job_id", "test_run_id", "chat_id", "vapi_call_id", "contact_id", "call_sid"),
    "end_reason": ("ended_reason", "disconnection_reason", "termination_reason"),
    "caller": ("customer_number", "caller_number"),
    "variables": ("retell_llm_dynamic_variables",),
}
_START_KEYS = ("start_timestamp", "created_at", "creation_timestamp", "timestamp")


@dataclass(frozen=True, slots=True)
class Found:
    """Items or a text, and the objects around it from the outermost in."""

    content: list[Any] | str
    key: str
    wrappers: tuple[dict[str, Any], ...]
    path: tuple[str, ...] = ()


def conversations_in(data: dict[str, Any]) -> list[Found]:
    return list(_search(data, (), ()))


def read(found: list[Found], agent_speaker: str = "") -> Call:
    """Of several, the fullest is the call. The others are copies of it, or are counted."""
    drafts = [(_transcribe(one, agent_speaker), one) for one in found if not _is_reply(one, found)]
    draft, chosen = max(
        drafts,
        key=lambda pair: (
            len(pair[0].tool_calls),
            isinstance(pair[1].content, list) and bool(pair[0].turns),
            len(pair[0].turns),
        ),
    )
    words = _letters(draft) if len(drafts) > 1 else ""
    for other, _ in drafts:
        if other is not draft:
            strays = sum(folded(turn["text"]) not in words for turn in other.turns)
            if strays:
                draft.miss("messages kept apart from the conversation", "unknown", strays)
    beside: dict[str, Any] = {}
    for wrapper, key in reversed(list(zip(chosen.wrappers, chosen.path, strict=True))):
        taken = {key, *REPLY_KEYS, *(one.key for one in found if one.wrappers[-1] is wrapper)}
        beside |= {name: value for name, value in wrapper.items() if name not in taken}
    if isinstance(chosen.content, list):
        prompts = (item for item in chosen.content if isinstance(item, dict))
        beside["system_prompts"] = [
            item.get("content") for item in prompts if item.get("role") in ("system", "developer")
        ]
    elif not chosen.content.strip():
        beside["transcript_withheld"] = True
    return native.read_beside(draft, _in_our_words(beside, draft))


def _search(
    data: dict[str, Any], wrappers: tuple[dict[str, Any], ...], path: tuple[str, ...]
) -> Iterator[Found]:
    wrappers = (*wrappers, data)
    for key, raw in data.items():
        value = "" if raw is None and key == "transcript" else decoded(raw)
        if isinstance(value, dict):
            if len(wrappers) < MAX_DEPTH:
                yield from _search(value, wrappers, (*path, key))
        elif items.are_items(value):
            yield Found(value, key, wrappers, (*path, key))
        elif (text := _as_text(value)) is not None and _is_transcript(key, text):
            yield Found(text, key, wrappers, (*path, key))


def _as_text(value: object) -> str | None:
    if isinstance(value, list) and value and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return value if isinstance(value, str) else None


def _is_transcript(key: str, text: str) -> bool:
    name = snake(key)
    if name in _TEXT_KEYS and (name != "conversation" or ":" in text):
        return name == "transcript" or ":" in text
    is_likely = text.count(":") > 1 and not any(word in name for word in _NOT_TRANSCRIPTS)
    return is_likely and plain_text.is_transcript(text)


def _is_reply(one: Found, found: list[Found]) -> bool:
    """Whether it is the reply that is read with another list, the request's."""
    return any(
        other is not one
        and isinstance(other.content, list)
        and not set(other.path) & set(REPLY_KEYS)
        for other in found
    ) and bool(set(one.path) & set(REPLY_KEYS))


def _transcribe(found: Found, agent_speaker: str) -> CallBuilder:
    if isinstance(found.content, str):
        return plain_text.transcribe(found.content, agent_speaker)
    holders = reversed(found.wrappers)
    outputs = (
        {key: holder[key]} if key == "choices" else holder[key]
        for holder in holders
        for key in REPLY_KEYS
        if key in holder and key not in found.path
    )
    reply, entries = chat.replies_in(next(outputs, None)), found.content
    beside = found.wrappers[-1]
    if found.key in REPLY_KEYS and (asked := beside.get("input")) and isinstance(asked, str):
        entries = [{"role": "user", "content": asked}, *entries]
    if reply[: len(entries)] == entries:  # The reply is the whole history, as a graph's is.
        entries = reply
    elif not _ends_with(entries, reply):
        entries = [*entries, *reply]
    draft = items.transcribe(entries, agent_speaker)
    draft.records_tools |= found.key.endswith("with_tool_calls")
    if strays := sum(key not in REPLY_KEYS and items.is_item(item) for key, item in beside.items()):
        draft.miss("messages kept apart from the conversation", "unknown", strays)
    if found.key == "input" and not reply and _ends_on_a_tool(draft):
        draft.miss("a last reply that could not be found", "agent")
    return draft


def _ends_with(entries: list[Any], reply: list[Any]) -> bool:
    """Whether the history already has the reply that is kept beside it."""
    if len(reply) != 1 or not isinstance(last := entries[-1], dict):
        return False
    words = briefing.text_in(reply[0])
    return last.get("role") == "assistant" and bool(words) and briefing.text_in(last) == words


def _ends_on_a_tool(draft: CallBuilder) -> bool:
    waits = draft.last_speaker == "caller" and draft.tool_calls
    return bool(waits) and draft.tool_calls[-1]["after_turn"] == len(draft.turns)


def _in_our_words(beside: dict[str, Any], draft: CallBuilder) -> dict[str, Any]:
    """Our own keys, where the wrapping has only another program's."""
    named = {snake(key): value for key, value in beside.items() if value not in (None, "")}
    ours = {
        key: next((named[other] for other in others if other in named), None)
        for key, others in _OTHER_NAMES.items()
    }
    starts = (epoch_of(named.get(key)) for key in _START_KEYS)
    start = next((start for start in starts if start and start >= EARLIEST_EPOCH), None)
    if start and "started_at" not in draft.details:
        ours["started_at"] = datetime.fromtimestamp(start, UTC)
    if isinstance(millis := named.get("duration_ms"), int | float):
        ours["duration_s"] = millis / 1000
    given = native.keys_in(beside)
    return beside | {key: value for key, value in present(**ours).items() if key not in given}


def _letters(draft: CallBuilder) -> str:
    """Each side's words run together, since copies cut the same speech in different places."""
    sides = ([t["text"] for t in draft.turns if t["speaker"] == s] for s in ("agent", "caller"))
    return " ".join(folded("".join(texts)) for texts in sides)
