"""Retell: a call object, bare or in a `call_ended` or `call_analyzed` webhook.

Chats and simulation results are read too. Latency comes from word timings, and a backchannel ends
no wait. Tools before and after the session are kept. Key presses are a caller's turn, `[keypad]
12#`. Texts and injected context go to `variables.told_mid_call`. Talk with the person who took a
transfer is left out.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from scoring.call import BuiltIn, Call, EndReason, LatencyPart
from scoring.formats import plain_text
from scoring.formats.briefing import direction_of, text_in
from scoring.formats.builder import CallBuilder
from scoring.formats.endings import end_reason_of
from scoring.formats.payload import Epoch, Moment, NotACallError, Payload, spans_in, under, wait_ms
from scoring.values import as_object

FINAL_EVENTS = ("call_ended", "call_analyzed")
TRANSFER_RESULTS = {"transfer_bridged": "answered", "transfer_cancelled": "canceled"}
MOVES = ("node_transition", "state_transition")
UNSPOKEN = ("sms", "injected")
OWN_ROLES = (
    "tool_call_invocation",
    "tool_call_result",
    "transfer_target",
    "dtmf",
    *MOVES,
    *UNSPOKEN,
)
STAGES: dict[str, LatencyPart] = {"asr": "recognition", "llm": "model", "tts": "speech"}
KEYPAD = "[keypad] "
BUILT_IN: dict[str, BuiltIn] = {
    "transfer_call": "transfer",
    "send_sms": "text",
    "book_appointment_cal": "book",
    "check_availability_cal": "availability",
    **dict.fromkeys(("end_call", "agent_swap", "bridge_transfer", "cancel_transfer"), "other"),
    **dict.fromkeys(("press_digit", "extract_dynamic_variable", "adjust_voice_speed"), "other"),
}


def _or_scrubbed(part: str) -> Any:
    names = (f"{part}transcript_with_tool_calls", f"{part}message_with_tool_calls")
    return under(*names, *(f"scrubbed_{name}" for name in names))


class Entry(Payload):
    role: str = ""
    content: Any = ""
    start: float | None = under("words.0.start", ge=0, le=86_400)
    end: float | None = under("words.-1.end", ge=0, le=86_400)
    digit: str = ""
    tool_call_id: str = ""
    name: str = ""
    type: str = ""
    arguments: Any = None
    successful: bool | None = None
    is_backchannel: bool | None = under("metadata.is_backchannel")
    created_timestamp: Epoch = None
    time_sec: float | None = Field(None, ge=0, le=86_400)


class RetellCall(Payload):
    call_id: str = under("call_id", "chat_id", default=...)
    call_status: str = under("call_status", "chat_status", default="ended")
    agent_id: str = ""
    agent_version: str = ""
    direction: str = ""
    from_number: str = ""
    to_number: str = ""
    start_timestamp: Moment | None = None
    duration_ms: float | None = None
    disconnection_reason: str = ""
    retell_llm_dynamic_variables: dict[str, Any] = {}
    metadata: Any = None
    with_tools: list[Any] | None = _or_scrubbed("")
    before: list[Any] | None = _or_scrubbed("pre_session_")
    after: list[Any] | None = _or_scrubbed("post_session_")
    transcript_object: list[Any] | None = None
    transcript: Any = None
    latency: Any = None
    call_sid: str | None = under("telephony_identifier.twilio_call_sid")
    summary: str | None = under("call_analysis.call_summary")


def recognises(data: dict[str, Any]) -> bool:
    if "event" in data and isinstance(data.get("call"), dict):
        return True
    marks = ("transcript_with_tool_calls", "transcript_object", "call_status", "chat_status")
    has_id = "call_id" in data or "chat_id" in data
    return has_id and "turns" not in data and not data.keys().isdisjoint(marks)


def made(keys: set[str], roles: set[str]) -> bool:
    has_own_keys = "content" in keys and not keys.isdisjoint(("words", "created_timestamp"))
    is_plain = roles <= {"agent", "user"} and keys.isdisjoint(("tool_calls", "type"))
    return (has_own_keys and is_plain) or not roles.isdisjoint(OWN_ROLES)


def read(data: dict[str, Any]) -> Call:
    call = _finished_call(data)
    entries = call.with_tools or call.transcript_object
    ending = end_reason_of(call.disconnection_reason)
    if entries or not isinstance(call.transcript, str):
        entries = [*(call.before or ()), *(entries or ()), *(call.after or ())]
        draft = transcribe(entries, transferred=ending == EndReason.TRANSFERRED)
    else:
        draft = plain_text.transcribe(call.transcript)
        _Log(draft).read(call.after or ())
    draft.records_tools = call.with_tools is not None and bool(call.with_tools or not draft.turns)
    has_transcript = draft.turns or (call.with_tools, call.transcript_object) != (None, None)
    for name, figures in as_object(call.latency).items():
        if name in STAGES and isinstance(figures, dict):
            values = figures.get("values")
            for time in values if values and isinstance(values, list) else [figures.get("p50")]:
                draft.took(STAGES[name], time)
    transfer = TRANSFER_RESULTS.get(call.disconnection_reason)
    return draft.finish(
        id=call.call_id,
        started_at=call.start_timestamp,
        duration_s=call.duration_ms and call.duration_ms / 1000,
        agent_version=call.agent_version,
        caller=call.to_number if call.direction == "outbound" else call.from_number,
        aliases=[call.call_sid] if call.call_sid else [],
        ended=call.disconnection_reason,
        telephony=[{"kind": "transfer", "status": transfer}] if transfer else [],
        transcript_withheld=not has_transcript and ending != EndReason.AGENT_ERROR,
        tool_calls_partial=bool(draft.tool_calls) and not draft.records_tools,
        variables=call.retell_llm_dynamic_variables,
        direction=direction_of(call.direction),
        metadata={
            **as_object(call.metadata),
            "source": "retell",
            "agent_id": call.agent_id,
            "direction": call.direction,
            "summary": call.summary,
        },
    )


def _finished_call(data: dict[str, Any]) -> RetellCall:
    if "call_id" not in data and "chat_id" not in data:
        event, data = str(data.get("event"))[:60], data.get("call", {})
        if event not in FINAL_EVENTS:
            raise NotACallError(
                f"not a call: Retell sends {event} before the call is over. "
                "Import its call_ended or call_analyzed body"
            )
    call = RetellCall.model_validate(data)
    if call.call_status in ("registered", "ongoing"):
        raise NotACallError("this Retell call is not over. Fetch it again when it has ended")
    if call.call_status == "not_connected":
        raise NotACallError("not a call: this Retell call never connected")
    return call


def _built_in(entry: Entry) -> BuiltIn | None:
    """By its type, since a flow's node has any name. Older calls have only the default name."""
    return "knowledge" if "knowledge" in entry.type else BUILT_IN.get(entry.type or entry.name)


def transcribe(entries: Sequence[Any], *, transferred: bool = False) -> CallBuilder:
    draft = CallBuilder(records_tools=False)
    requests = _Log(draft).read(entries)
    for entry in requests:
        kind = entry.type or entry.name
        if kind == "end_call" or (kind == "transfer_call" and transferred):
            draft.settle(entry.name)
    return draft


class _Log:
    """Retell's latency figures name no turn, so each wait is taken from the word timings."""

    def __init__(self, draft: CallBuilder) -> None:
        self._draft = draft
        self._requests: dict[str, Entry] = {}
        self._caller_stopped: float | None = None
        self._with_a_person = False

    def read(self, entries: Sequence[Any]) -> list[Entry]:
        """Add the entries to the draft, and return those that called a tool."""
        draft = self._draft
        for entry, raw in draft.items(Entry, entries):
            # Only the log that has the tool calls has these.
            draft.records_tools |= entry.role in (*MOVES, "dtmf") or bool(entry.created_timestamp)
            if entry.role in ("agent", "user"):
                self._speak(entry, raw)
            elif entry.role == "tool_call_invocation":
                draft.request(entry.name, entry.arguments, entry.tool_call_id)
                self._requests[entry.tool_call_id or entry.name] = entry
                if built_in := _built_in(entry):
                    draft.describe(entry.name, built_in=built_in)
            elif entry.role == "tool_call_result":
                self._answer(entry, raw)
            elif entry.role == "transfer_target":
                # What the caller says to the person who took over is not the agent's to answer.
                self._with_a_person, self._caller_stopped = True, None
                draft.details["telephony"] = [{"kind": "transfer", "status": "answered"}]
            elif entry.role == "dtmf":
                self._press(entry.digit)
            elif entry.role in UNSPOKEN:
                draft.note(text_in(entry.content))
            elif entry.role not in MOVES:
                draft.miss_kind(entry.role)
        return list(self._requests.values())

    def _speak(self, entry: Entry, raw: dict[str, Any]) -> None:
        draft, is_agent = self._draft, entry.role == "agent"
        start = draft.offset(entry.created_timestamp) if entry.start is None else entry.start
        times = {"at_s": start, "speech": spans_in(raw.get("words"))}
        if not isinstance(entry.content, str | int | float) or "content" not in raw:
            draft.check_wordless(raw, "agent" if is_agent else "caller", (), may_be_bare=False)
        elif not (text := str(entry.content).strip()):
            pass
        elif is_agent and entry.is_backchannel:
            draft.say("agent", text, **times)  # "Mm-hmm" is no answer, so the wait goes on.
        elif is_agent:
            draft.say("agent", text, **times, latency_ms=wait_ms(self._caller_stopped, start))
            self._with_a_person, self._caller_stopped = False, None
        elif not self._with_a_person:
            draft.say("caller", text, **times)
            self._caller_stopped = entry.end

    def _answer(self, entry: Entry, raw: dict[str, Any]) -> None:
        request = self._requests.get(entry.tool_call_id)
        self._draft.answer(
            entry.tool_call_id,
            entry.content,
            succeeded=entry.successful,
            latency_ms=wait_ms(request.time_sec if request else None, entry.time_sec),
        )
        if "content" not in raw:
            self._draft.miss("tool results with no content", "tools")

    def _press(self, digit: str) -> None:
        """A run of key presses is one turn. It has no time, so the wait after it is not known."""
        draft, self._caller_stopped = self._draft, None
        after_a_tool = draft.tool_calls and draft.tool_calls[-1]["after_turn"] == len(draft.turns)
        if self._with_a_person:
            return
        if not digit:
            draft.miss("key presses with no key", "caller")
        elif draft.turns and draft.turns[-1]["text"].startswith(KEYPAD) and not after_a_tool:
            draft.turns[-1]["text"] += digit
        else:
            draft.say("caller", KEYPAD + digit)
