"""Chat logs, which often mix their makers' shapes.

OpenAI Chat, Responses, Realtime and the Agents SDK; Anthropic; LiveKit; Pipecat; and the
messages inside OpenTelemetry's GenAI spans.

The last reply may be under `output`, `response` or `choices`. MCP, custom and hosted tools are tool
calls, and Pipecat's `async_tool` message is its tool's result.
"""

import re
from collections.abc import Sequence
from typing import Any

from scoring.call import Speaker
from scoring.formats import briefing
from scoring.formats.builder import NOT_TRANSCRIBED, CallBuilder
from scoring.formats.messages import CONTENT_KEYS, Message, Metrics, Part, Step
from scoring.formats.payload import present, span_of, wait_ms
from scoring.formats.words import role_of
from scoring.tools import decoded
from scoring.values import as_object

SKIPPED_ITEMS = frozenset(
    {"reasoning", "compaction_trigger", "agent_handoff", "mcp_approval_request"}
    | {"mcp_approval_response", "tool_search_call", "tool_search_output"}
)
SETTINGS_ITEMS = frozenset(
    {"agent_config_update", "configuration_update", "mcp_list_tools", "additional_tools"}
)
SKIPPED_PARTS = frozenset(
    {"thinking", "redacted_thinking", "reasoning", "reasoning_text", "cache_breakpoint"}
    | {"mcp_tool_listing", "tool_addition", "tool_removal", "tool_reference", "step-start"}
)
TEXT_PARTS = frozenset({"text", "input_text", "output_text", "refusal"})
AUDIO_PARTS = frozenset({"audio", "input_audio", "output_audio", "audio_content"})

_RESULTS = (
    *("_call_output", "_call_result", "_call_response"),
    *("tool_result", "tool-result", "program_output"),
)
_UNFINISHED = ("running", "in_progress", "calling", "searching", "incomplete")
_LATE_ID = re.compile(r"(.+)_(final|update_\d+)")
"""LiveKit logs a background tool's later results as further calls, under ids like these."""
_TURN_MARKERS = "●◐○✓ \n"
"""Pipecat has the model begin a reply with one, to say whether the caller had finished."""
_READ_KEYS = frozenset({*CONTENT_KEYS, "role", "speaker", "tool_calls", "function_call", "audio"})
_TOOL_KEYS = frozenset({"tool_results", "toolResults", "function_calls", "invalid_tool_calls"})


def transcribe(entries: Sequence[Any], *, flags_errors: bool = False) -> CallBuilder:
    """With `flags_errors`, a result that is not marked as an error is one that worked."""
    return _Log(flags_errors).read(entries)


def replies_in(output: object) -> list[Any]:
    """A model's reply as items, from a response, a list of choices, one message or a string."""
    output = decoded(output)
    if isinstance(output, list):
        if output and all(isinstance(x, dict) and str(x.get("type")) in TEXT_PARTS for x in output):
            return [{"role": "assistant", "content": output}]
        return [item for entry in output for item in replies_in(entry)]
    if not isinstance(output, dict):
        return [] if output in (None, "") else [{"role": "assistant", "content": output}]
    if "role" in output or ("type" in output and "output" not in output):
        return [output]
    if isinstance(choices := output.get("choices") or output.get("candidates"), list) and choices:
        return replies_in(choices[0])
    for key in ("message", "output", "messages", "content"):
        if isinstance(output.get(key), dict | list) and "call_id" not in output:
            return replies_in(output[key])
    return [output if "type" in output else {"role": "assistant", **output}] if output else []


class _Log:
    def __init__(self, flags_errors: bool) -> None:
        self._draft = CallBuilder(records_tools=False)
        self._flags_errors = flags_errors
        self._caller_stopped: float | None = None
        self._asked_at: dict[str, float | None] = {}

    def read(self, entries: Sequence[Any]) -> CallBuilder:
        draft = self._draft
        for message, entry in draft.items(Message, [_unwrapped(entry) for entry in entries]):
            draft.offset(message.time)
            draft.records_tools |= _is_a_whole_history(entry)
            self._add(message, entry)
        draft.records_tools |= bool(draft.tools)
        return draft

    def _add(self, message: Message, entry: dict[str, Any]) -> None:
        draft, kind = self._draft, message.type
        role = role_of(message.role or kind)
        if kind in SETTINGS_ITEMS:
            draft.instruct(briefing.text_in(message.instructions))
            for tool in briefing.tools_in(message.tools):
                draft.describe(**tool)
        elif kind in SKIPPED_ITEMS:
            pass
        elif _is_result(kind) or (message.role or kind).lower() in ("tool", "function"):
            self._add_results(message, entry)
        elif _is_request(kind):
            self._request(message, kind, message.time)
        elif role in ("system", "caller") and self._took_late_result(message.content):
            pass
        elif role == "system":
            draft.instruct(briefing.text_in(message.content))
        elif role is not None:
            self._add_speech_and_tools(role, message, entry)
        else:
            draft.miss_kind(message.role or ("" if kind == "message" else kind))

    def _add_speech_and_tools(self, speaker: Speaker, message: Message, entry: Any) -> None:
        draft, said, asked = self._draft, len(self._draft.turns), len(self._draft.tool_calls)
        content = message.content
        if (words := _only_text(content)) is not None:
            self._say(speaker, words)
        elif content:
            self._add_parts(speaker, content if isinstance(content, list) else [content])
        if len(draft.turns) == said and message.audio:
            self._add_parts(speaker, [{**as_object(message.audio), "type": "audio"}])
        for request in message.tool_calls or ():
            request.add_to(draft)
        if message.function_call and not message.tool_calls:
            message.function_call.add_to(draft)

        if len(draft.turns) > said:
            self._time(draft.turns[said], message)
        elif content == [] and speaker == "caller":
            draft.miss(NOT_TRANSCRIBED, speaker)
        elif not content and not message.audio:
            is_whole = len(draft.tool_calls) > asked or not entry.keys().isdisjoint(CONTENT_KEYS)
            draft.check_wordless(entry, speaker, _READ_KEYS, may_be_bare=is_whole)
        if not _TOOL_KEYS.isdisjoint(entry) and any(map(entry.get, _TOOL_KEYS)):
            draft.miss("tool records in a form that is not known", "tools")

    def _add_parts(self, speaker: Speaker, parts: list[Any]) -> None:
        draft = self._draft
        spoken: list[str] = []
        texts = [{"text": str(p)} if isinstance(p, str | int | float) else p for p in parts]
        for part, entry in draft.items(Part, texts):
            words = part.content if isinstance(part.content, str) else None
            if part.request or _is_request(part.type):
                self._say(speaker, "\n".join(spoken))
                spoken.clear()
                if part.request:
                    part.request.add_to(draft)
                else:
                    self._request(part, part.type, None)
            elif part.reply or _is_result(part.type):
                self._answer_part(part)
            elif part.type in SKIPPED_PARTS or part.thought:
                pass
            elif part.type not in TEXT_PARTS and part.type not in AUDIO_PARTS:
                draft.miss_kind(part.type, speaker)
            elif words and words.strip():
                spoken.append(words)
            elif part.type in TEXT_PARTS:
                is_empty = "" in (entry.get("text"), entry.get("content")) or words is not None
                draft.check_wordless(entry, speaker, ("text", "content"), may_be_bare=is_empty)
            elif isinstance(entry.get("transcript"), str):
                draft.hear_no_words(speaker)
            else:
                draft.miss(NOT_TRANSCRIBED, speaker)
        self._say(speaker, "\n".join(spoken))

    def _say(self, speaker: Speaker, text: str) -> None:
        self._draft.say(speaker, text.lstrip(_TURN_MARKERS) if speaker == "agent" else text)

    def _time(self, turn: dict[str, Any], message: Message) -> None:
        metrics = message.metrics
        at_s = self._draft.offset(message.time or (metrics.started if metrics else None))
        turn["at_s"] = at_s if message.at_s is None else message.at_s
        turn["latency_ms"] = message.latency_ms and round(message.latency_ms)
        if message.interrupted or (turn["speaker"] == "agent" and message.status == "incomplete"):
            self._draft.turns[-1]["interrupted"] = True
        if metrics and turn["speaker"] == "agent" and len(self._draft.turns) > 1:
            turn.update(_wait(metrics, self._caller_stopped))
        self._caller_stopped = metrics.stopped if metrics and turn["speaker"] == "caller" else None
        if metrics:
            self._measure(turn, metrics)

    def _measure(self, turn: dict[str, Any], metrics: Metrics) -> None:
        draft = self._draft
        if metrics.started is not None:
            turn["speech"] = span_of(draft.offset(metrics.started), draft.offset(metrics.stopped))
        draft.took("recognition", metrics.transcription_delay, unit_ms=1000)
        draft.took("model", metrics.llm_node_ttft, unit_ms=1000)
        draft.took("speech", metrics.tts_node_ttfb, unit_ms=1000)

    def _request(self, step: Step, kind: str, time: float | None) -> None:
        draft = self._draft
        if (late := _LATE_ID.fullmatch(step.id)) and late[1] in self._asked_at:
            return
        hosted = briefing.hosted_tool(kind) or (
            briefing.hosted_tool(step.name) if kind.startswith(("server", "hosted")) else None
        )
        is_own = kind.startswith(("function", "custom", "mcp", "tool"))
        name = step.name or ("" if is_own else kind.removesuffix("_call"))
        draft.request(name, step.arguments, step.id)
        self._asked_at[step.id] = time
        if hosted:
            draft.describe(name, built_in=briefing.HOSTED_TOOLS[hosted])
        # MCP's, a hosted tool's and a Realtime history's carry their own result.
        if step.output is not None or step.succeeded is False:
            self._answer(step, step.error or step.output, name=name)
        elif hosted and step.status == "completed":
            draft.answer(step.id, None, name=name, succeeded=True)

    def _add_results(self, message: Message, entry: dict[str, Any]) -> None:
        content = message.content
        if isinstance(content, list) and content and all(map(_is_result_part, content)):
            for part, _ in self._draft.items(Part, content):
                self._answer_part(part)
        elif not self._took_late_result(content):
            body = message.output if content is None else content
            if body is None and not message.error:
                keys = (*CONTENT_KEYS, "output", "result")
                self._draft.check_wordless(entry, "tools", keys, may_be_bare=True)
            self._answer(message, message.error if body is None else body, time=message.time)

    def _answer_part(self, part: Part) -> None:
        step = part.reply or part
        body = step.output if part.content is None else part.content
        # Anthropic leaves `is_error` out of a result that worked.
        self._answer(step, body, affirmed=part.type.endswith("_tool_result"))

    def _answer(
        self,
        step: Step,
        body: Any,
        *,
        name: str = "",
        time: float | None = None,
        affirmed: bool = False,
    ) -> None:
        draft, request_id, is_final = self._draft, step.id, step.status not in _UNFINISHED
        if (late := _LATE_ID.fullmatch(step.id)) and late[1] in self._asked_at:
            request_id, is_final = late[1], late[2] == "final"
            draft.reopen(request_id)
        succeeded = step.succeeded
        tool_call = draft.answer(
            request_id,
            body,
            name=name or step.name,
            succeeded=True if succeeded is None and (affirmed or self._flags_errors) else succeeded,
            latency_ms=wait_ms(self._asked_at.get(request_id), time),
        )
        if not is_final and succeeded is not False:
            tool_call["status"] = "unknown"
            draft.reopen(request_id)
        # This is how the Agents SDK logs a hand-over from one bot to another.
        if isinstance(tool_call["result"], dict) and list(tool_call["result"]) == ["assistant"]:
            draft.describe(tool_call["name"], built_in="other")

    def _took_late_result(self, content: Any) -> bool:
        """Pipecat reports on a background tool in JSON, under any role that the model accepts."""
        text = _only_text(content) or ""
        notice = decoded(text) if "async_tool" in text else content
        if not (isinstance(notice, dict) and notice.get("type") == "async_tool"):
            return False
        request_id, is_final = str(notice.get("tool_call_id")), notice.get("status") == "finished"
        self._draft.reopen(request_id)
        tool_call = self._draft.answer(request_id, notice.get("result"))
        if not is_final:
            tool_call["status"] = "unknown"
        return True


def _only_text(content: Any) -> str | None:
    """Most messages are one part of plain text, and a large import is mostly messages."""
    part = content[0] if isinstance(content, list) and len(content) == 1 else content
    if isinstance(part, dict) and str(part.get("type")) in TEXT_PARTS:
        part = part.get("text")
    return str(part) if isinstance(part, str | int | float) else None


def _wait(metrics: Metrics, caller_stopped: float | None) -> dict[str, Any]:
    if metrics.e2e_latency is not None:
        return present(latency_ms=wait_ms(0, metrics.e2e_latency))
    if (waited := wait_ms(caller_stopped, metrics.started)) is not None:
        return {"latency_ms": waited}
    parts = wait_ms(0, (metrics.llm_node_ttft or 0) + (metrics.tts_node_ttfb or 0))
    return {"latency_ms": parts, "latency_is_lower_bound": True} if parts else {}


def _unwrapped(entry: Any) -> Any:
    """An Agents SDK run item, a LiveKit event and a stored LangChain message each hold one."""
    if isinstance(entry, dict) and "role" not in entry:
        for key in ("raw_item", "rawItem", "item", "message"):
            if isinstance(entry.get(key), dict):
                return entry[key]
        if isinstance(entry.get("data"), dict) and "content" in entry["data"]:
            return {"type": entry.get("type"), **entry["data"]}
    return entry


def _is_a_whole_history(entry: dict[str, Any]) -> bool:
    """A Realtime or LiveKit session keeps its tool calls among its messages, always."""
    return "type" in entry and (
        "itemId" in entry
        or "item_id" in entry
        or entry.get("object") == "realtime.item"
        or ("interrupted" in entry and "id" in entry)
    )


def _is_request(kind: str) -> bool:
    return kind.endswith(("_call", "tool_use", "tool-call")) or kind == "program"


def _is_result(kind: str) -> bool:
    return kind.endswith(_RESULTS)


def _is_result_part(part: object) -> bool:
    return isinstance(part, dict) and _is_result(str(part.get("type")))
