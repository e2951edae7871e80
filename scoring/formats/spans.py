"""The steps of a trace, from Langfuse, OpenTelemetry or the OpenAI Agents SDK."""

import re
from dataclasses import dataclass, field
from typing import Any

from scoring.formats.payload import epoch_of
from scoring.tools import decoded
from scoring.values import as_object, listed_objects

_LISTED = re.compile(r"gen_ai\.(prompt|completion)\.(\d+)\.(?:tool_calls\.(\d+)\.)?(?:\w+\.)?(\w+)")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_INPUTS = ("gen_ai.input.messages", "langfuse.observation.input", "gen_ai.prompt", "input")
_OUTPUTS = ("gen_ai.output.messages", "langfuse.observation.output", "gen_ai.completion", "output")
_CONVERSATIONS = ("gen_ai.conversation.id", "conversation.id", "session.id", "langfuse.session.id")
_OBSERVATIONS = {
    "GENERATION": "model",
    "TOOL": "tool",
    **dict.fromkeys(("SPAN", "EVENT", "AGENT", "CHAIN", "RETRIEVER"), "other"),
    **dict.fromkeys(("EVALUATOR", "EMBEDDING", "GUARDRAIL"), "other"),
}
_NOT_CHAT = ("embeddings", "retrieval", "stt", "tts", "invoke_agent", "invoke_workflow")


@dataclass(slots=True)
class Span:
    trace: str
    id: str = ""
    kind: str = "other"
    """`model`, `tool`, `other` for a step that only holds others, or `unread`."""
    session: str = ""
    start: float | None = None
    name: str = ""
    input: Any = None
    output: Any = None
    error: str | None = None
    call_id: str = ""
    briefing: dict[str, Any] = field(default_factory=dict)
    is_row: bool = False
    """It came alone, as a row of an export of observations, without the rest of its trace."""


def recognises(data: dict[str, Any]) -> bool:
    if "resourceSpans" in data or "resource_spans" in data or "span_data" in data:
        return True
    if isinstance(data.get("observations"), list) or "htmlPath" in data:
        return True
    if "attributes" in data:
        return not data.keys().isdisjoint(("context", "spanId", "span_id"))
    has_trace = "traceId" in data or "trace_id" in data
    return data.get("object") == "trace" or (has_trace and str(data.get("type")).isupper())


def spans_in(data: dict[str, Any]) -> list[Span]:
    if resources := data.get("resourceSpans") or data.get("resource_spans"):
        scopes = (
            one.get("scopeSpans") or one.get("scope_spans") for one in listed_objects(resources)
        )
        lists = (scope.get("spans") for listed in scopes for scope in listed_objects(listed))
        return _batch([span for spans in lists if isinstance(spans, list) for span in spans])
    if "span_data" in data or data.get("object") == "trace":
        return [_agents_sdk(data)]
    if "attributes" in data:
        return [_open_telemetry(data)]
    if "observations" not in data and "htmlPath" not in data:
        return [_observation(data, "", is_row=True)]
    trace = as_object(data.get("trace")) or data
    root = _observation({**trace, "traceId": trace.get("id"), "type": "SPAN"}, "")
    listed = data.get("observations")
    # A list of traces gives only the ids of their observations.
    steps = [one for one in listed if not isinstance(one, str)] if isinstance(listed, list) else []
    return [root, *(_observation(as_object(one), root.trace) for one in steps)]


def _batch(entries: list[Any]) -> list[Span]:
    """A span that cannot be read could be from any in its batch, so it counts against each."""
    named = [
        entry
        for entry in listed_objects(entries)
        if isinstance(_first(entry, "traceId", "trace_id"), str)
        and isinstance(entry.get("attributes", []), list)
    ]
    spans = [_open_telemetry(entry) for entry in named]
    strays = range(len(entries) - len(named))
    traces = dict.fromkeys(span.trace for span in spans)
    return spans + [Span(trace, kind="unread") for trace in traces for _ in strays]


def _observation(data: dict[str, Any], trace: str, *, is_row: bool = False) -> Span:
    failed = data.get("level") == "ERROR"
    metadata = as_object(decoded(data.get("metadata")))
    return Span(
        trace=trace or _text(data, "traceId", "trace_id"),
        id=_text(data, "id"),
        kind=_OBSERVATIONS.get(str(data.get("type")).upper(), "unread"),
        session=_text(data, "sessionId", "session_id"),
        start=epoch_of(_first(data, "startTime", "start_time", "timestamp")),
        name=_text(data, "name"),
        input=data.get("input"),
        output=data.get("output"),
        error=_text(data, "statusMessage", "status_message") if failed else None,
        call_id=_text(metadata, "tool_call_id", "call_id"),
        briefing={"tools": metadata.get("tools")},
        is_row=is_row,
    )


def _agents_sdk(data: dict[str, Any]) -> Span:
    step, error = as_object(data.get("span_data")), as_object(data.get("error"))
    is_model = step.get("type") in ("generation", "response")
    return Span(
        trace=_text(data, "trace_id", "id"),
        id=_text(data, "id"),
        kind="model" if is_model else "tool" if step.get("type") == "function" else "other",
        session=_text(data, "group_id"),
        start=epoch_of(data.get("started_at")),
        name=_text(step, "name"),
        input=step.get("input"),
        output=step.get("output"),
        error=_text(error, "message") if error else None,
        briefing={"tools": step.get("tools")},
    )


def _open_telemetry(data: dict[str, Any]) -> Span:
    about, status = _attributes(data.get("attributes")), as_object(data.get("status"))
    operation = _text(about, "gen_ai.operation.name", "langfuse.observation.type")
    code = _text(status, "code", "status_code")
    failed = code == "2" or code.endswith("ERROR") or about.get("lk.function_tool.is_error") is True
    span = Span(
        trace=_text(data, "traceId", "trace_id")
        or _text(as_object(data.get("context")), "trace_id"),
        id=_text(data, "spanId", "span_id"),
        session=_text(about, *_CONVERSATIONS),
        start=epoch_of(_first(data, "startTimeUnixNano", "start_time_unix_nano", "start_time")),
        name=_text(about, "gen_ai.tool.name", "lk.function_tool.name") or _text(data, "name"),
    )
    if failed or "error.type" in about:
        span.error = _text(status, "message", "description") or _text(about, "error.type")
    if operation in ("execute_tool", "tool") or "lk.function_tool.name" in about:
        span.kind = "tool"
        span.call_id = _text(about, "gen_ai.tool.call.id", "lk.function_tool.id")
        span.input = _first(about, "gen_ai.tool.call.arguments", *_livekit("arguments"), *_INPUTS)
        span.output = _first(about, "gen_ai.tool.call.result", *_livekit("output"), *_OUTPUTS)
        return span
    listed = _listed_messages(about)
    for event in listed_objects(data.get("events")):
        name, details = _text(event, "name"), _attributes(event.get("attributes"))
        if found := _MESSAGE_EVENT.fullmatch(name):
            listed["prompt"].append({"role": found[1], **_with_requests(details)})
        elif name == "gen_ai.choice":
            listed["completion"].append(_with_requests(details))
        else:
            about = details | about
    span.input = _first(about, *_INPUTS) or listed["prompt"]
    span.output = _first(about, *_OUTPUTS) or listed["completion"]
    span.briefing = {
        "instructions": decoded(about.get("gen_ai.system_instructions")),
        "tools": _first(about, "gen_ai.tool.definitions", "tools"),
    }
    is_model = bool(operation or span.input) and operation not in (*_NOT_CHAT, "span", "agent")
    is_blank = not about and (not span.name or span.name.startswith(("chat", "execute_tool")))
    span.kind = "model" if is_model else "unread" if is_blank else "other"
    return span


def _livekit(key: str) -> tuple[str, str]:
    return f"lk.pii.function_tool.{key}", f"lk.function_tool.{key}"


def _with_requests(message: dict[str, Any]) -> dict[str, Any]:
    """An attribute cannot hold objects, so an event lists its tool calls as JSON strings."""
    requests = message.get("tool_calls")
    if isinstance(requests, list):
        return message | {"tool_calls": [decoded(request) for request in requests]}
    return message


def _listed_messages(about: dict[str, Any]) -> dict[str, list[Any]]:
    """Messages as older instrumentation spells them: `gen_ai.prompt.0.content` and so on."""
    messages: dict[tuple[str, int], dict[str, Any]] = {}
    requests: dict[tuple[str, int, str], dict[str, Any]] = {}
    for key, value in about.items():
        if found := _LISTED.fullmatch(key):
            place = found[1], int(found[2][:9])
            holder = messages.setdefault(place, {})
            if found[3] and (*place, found[3]) not in requests:
                holder.setdefault("tool_calls", []).append(
                    requests.setdefault((*place, found[3]), {})
                )
            (requests[*place, found[3]] if found[3] else holder)[found[4]] = value
    return {
        side: [messages[place] for place in sorted(messages) if place[0] == side]
        for side in ("prompt", "completion")
    }


def _attributes(attributes: object) -> dict[str, Any]:
    if isinstance(attributes, dict):
        return attributes
    return {str(pair.get("key")): _value(pair.get("value")) for pair in listed_objects(attributes)}


def _value(typed: object) -> Any:
    """OTLP writes each value inside an object that names its type."""
    kind, value = next(iter(as_object(typed).items()), ("", None))
    if kind.startswith("array"):
        return [_value(item) for item in listed_objects(as_object(value).get("values"))]
    return _attributes(as_object(value).get("values")) if kind.startswith("kvlist") else value


def _first(data: dict[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if data.get(key) not in (None, "")), None)


def _text(data: dict[str, Any], *keys: str) -> str:
    value = _first(data, *keys)
    return "" if value is None else str(value)
