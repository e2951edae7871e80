"""The shapes of a chat log's messages, under each name that a framework gives their keys."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from scoring.formats.builder import CallBuilder
from scoring.formats.payload import Epoch, Payload, under
from scoring.formats.words import role_of
from scoring.tools import decoded

CONTENT_KEYS = ("content", "parts", "text", "message", "transcript", "utterance", "refusal")
ID_KEYS = ("tool_call_id", "toolCallId", "tool_use_id", "call_id", "callId", "id", "item_id")
TIME_KEYS = ("created_at", "createdAt", "timestamp", "created_timestamp")
TOOL_KEYS = frozenset({"tool_calls", "toolCalls", "tool_results", "function_call", "tool_call_id"})
_ARGUMENT_KEYS = ("arguments", "args", "input", "action", "queries", "code")


class Function(Payload):
    name: str = under("name", "toolName", "tool_name", default="")
    arguments: Any = under(*_ARGUMENT_KEYS)


class ToolRequest(Function):
    id: str = ""
    function: Function | None = under("function", "custom")

    def add_to(self, draft: CallBuilder) -> None:
        function = self.function or self
        draft.request(function.name, function.arguments, self.id)


class Step(Function):
    """What a message and a part of one share: either can be a tool's call or its result."""

    id: str = under(*ID_KEYS, "itemId", default="")
    output: Any = under("output", "result", "response", "results")
    error: Any = None
    is_error: bool | None = under("is_error", "isError")
    status: str = ""

    @property
    def succeeded(self) -> bool | None:
        """An item's `completed` only says that it is whole, so it is no word of success."""
        if self.error or self.is_error or self.status in ("error", "failed"):
            return False
        return True if self.is_error is False or self.status == "success" else None


class Part(Step):
    type: str = "text"
    content: Any = under("text", "refusal", "transcript", "content")
    request: ToolRequest | None = under("function_call", "functionCall")
    reply: Step | None = under("function_response", "functionResponse")
    thought: bool = False


class Metrics(Payload):
    """LiveKit's, in seconds."""

    e2e_latency: float | None = under("e2e_latency", "e2eLatency")
    started: Epoch = under("started_speaking_at", "startedSpeakingAt")
    stopped: Epoch = under("stopped_speaking_at", "stoppedSpeakingAt")
    transcription_delay: Any = under("transcription_delay", "transcriptionDelay")
    llm_node_ttft: float | None = under("llm_node_ttft", "llmNodeTtft")
    tts_node_ttfb: float | None = under("tts_node_ttfb", "ttsNodeTtfb")


class Message(Step):
    role: str = under("role", "speaker", "sender", default="")
    type: str = "message"
    content: Any = under(*CONTENT_KEYS)
    audio: Any = None
    tool_calls: Annotated[list[ToolRequest] | None, BeforeValidator(decoded)] = under(
        "tool_calls", "toolCalls"
    )
    function_call: ToolRequest | None = None
    time: Epoch = under(*TIME_KEYS)
    at_s: float | None = Field(None, ge=0)
    latency_ms: float | None = Field(None, ge=0)
    interrupted: bool = False
    metrics: Metrics | None = None
    instructions: Any = None
    tools: Any = under("tools", "tools_added", "toolsAdded")


def is_message(entry: object) -> bool:
    """Whether it looks like one item of a conversation, from any source that has roles."""
    if not isinstance(entry, dict):
        return False
    if isinstance(entry.get("role") or entry.get("speaker") or entry.get("sender"), str):
        marks = ("audio", "time_in_call_secs", "digit", "new_node_id")
        return not entry.keys().isdisjoint((*CONTENT_KEYS, *TOOL_KEYS, *marks))
    kind = str(entry.get("type"))
    return (
        kind.startswith(("function_call", "custom_tool_call", "reasoning", "mcp_", "agent_handoff"))
        or (role_of(kind) is not None and not entry.keys().isdisjoint(("content", "data")))
        or not entry.keys().isdisjoint(("raw_item", "rawItem"))
    )
