"""Retell: a call object, bare or in a `call_ended` or `call_analyzed` webhook."""

from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from scoring.call import BuiltIn, Call, EndReason
from scoring.formats.briefing import direction_of
from scoring.formats.draft import Draft
from scoring.formats.payload import MAX_ENTRIES, Moment, NotACallError, Payload, wait_ms
from scoring.formats.words import end_reason_of

FINAL_EVENTS = ("call_ended", "call_analyzed")
TRANSFER_RESULTS = {"transfer_bridged": "answered", "transfer_cancelled": "canceled"}
BUILT_IN: dict[str, BuiltIn] = {
    "transfer_call": "transfer",
    "send_sms": "text",
    "book_appointment_cal": "book",
    "check_availability_cal": "availability",
    **dict.fromkeys(("end_call", "agent_swap", "bridge_transfer", "cancel_transfer"), "other"),
    **dict.fromkeys(("press_digit", "extract_dynamic_variable", "adjust_voice_speed"), "other"),
}


class Word(Payload):
    start: float | None = Field(None, ge=0, le=86_400)
    end: float | None = Field(None, ge=0, le=86_400)


class Entry(Payload):
    role: str = ""
    content: Any = ""
    words: list[Word] = []
    tool_call_id: str = ""
    name: str = ""
    type: str = ""
    arguments: Any = None
    successful: bool = True
    time_sec: float | None = Field(None, ge=0, le=86_400)


class RetellCall(Payload):
    call_id: str
    call_status: str = "ended"
    agent_id: str = ""
    agent_version: str = ""
    direction: str = ""
    from_number: str = ""
    to_number: str = ""
    start_timestamp: Moment | None = None
    duration_ms: float | None = None
    disconnection_reason: str = ""
    retell_llm_dynamic_variables: dict[str, Any] = {}
    with_tools: list[Entry] | None = Field(
        None,
        max_length=MAX_ENTRIES,
        validation_alias=AliasChoices(
            "transcript_with_tool_calls", "scrubbed_transcript_with_tool_calls"
        ),
    )
    transcript_object: list[Entry] | None = Field(None, max_length=MAX_ENTRIES)
    call_sid: str | None = Field(
        None, validation_alias=AliasPath("telephony_identifier", "twilio_call_sid")
    )
    summary: str | None = Field(None, validation_alias=AliasPath("call_analysis", "call_summary"))


def recognises(data: dict[str, Any]) -> bool:
    if "event" in data and isinstance(data.get("call"), dict):
        return True
    marks = ("transcript_with_tool_calls", "transcript_object", "call_status")
    return "call_id" in data and "turns" not in data and not data.keys().isdisjoint(marks)


def read(data: dict[str, Any]) -> Call:
    call = _finished_call(data)
    entries = call.transcript_object if call.with_tools is None else call.with_tools
    draft = _transcribe(entries or [])
    ending = end_reason_of(call.disconnection_reason)
    for entry in entries or ():
        is_transfer = (
            "transfer_call" in (entry.type, entry.name) and ending == EndReason.TRANSFERRED
        )
        if is_transfer or "end_call" in (entry.type, entry.name):
            draft.settle(entry.name)
    transfer = TRANSFER_RESULTS.get(call.disconnection_reason)
    if any(entry.role == "transfer_target" for entry in entries or ()):
        transfer = transfer or "answered"
    return draft.finish(
        records_tools=call.with_tools is not None,
        id=call.call_id,
        started_at=call.start_timestamp,
        duration_s=call.duration_ms and call.duration_ms / 1000,
        agent_version=call.agent_version,
        caller=call.to_number if call.direction == "outbound" else call.from_number,
        aliases=[call.call_sid] if call.call_sid else [],
        ended=call.disconnection_reason,
        telephony=[{"kind": "transfer", "status": transfer}] if transfer else [],
        transcript_withheld=entries is None and ending != EndReason.AGENT_ERROR,
        variables=call.retell_llm_dynamic_variables,
        direction=direction_of(call.direction),
        metadata={
            "source": "retell",
            "agent_id": call.agent_id,
            "direction": call.direction,
            "summary": call.summary,
        },
    )


def _finished_call(data: dict[str, Any]) -> RetellCall:
    if "call_id" not in data:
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


def _transcribe(entries: list[Entry]) -> Draft:
    """Retell's latency figures name no turn, so each wait is taken from the word timings."""
    draft = Draft()
    caller_stopped: float | None = None
    requested: dict[str, float | None] = {}
    with_a_person = False
    for entry in entries:
        start = entry.words[0].start if entry.words else None
        if entry.role == "tool_call_invocation":
            draft.request(entry.name, entry.arguments, entry.tool_call_id)
            requested[entry.tool_call_id] = entry.time_sec
            if built_in := _built_in(entry):
                draft.describe(entry.name, built_in=built_in)
        elif entry.role == "tool_call_result":
            waited = wait_ms(requested.get(entry.tool_call_id), entry.time_sec)
            draft.answer(
                entry.tool_call_id, entry.content, failed=not entry.successful, latency_ms=waited
            )
        elif entry.role == "transfer_target":
            # What the caller says to the person who took over is not the agent's to answer.
            with_a_person, caller_stopped = True, None
        elif entry.role == "agent" and entry.content:
            waited = wait_ms(caller_stopped, start)
            draft.say("agent", str(entry.content), at_s=start, latency_ms=waited)
            with_a_person, caller_stopped = False, None
        elif entry.role == "user" and entry.content and not with_a_person:
            draft.say("caller", str(entry.content), at_s=start)
            caller_stopped = entry.words[-1].end if entry.words else None
    return draft
