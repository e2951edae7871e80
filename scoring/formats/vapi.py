"""Vapi: an `end-of-call-report`, or a call object from its REST API.

Latency is Vapi's own if every reply has one, and otherwise comes from timestamps. An ending such as
`call.forwarding.no-answer` is a failed transfer, and `worker-shutdown` a dropped call.
`transport.callSid` joins Twilio's events.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from scoring.call import BuiltIn, Call, EndReason
from scoring.formats import chat, plain_text
from scoring.formats.briefing import direction_of, language_of, text_in
from scoring.formats.builder import CallBuilder
from scoring.formats.endings import end_reason_of
from scoring.formats.messages import ToolRequest
from scoring.formats.payload import (
    CamelPayload,
    Moment,
    NotACallError,
    span_of,
    under,
    wait_ms,
)
from scoring.formats.words import role_of
from scoring.values import as_object

REPORT = "end-of-call-report"
TRANSFER_RESULTS = {
    "connected": "answered",
    "completed": "completed",
    "no-answer": "no-answer",
    "voicemail": "no-answer",
    "busy": "busy",
    "failed": "failed",
    "cancelled": "canceled",
}
BUILT_IN: dict[str, BuiltIn] = {
    "transferCall": "transfer",
    "query": "knowledge",
    "sms": "text",
    "google.calendar.availability.check": "availability",
    "gohighlevel.calendar.availability.check": "availability",
    "google.calendar.event.create": "book",
    "gohighlevel.calendar.event.create": "book",
    **dict.fromkeys(("endCall", "dtmf", "handoff", "voicemail", "sipRequest"), "other"),
}
_UNKEPT_VARIABLES = ("call", "phoneNumber", "transport", "assistant")
"""Vapi's own objects, which can hold the carrier's credentials."""


def _of_the_call(path: str) -> Any:
    """A field that a report keeps under `call` and a call object keeps at its top."""
    return under(f"call.{path}", path)


class Entry(CamelPayload):
    role: str = ""
    message: str = ""
    time: float | None = Field(None, ge=0, le=1e13)
    end_time: float | None = Field(None, ge=0, le=1e13)
    seconds_from_start: float | None = None
    tool_calls: tuple[ToolRequest, ...] = ()
    tool_call_id: str = ""
    name: str = ""
    result: Any = None
    error: Any = None


class TurnLatency(CamelPayload):
    turn_latency: float = 0
    transcriber_latency: Any = None
    model_latency: Any = None
    voice_latency: Any = None


class Transfer(CamelPayload):
    status: str = ""


class Tool(CamelPayload):
    type: str = ""
    name: str | None = under("function.name", "name")
    description: str | None = under("function.description", "description")
    destinations: list[dict[str, Any]] = []

    @property
    def built_in(self) -> BuiltIn | None:
        between_bots = {str(to.get("type")) for to in self.destinations} == {"assistant"}
        return "other" if between_bots else BUILT_IN.get(self.type)


class Model(CamelPayload):
    messages: list[dict[str, Any]] = []
    tools: list[Tool] = []


class Assistant(CamelPayload):
    model: Model = Model()
    variable_values: dict[str, Any] = {}
    language: Any = under("transcriber.language")


class Artifact(CamelPayload):
    messages: list[Any] | None = None
    as_chat: list[Any] = under("messagesOpenAIFormatted", default=[])
    transcript: Any = None
    latencies: list[TurnLatency] | None = under("performanceMetrics.turnLatencies")
    transfers: list[Transfer | str] = []
    variable_values: dict[str, Any] = {}


class Report(CamelPayload):
    id: str = under("call.id", "id", default=...)
    assistant_id: str | None = _of_the_call("assistantId")
    call_sid: str | None = _of_the_call("transport.callSid")
    provider_id: str | None = _of_the_call("phoneCallProviderId")
    metadata: Any = _of_the_call("metadata")
    call_type: str | None = _of_the_call("type")
    assistant: Assistant | None = under("assistant", "call.assistant")
    overrides: Assistant | None = _of_the_call("assistantOverrides")
    org_id: str | None = _of_the_call("orgId")
    assistant_version: Any = None
    caller: str | None = under("customer.number", "call.customer.number")
    started_at: Moment | None = None
    ended_at: Moment | None = None
    ended_reason: str = ""
    artifact: Artifact = Artifact()
    messages: list[Any] | None = None
    transcript: Any = None
    summary: str | None = under("analysis.summary")


def recognises(data: dict[str, Any]) -> bool:
    message = data.get("message")
    if isinstance(message, dict):
        return "type" in message and ("call" in message or message["type"] == REPORT)
    has_id = "id" in data or (isinstance(data.get("call"), dict) and "id" in data["call"])
    marks = ("artifact", "endedReason", "orgId")
    return has_id and "turns" not in data and not data.keys().isdisjoint(marks)


def made(keys: set[str], roles: set[str]) -> bool:
    is_marked = "secondsFromStart" in keys or "tool_calls" in roles or "bot" in roles
    return is_marked and keys.isdisjoint(("content", "text"))


def read(data: dict[str, Any]) -> Call:
    report = _finished_report(data)
    start, end, version = report.started_at, report.ended_at, report.assistant_version
    ending = end_reason_of(report.ended_reason)
    draft = _conversation(report)
    assistant, overrides = report.assistant or Assistant(), report.overrides or Assistant()
    _brief(draft, overrides.model, assistant.model)
    _know_default_names(draft)
    for name, about in draft.tools.items():
        if about.get("built_in") == "transfer" and ending == EndReason.TRANSFERRED:
            draft.settle(name)
    for tool in (*overrides.model.tools, *assistant.model.tools):
        if tool.type == "endCall":
            draft.settle(tool.name or tool.type)
    has_transcript = draft.turns or (report.artifact.messages, report.messages) != (None, None)
    variables = overrides.variable_values | report.artifact.variable_values
    return draft.finish(
        id=report.id,
        started_at=start,
        duration_s=(end - start).total_seconds() if start and end and end >= start else None,
        agent_version=version if isinstance(version, str | int) else None,
        caller=report.caller,
        aliases=list(dict.fromkeys(filter(None, (report.call_sid, report.provider_id)))),
        ended=report.ended_reason,
        telephony=[
            {"kind": "transfer", "status": TRANSFER_RESULTS[transfer.status]}
            for transfer in report.artifact.transfers
            if isinstance(transfer, Transfer) and transfer.status in TRANSFER_RESULTS
        ],
        transcript_withheld=not has_transcript and ending != EndReason.AGENT_ERROR,
        variables={key: value for key, value in variables.items() if key not in _UNKEPT_VARIABLES},
        language=language_of(overrides.language, assistant.language),
        direction=direction_of(report.call_type),
        metadata={
            **as_object(report.metadata),
            "source": "vapi",
            "agent_id": report.assistant_id,
            "summary": report.summary,
        },
    )


def _finished_report(data: dict[str, Any]) -> Report:
    if isinstance(data.get("message"), dict):
        data = data["message"]
        if data.get("type") != REPORT:
            kind = str(data.get("type"))[:60]
            raise NotACallError(f"not a call: this is Vapi's {kind}. Import the {REPORT}")
    report = Report.model_validate(data)
    # The call's own `status` is stale in reports, so only an ending shows that it is over.
    is_whole = report.org_id or "status" in data  # And not a few keys that someone picked out.
    if is_whole and not (report.ended_reason or report.ended_at or data.get("type") == REPORT):
        raise NotACallError("this Vapi call is not over. Fetch it again when it has ended")
    texts = (
        report.artifact.messages,
        report.artifact.as_chat,
        report.messages,
        report.artifact.transcript,
        report.transcript,
    )
    if (is_whole or data.get("type") == REPORT) and not (report.started_at or any(texts)):
        raise NotACallError("not a call: this Vapi call never connected")
    return report


def _conversation(report: Report) -> CallBuilder:
    """From the fullest of the forms in which Vapi keeps it."""
    artifact = report.artifact
    entries = artifact.messages or report.messages or []
    text = artifact.transcript or report.transcript
    is_chat = any(isinstance(entry, dict) and "content" in entry for entry in entries)
    if entries and not is_chat:
        draft = _transcribe(entries, artifact.latencies or [])
    else:
        draft = chat.transcribe(entries or artifact.as_chat)
    draft.records_tools = bool(entries or artifact.as_chat)
    if draft.turns or draft.tool_calls or not (text and isinstance(text, str)):
        return draft
    written = plain_text.transcribe(text)
    written.instruct(draft.instructions)
    return written


def transcribe(entries: Sequence[Any]) -> CallBuilder:
    draft = _transcribe(entries, [])
    draft.records_tools = any(isinstance(e, dict) and "secondsFromStart" in e for e in entries)
    _know_default_names(draft)
    return draft


def _brief(draft: CallBuilder, *models: Model) -> None:
    for model in models:
        # The transcript's own prompt has its variables filled in, so it comes first.
        if not draft.instructions:
            draft.instruct(text_in([m for m in model.messages if m.get("role") == "system"]))
        for tool in model.tools:
            draft.describe(tool.name or tool.type, tool.description or "", tool.built_in)


def _know_default_names(draft: CallBuilder) -> None:
    """A tool that the assistant lists only by its id is known by Vapi's default name for it."""
    for name in {tool_call["name"] for tool_call in draft.tool_calls} - draft.tools.keys():
        if built_in := BUILT_IN.get("handoff" if name.startswith("handoff_to_") else name):
            draft.describe(name, built_in=built_in)


def _epoch_seconds(time: float | None) -> float | None:
    """Vapi gives milliseconds, but a tool that passed the call on may have made them seconds."""
    return time if time is None or 1e9 < time < 1e10 else time / 1000


def _transcribe(entries: Sequence[Any], latencies: list[TurnLatency]) -> CallBuilder:
    draft = CallBuilder()
    replies: list[dict[str, Any]] = []
    caller_stopped: float | None = None
    requested: dict[str, float | None] = {}
    for entry, raw in draft.items(Entry, entries):
        role, now = role_of(entry.role), _epoch_seconds(entry.time)
        if (role == "agent" or role == "caller") and entry.message.strip():
            is_reply = role == "agent" and draft.last_speaker == "caller"
            at_s = entry.seconds_from_start and max(entry.seconds_from_start, 0)
            waited = wait_ms(caller_stopped, now) if is_reply else None
            caller_stopped = _epoch_seconds(entry.end_time)
            lasted = wait_ms(now, caller_stopped)
            speech = span_of(at_s, lasted and (at_s or 0) + lasted / 1000)
            draft.say(role, entry.message, at_s=at_s, latency_ms=waited, speech=speech)
            replies += draft.turns[-1:] if is_reply else []
        elif role == "system":
            draft.instruct(entry.message)
        elif entry.role == "tool_call_result":
            draft.answer(
                entry.tool_call_id,
                entry.error or entry.result,
                name=entry.name,
                succeeded=False if entry.error else None,
                latency_ms=wait_ms(requested.get(entry.tool_call_id), now),
            )
        elif role is not None:
            is_whole = "message" in raw or bool(entry.tool_calls)
            draft.check_wordless(raw, role, ("message", "toolCalls"), may_be_bare=is_whole)
        elif not entry.tool_calls:
            draft.miss_kind(entry.role)
        for request in entry.tool_calls:
            request.add_to(draft)
            requested[request.id] = now
    draft.settle("endCall")
    _use_own_figures(replies, latencies)
    for latency in latencies:
        draft.took("recognition", latency.transcriber_latency)
        draft.took("model", latency.model_latency)
        draft.took("speech", latency.voice_latency)
    return draft


def _use_own_figures(replies: list[dict[str, Any]], latencies: list[TurnLatency]) -> None:
    """They name no turn, so they replace the timestamps only when each reply has one."""
    if len(latencies) == len(replies):
        for reply, latency in zip(replies, latencies, strict=True):
            if latency.turn_latency > 0:
                reply["latency_ms"] = round(latency.turn_latency)
