"""Our own call format, as we export it and as people write it by hand."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from scoring.call import MAX_TOOL_CALLS, MAX_TURNS, Call, ToolCall, Turn
from scoring.errors import InputError
from scoring.formats import briefing
from scoring.formats.builder import BRIEFING, CallBuilder, build_call, refuse_over
from scoring.formats.cells import NOTHING, snake, squeeze
from scoring.formats.endings import end_reason_of, transfers_with
from scoring.formats.payload import present, read_moment, spans_in
from scoring.formats.words import TOOL_STATUSES, role_of
from scoring.tools import decoded

CALL_ALIASES = {
    "call_id": "id",
    "conversation_id": "id",
    "session_id": "id",
    "transcript": "turns",
    "messages": "turns",
    "start_time": "started_at",
    "duration_seconds": "duration_s",
}
BRIEFING_ALIASES = {
    **dict.fromkeys(("system", "system_prompt", "system_instruction"), "instructions"),
    **dict.fromkeys(("functions", "tool_definitions"), "tools"),
    "dynamic_variables": "variables",
    "language_code": "language",
}
TURN_ALIASES = {"role": "speaker", "content": "text", "message": "text", "utterance": "text"}
TOOL_ALIASES = {"tool": "name", "tool_name": "name", "args": "arguments", "output": "result"}


class _Spelling:
    """Finds our keys under another case, spacing or usual name. Ours win where both appear."""

    def __init__(self, fields: Collection[str], aliases: Mapping[str, str]) -> None:
        self._fields = frozenset(fields)
        self._ours = {squeeze(name): name for name in fields}
        self._others = {squeeze(other): name for other, name in aliases.items()}
        self._sources = lru_cache(maxsize=256)(self._find_sources)

    def read(self, data: object, place: str) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise InputError(f"{place}: expected an object in braces")
        if self._fields.issuperset(data) and None not in data.values():
            return data.copy()
        sources = self._sources(tuple(data))
        return {name: data[key] for name, key in sources.items() if data[key] is not None}

    def unread(self, data: dict[str, Any]) -> dict[str, Any]:
        known = {"scorecard", *self._ours, *self._others}
        return {key: value for key, value in data.items() if squeeze(key) not in known}

    def _find_sources(self, keys: tuple[str, ...]) -> dict[str, str]:
        return {
            names[squeeze(key)]: key
            for names in (self._others, self._ours)
            for key in reversed(keys)
            if squeeze(key) in names
        }


_PLAIN_KEYS = frozenset({"speaker", "text", "at_s", "latency_ms", "interrupted"})
_CALL = _Spelling(Call.model_fields.keys() - BRIEFING, CALL_ALIASES)
_BRIEFING = _Spelling(BRIEFING, BRIEFING_ALIASES)
_TURN = _Spelling(Turn.model_fields, TURN_ALIASES)
_TOOL = _Spelling(ToolCall.model_fields, TOOL_ALIASES)


def keys_in(data: dict[str, Any]) -> dict[str, Any]:
    """The call format's keys that a record has, under our names."""
    return _CALL.read(data, "the call") | _BRIEFING.read(data, "the call")


def read(data: dict[str, Any]) -> Call:
    fields = _tidied(_CALL.read(data, "the call"))
    fields["turns"], spoken_so_far, prompts = _spoken_turns(fields.get("turns"))
    _complete(fields, data, spoken_so_far, prompts)
    # Calls that read alike may differ only in a key that we do not use, such as a trial number.
    return build_call(fields, also={} if "id" in fields else _CALL.unread(data))


def read_beside(draft: CallBuilder, data: dict[str, Any]) -> Call:
    """Another source's conversation, with the keys of our own format that stand beside it."""
    given = _tidied(_CALL.read(data, "the call"))
    given.pop("turns", None)
    if not isinstance(given.get("metadata", {}), dict):
        del given["metadata"]
    if draft.tool_calls:
        given.pop("tool_calls", None)
    _complete(given, data, list(range(len(draft.turns) + 1)), [draft.instructions])
    for tool in given.pop("tools", ()):
        draft.describe(**tool)
    is_recorded = draft.records_tools or draft.tool_calls or draft.tools or "tool_calls" in given
    draft.records_tools = True
    fields = draft.fields(**given)
    call = build_call(fields, also={} if "id" in fields else _CALL.unread(data))
    # A log with no sign of any tool does not prove that none ran.
    return call if is_recorded else call.model_copy(update={"tool_calls": None})


def _complete(
    fields: dict[str, Any], data: dict[str, Any], spoken_so_far: list[int], prompts: list[str]
) -> None:
    if isinstance(entries := fields.get("tool_calls"), list):
        refuse_over(MAX_TOOL_CALLS, len(entries), "tool calls")
        fields["tool_calls"] = [
            _tool_call(entry, number, spoken_so_far) for number, entry in enumerate(entries, 1)
        ]
    if "started_at" in fields:
        try:
            fields["started_at"] = read_moment(fields["started_at"])
        except ValueError as error:
            raise InputError(f"started_at: {error}") from None
    for key in ("intent", "outcome"):
        if isinstance(fields.get(key), str):
            fields[key] = snake(fields[key]) or None
    _name_the_ending(fields)
    fields |= _briefing(_BRIEFING.read(data, "the call"), prompts)


def _briefing(given: dict[str, Any], prompts: list[str]) -> dict[str, Any]:
    """Other programs use these keys for other things, so a value of another kind is passed over."""
    if not given and not any(prompts):
        return {}
    texts = dict.fromkeys(filter(None, (briefing.text_in(given.get("instructions")), *prompts)))
    variables = decoded(given.get("variables"))
    return present(
        instructions="\n\n".join(texts),
        tools=list(briefing.tools_in(given.get("tools"))),
        variables=variables if isinstance(variables, dict) else None,
        language=briefing.language_of(given.get("language")),
        direction=briefing.direction_of(given.get("direction")),
    )


def _tidied(fields: dict[str, Any]) -> dict[str, Any]:
    """Without the blanks, padding and 41.0 for 41 that come of having been in a spreadsheet."""
    tidy: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, float) and value.is_integer():
            tidy[key] = int(value)
        elif not isinstance(value, str):
            tidy[key] = value
        elif value.strip() and (key == "id" or value.strip().casefold() not in NOTHING):
            tidy[key] = value.strip()
    return tidy


def _spoken_turns(entries: object) -> tuple[list[dict[str, Any]], list[int], list[str]]:
    """The turns, how many of them lie among the first 0, 1, 2... entries, and system prompts."""
    if not isinstance(entries, list):
        raise InputError('turns: expected a list such as [{"speaker": "agent", "text": "Hello"}]')
    turns: list[dict[str, Any]] = []
    spoken_so_far, prompts = [0], []
    for number, entry in enumerate(entries, 1):
        turn = entry if _is_plain(entry) else _turn(entry, number)
        if turn and turn["speaker"] == "system":
            prompts.append(briefing.text_in(turn.get("text")))
        elif turn:
            turns.append(turn)
        spoken_so_far.append(len(turns))
        if len(turns) > MAX_TURNS:
            break
    refuse_over(MAX_TURNS, len(turns), "turns")
    return turns, spoken_so_far, prompts


def _is_plain(entry: Any) -> bool:
    """Nearly every turn needs no tidying, and a large import is mostly turns."""
    try:
        return bool(
            entry["speaker"] in ("agent", "caller")
            and entry["text"].strip()
            and _PLAIN_KEYS.issuperset(entry)
            and not isinstance(entry.get("latency_ms"), float)
            and entry.get("interrupted", False) is not None
        )
    except (AttributeError, KeyError, TypeError):
        return False


def _turn(entry: Any, number: int) -> dict[str, Any] | None:
    turn = _TURN.read(entry, f"turns[{number}]")
    speaker, text = turn.get("speaker"), turn.get("text")
    role = role_of(speaker) if isinstance(speaker, str) else None
    # A turn whose words sit under a key that we do not know must not pass for an empty one.
    is_null = text is None and "text" in _TURN.read(dict.fromkeys(entry, ""), "")
    if is_null or (isinstance(text, str) and not text.strip()):
        return None
    if role is None:
        found = "is missing" if speaker is None else f"{str(speaker)[:40]!r} is not known"
        raise InputError(f"turns[{number}].speaker {found}. Write agent or caller")
    turn["speaker"] = role
    if not isinstance(turn.get("speech"), list | tuple):
        whole = [{"start": turn.get("at_s"), "end": entry.get("end_s")}]
        turn["speech"] = spans_in(entry.get("words")) or spans_in(whole)
    return _with_whole_latency(turn)


def _tool_call(entry: object, number: int, spoken_so_far: list[int]) -> dict[str, Any]:
    tool_call = _TOOL.read(entry, f"tool_calls[{number}]")
    position = str(tool_call.get("after_turn", "")).strip().removesuffix(".0")
    if position.isdecimal() and int(position[:9]) < len(spoken_so_far):
        tool_call["after_turn"] = spoken_so_far[int(position[:9])]
    if isinstance(status := tool_call.get("status"), str):
        tool_call["status"] = TOOL_STATUSES.get(snake(status), status)
    for key in ("arguments", "result"):
        if key in tool_call:
            tool_call[key] = decoded(tool_call[key])
    return _with_whole_latency(tool_call)


def _with_whole_latency(record: dict[str, Any]) -> dict[str, Any]:
    latency = record.get("latency_ms")
    if isinstance(latency, float):
        record["latency_ms"] = round(latency) if abs(latency) < float("inf") else None
    return record


def _name_the_ending(fields: dict[str, Any]) -> None:
    words, metadata = fields.get("end_reason"), fields.get("metadata", {})
    if isinstance(words, str) and isinstance(metadata, dict):
        fields["end_reason"] = end_reason_of(words)
        if isinstance(events := fields.get("telephony", []), list):
            fields["telephony"] = transfers_with(words, events)
        if fields["end_reason"] != words:
            fields["metadata"] = {"source_end_reason": words, **metadata}
