"""ElevenLabs Agents: a conversation, bare or in its post-call webhook envelope.

It reads `post_call_transcription`, and simulation and test runs. Workflow wrappers give way to the
tools inside them. Tool headers and `secret__` variables are never read. Latency is
`convai_ttf_audio_since_silence`, or else the sum of model, speech and tool time, as a lower bound.
An empty transcript with counted messages was deleted, so it is withheld.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from pydantic import Field

from scoring.call import BuiltIn, Call, EndReason, LatencyPart
from scoring.errors import InputError
from scoring.formats.briefing import direction_of, language_of, text_in
from scoring.formats.builder import CallBuilder
from scoring.formats.endings import end_reason_of
from scoring.formats.messages import is_message
from scoring.formats.payload import Moment, NotACallError, Payload, under
from scoring.formats.words import role_of
from scoring.tools import decoded
from scoring.values import as_object

NOT_CALLS = {
    "post_call_audio": "a recording. Import the post_call_transcription body of the same call",
    "call_initiation_failure": "a notice that an outbound call never connected",
}
UNFINISHED = ("initiated", "in-progress", "processing")
RESPONSE_TIME = "convai_ttf_audio_since_silence"
RESPONSE_TIME_PARTS = ("convai_llm_service_ttf_sentence", "convai_tts_service_ttfb")
STAGES: dict[str, LatencyPart] = {
    "convai_asr_trailing_service_latency": "recognition",
    "convai_llm_service_ttf_sentence": "model",
    "convai_tts_service_ttfb": "speech",
}
MAX_WORKFLOW_DEPTH = 16
SYSTEM_TOOLS: dict[str, BuiltIn] = {
    "transfer_to_number": "transfer",
    **dict.fromkeys(("knowledge_base", "knowledge_base_rag"), "knowledge"),
    **dict.fromkeys(("end_call", "transfer_to_agent", "skip_turn", "update_state"), "other"),
    **dict.fromkeys(("language_detection", "voicemail_detection"), "other"),
    **dict.fromkeys(("play_keypad_touch_tone", "start_procedure", "end_procedure"), "other"),
}
_STEP_TYPES = ("edge", "max_iterations_exceeded", "nested_tools")
_OWN_KEYS = frozenset({"time_in_call_secs", "tool_results", "conversation_turn_metrics"})
_READ_KEYS = frozenset({"role", "message", "tool_calls", "tool_results", "multivoice_message"})
_WORDLESS_KEYS = ("interrupted", "original_message", "platform_event", "reasoning")
"""With any of these, an entry that has no words and no tools is known to have had none."""
_UNKEPT_VARIABLES = ("secret__", "system__conversation_history")
_CLIENT_DATA = "conversation_initiation_client_data"


class ToolRequest(Payload):
    """`tool_details` is left unread on purpose: its headers can hold an API key."""

    request_id: str = ""
    tool_name: str = ""
    type: str = ""
    params_as_json: Any = None


class ToolResult(Payload):
    request_id: str = ""
    tool_name: str = ""
    type: str = ""
    result_value: Any = None
    result: Any = None
    raw_error_message: str = ""
    is_error: bool = False
    is_blocked: bool = False
    tool_latency_secs: float = Field(0, ge=0, le=86_400)

    @cached_property
    def body(self) -> Any:
        value = self.result if self.result_value is None else decoded(self.result_value)
        return (self.raw_error_message or None) if value is None else value


class WorkflowStep(Payload):
    type: str = ""
    requests: list[ToolRequest] = []
    results: list[ToolResult] = []


class Workflow(Payload):
    steps: list[WorkflowStep] = []


class Entry(Payload):
    role: str = ""
    message: str = ""
    time_in_call_secs: float | None = None
    interrupted: bool = False
    voices: list[dict[str, Any]] | None = under("multivoice_message.parts")
    contextual_update_info: Any = None
    file_input: Any = None
    file_inputs: Any = None
    tool_calls: tuple[ToolRequest, ...] = ()
    tool_results: tuple[ToolResult, ...] = ()
    conversation_turn_metrics: dict[str, Any] = Field(default_factory=dict)
    version_id: str | None = under("agent_metadata.version_id")

    def seconds(self, name: str) -> float | None:
        """A metric, whether or not it sits under a `metrics` key."""
        metrics = self.conversation_turn_metrics.get("metrics") or self.conversation_turn_metrics
        elapsed = as_object(as_object(metrics).get(name)).get("elapsed_time")
        return elapsed if isinstance(elapsed, int | float) and 0 <= elapsed <= 86_400 else None


class Metadata(Payload):
    start_time_unix_secs: Moment | None = None
    call_duration_secs: float | None = None
    termination_reason: str = ""
    error: dict[str, Any] = {}
    main_language: str = ""
    phone_call: dict[str, Any] = {}
    deleted_at: Any = under("deletion_settings.deleted_transcript_at_time_unix_secs")


class Conversation(Payload):
    conversation_id: str
    agent_id: str = ""
    version_id: str = ""
    status: str = "done"
    transcript: list[Any] | None = None
    user_message_count: int = 0
    agent_message_count: int = 0
    metadata: Metadata = Metadata()
    summary: str | None = under("analysis.transcript_summary")
    variables: dict[str, Any] | None = under(f"{_CLIENT_DATA}.dynamic_variables")
    prompt: Any = under(f"{_CLIENT_DATA}.conversation_config_override.agent.prompt.prompt")


def recognises(data: dict[str, Any]) -> bool:
    if "type" in data and isinstance(data.get("data"), dict):
        return "conversation_id" in data["data"] or "event_timestamp" in data
    if "conversation_id" not in data or "turns" in data or "messages" in data:
        return False
    entries = data.get("transcript")
    if isinstance(entries, list) and entries and isinstance(entries[0], dict):
        others = ("text", "content", "secondsFromStart")
        return "role" in entries[0] and entries[0].keys().isdisjoint(others)
    if isinstance(entries, str) and entries:
        return False
    lists = (value for value in data.values() if isinstance(value, list))
    return "agent_id" in data and not any(is_message(x) for value in lists for x in value[:1])


def made(keys: set[str], roles: set[str]) -> bool:
    return not keys.isdisjoint(_OWN_KEYS) and keys.isdisjoint(("content", "text"))


def read(data: dict[str, Any]) -> Call:
    conversation = _finished_conversation(data)
    entries, metadata = conversation.transcript or [], conversation.metadata
    phone, variables = metadata.phone_call, conversation.variables or {}
    draft = transcribe(entries)
    draft.records_tools |= bool(conversation.agent_id)
    counted = {"caller": conversation.user_message_count, "agent": conversation.agent_message_count}
    was_deleted = not entries and bool(any(counted.values()) or metadata.deleted_at)
    for side in ("agent", "caller") if entries else ():
        if counted[side] > 0 and all(turn["speaker"] != side for turn in draft.turns):
            draft.miss("messages that were counted but left out", side, counted[side])
    draft.instruct(text_in(conversation.prompt))
    call_sid = phone.get("call_sid") or variables.get("system__call_sid")
    ended = metadata.termination_reason or str(metadata.error.get("reason") or "")
    failed = conversation.status == "failed"
    is_agent_fault = failed and end_reason_of(ended) != EndReason.DROPPED
    return draft.finish(
        id=conversation.conversation_id,
        started_at=metadata.start_time_unix_secs,
        duration_s=metadata.call_duration_secs,
        agent_version=conversation.version_id,
        caller=phone.get("external_number") or variables.get("system__caller_id"),
        aliases=[call_sid] if call_sid else [],
        ended=ended,
        end_reason=EndReason.AGENT_ERROR if is_agent_fault else None,
        transcript_withheld=was_deleted or (conversation.transcript is None and not failed),
        variables={k: v for k, v in variables.items() if not k.startswith(_UNKEPT_VARIABLES)},
        language=language_of(*_languages_switched_to(draft), metadata.main_language),
        direction=direction_of(phone.get("direction")),
        metadata={
            "source": "elevenlabs",
            "agent_id": conversation.agent_id,
            "direction": phone.get("direction"),
            "language": metadata.main_language,
            "summary": conversation.summary,
            "error": metadata.error,
        },
    )


def _languages_switched_to(draft: CallBuilder) -> Iterator[object]:
    for tool_call in reversed(draft.tool_calls):
        if tool_call["name"] == "language_detection" and isinstance(tool_call["arguments"], dict):
            yield tool_call["arguments"].get("language")


def _finished_conversation(data: dict[str, Any]) -> Conversation:
    if "conversation_id" not in data:
        kind, data = str(data.get("type"))[:60], data.get("data", {})
        if kind != "post_call_transcription":
            what = NOT_CALLS.get(kind, "an event that holds no transcript we can read")
            raise NotACallError(f"not a call: this ElevenLabs {kind} body is {what}")
    if data.keys().isdisjoint(("transcript", "metadata")):
        raise NotACallError(
            "not a call: this ElevenLabs record has no transcript. Fetch the whole conversation"
        )
    conversation = Conversation.model_validate(data)
    if conversation.status in UNFINISHED:
        raise NotACallError(
            f"this ElevenLabs conversation is still {conversation.status}. "
            "Fetch it again when it is done"
        )
    return conversation


def transcribe(entries: Sequence[Any]) -> CallBuilder:
    """Array order is kept, because the timestamps are whole seconds and can run backwards."""
    draft = CallBuilder(records_tools=False)
    caller_has_spoken, tool_seconds, measured = False, 0.0, None
    read = list(draft.items(Entry, entries))
    wrappers = {r.request_id for e, _ in read for r in e.tool_results if _is_plumbing(r)}
    for entry, raw in read:
        role, words = role_of(entry.role), entry.message.strip() or text_in(entry.voices)
        draft.records_tools |= "tool_calls" in raw or "tool_results" in raw
        if entry.version_id:
            draft.details.setdefault("agent_version", entry.version_id)
        if (seconds := entry.seconds(RESPONSE_TIME)) is not None:
            measured = seconds
        _note_stages(draft, entry)
        if role == "system" or entry.contextual_update_info:
            draft.note(words)
        elif role is None:
            draft.miss_kind(entry.role)
        elif words:
            is_reply = role == "agent" and caller_has_spoken
            draft.say(
                role,
                words,
                at_s=entry.time_in_call_secs and max(entry.time_in_call_secs, 0),
                interrupted=entry.interrupted,
                **(_latency(entry, measured, tool_seconds) if is_reply else {}),
            )
            caller_has_spoken |= role == "caller"
            tool_seconds, measured = 0, None
        elif not (entry.file_input or entry.file_inputs):
            is_whole = "message" in raw or any(
                map(raw.get, ("tool_calls", "tool_results", *_WORDLESS_KEYS))
            )
            draft.check_wordless(raw, role, _READ_KEYS, may_be_bare=is_whole)
        if entry.file_input or entry.file_inputs:
            draft.miss("attached files", "caller")
        if entry.tool_calls or entry.tool_results:
            _add_tools(draft, entry.tool_calls, entry.tool_results, wrappers)
            tool_seconds += max(
                (result.tool_latency_secs for result in entry.tool_results), default=0
            )
    draft.settle("end_call")
    return draft


def _note_stages(draft: CallBuilder, entry: Entry) -> None:
    for name, part in STAGES.items() if entry.conversation_turn_metrics else ():
        draft.took(part, entry.seconds(name), unit_ms=1000)


def _latency(entry: Entry, measured: float | None, tool_seconds: float) -> dict[str, Any]:
    if measured is not None:
        return {"latency_ms": round(measured * 1000)}
    parts = [part for part in map(entry.seconds, RESPONSE_TIME_PARTS) if part is not None]
    if not parts:
        return {}
    return {"latency_ms": round((sum(parts) + tool_seconds) * 1000), "latency_is_lower_bound": True}


def _add_tools(
    draft: CallBuilder,
    requests: Sequence[ToolRequest],
    results: Sequence[ToolResult],
    wrappers: set[str],
    depth: int = 0,
) -> None:
    if depth > MAX_WORKFLOW_DEPTH:
        raise InputError(f"workflows are nested more than {MAX_WORKFLOW_DEPTH} levels deep")
    for request in requests:
        if request.request_id not in wrappers:
            draft.request(request.tool_name, request.params_as_json, request.request_id)
            _note_system_tool(draft, request)
    for result in results:
        if result.type == "workflow" and not result.is_error and not _workflow_in(result):
            draft.miss("workflow steps that were left out", "tools")
        for step in _steps(result):
            if step.type not in _STEP_TYPES or (step.type == "nested_tools" and not step.results):
                draft.miss("workflow steps in a form that is not known", "tools")
            inner = {nested.request_id for nested in step.results if _is_plumbing(nested)}
            _add_tools(draft, step.requests, step.results, inner, depth + 1)
        if not _is_plumbing(result):
            body = result.body
            refused = isinstance(body, dict) and str(body.get("result_type")).endswith("_error")
            _note_system_tool(draft, result)
            draft.answer(
                result.request_id,
                body,
                name=result.tool_name,
                succeeded=not (result.is_error or result.is_blocked or refused),
                latency_ms=round(result.tool_latency_secs * 1000) or None,
            )


def _note_system_tool(draft: CallBuilder, tool: ToolRequest | ToolResult) -> None:
    """A system tool can be renamed, but the type of its result still says which one it is."""
    if tool.type not in ("system", ""):
        return
    body = tool.body if isinstance(tool, ToolResult) else None
    result_type = str(body.get("result_type")) if isinstance(body, dict) else ""
    kind = next((name for name in SYSTEM_TOOLS if result_type.startswith(name)), tool.tool_name)
    if kind in SYSTEM_TOOLS:
        draft.describe(tool.tool_name, built_in=SYSTEM_TOOLS[kind])
    elif tool.type == "system" and isinstance(tool, ToolResult):
        draft.describe(tool.tool_name, built_in="other")


def _steps(result: ToolResult) -> Iterator[WorkflowStep]:
    if result.type == "workflow" and (body := _workflow_in(result)):
        yield from Workflow.model_validate(body).steps


def _workflow_in(result: ToolResult) -> dict[str, Any] | None:
    copies = (result.result, result.body)
    return next((body for body in copies if isinstance(body, dict) and "steps" in body), None)


def _is_plumbing(result: ToolResult) -> bool:
    """A workflow's wrapper, or a move between its nodes: neither does anything for the caller."""
    if result.type == "workflow":
        return not result.is_error or any(_steps(result))
    if result.tool_name != "transfer_to_agent" or not isinstance(body := result.body, dict):
        return False
    return "to_agent" in body and body["to_agent"] == body.get("from_agent")
