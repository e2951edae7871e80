"""The call format: what every source is read into, and what we export and accept."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, model_validator

from scoring.fingerprint import fingerprint
from scoring.frozen import Frozen
from scoring.storable import JsonObject, JsonValue, Text

RECORDING = "recording"
"""`metadata.source` of a call that callqa transcribed."""
MAX_TURNS = 5_000
MAX_TOOL_CALLS = 5_000
MAX_NAME_LENGTH = 200
MAX_SECONDS = 1_000_000
MAX_SPANS = 10_000
SHORTEST_PAUSE_S = 0.25
OVERLAP_S = 0.5
"""People overlap for less than this at most changes of speaker."""

Speaker = Literal["agent", "caller"]
ToolStatus = Literal["ok", "error", "unknown"]
BuiltIn = Literal["transfer", "knowledge", "availability", "book", "text", "other"]
Name = Annotated[Text, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Milliseconds = Annotated[int, Field(ge=0, le=MAX_SECONDS * 1000)]
LatencyPart = Literal["recognition", "model", "speech"]
Span = tuple[float, float]


def speech_spans(times: Iterable[Span]) -> tuple[Span, ...] | None:
    """From the start and end of each word or phrase: in order, and joined where no pause is heard.

    Impossible times are passed over. None if no others are left.
    """
    spans: list[Span] = []
    for start, end in sorted((round(start, 3), round(end, 3)) for start, end in times):
        if not 0 <= start < end <= MAX_SECONDS:
            continue
        if spans and (start - spans[-1][1] < SHORTEST_PAUSE_S or len(spans) == MAX_SPANS):
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((start, end))
    return tuple(spans) or None


def _checked_spans(times: tuple[Span, ...]) -> tuple[Span, ...] | None:
    if any(end < start for start, end in times):
        raise ValueError("each span is [start, end] in seconds, and cannot end before it starts")
    return speech_spans(times)


Spans = Annotated[
    tuple[tuple[Seconds, Seconds], ...], Field(max_length=MAX_SPANS), AfterValidator(_checked_spans)
]


class EndReason(StrEnum):
    """The endings that scoring understands. A source's other words are kept as they came."""

    CALLER_HUNG_UP = "caller_hung_up"
    AGENT_HUNG_UP = "agent_hung_up"
    TRANSFERRED = "transferred"
    SILENCE = "silence_timeout"
    AGENT_ERROR = "agent_error"
    DROPPED = "dropped"


class _Record(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Turn(_Record):
    speaker: Speaker = Field(
        description="`user`, `customer`, `client` and `human` are read as the caller, and "
        "`assistant`, `bot`, `ai` and `model` as the agent."
    )
    text: Text = Field(description="`...` is silence.")
    at_s: Seconds | None = Field(default=None, description="Seconds into the call.")
    latency_ms: Milliseconds | None = Field(
        default=None, description="How long the agent took to reply."
    )
    latency_is_lower_bound: bool = Field(
        default=False, description="The wait may have been longer."
    )
    interrupted: bool = Field(default=False, description="The other side broke in.")
    speech: Spans | None = Field(
        default=None, description="When the speaker was heard: each start and end, in seconds."
    )

    @property
    def start_s(self) -> float | None:
        return self.speech[0][0] if self.speech else self.at_s

    @property
    def is_silence(self) -> bool:
        return not self.text.strip(" .…\t\r\n")


class ToolCall(_Record):
    name: Name
    after_turn: int = Field(default=0, ge=0, description="0 means before the first turn.")
    arguments: JsonValue = Field(default_factory=dict)
    result: JsonValue = None
    status: ToolStatus = Field(
        default="ok", description="An `error` did nothing. An `unknown` write may have landed."
    )
    attempts: int = Field(default=1, ge=1, le=1000, description="How often it was tried.")
    latency_ms: Milliseconds | None = None
    id: Name | None = Field(default=None, description="The source's id. It may repeat.")
    reported_by: Literal["platform", "service"] = "platform"
    key: Name | None = Field(
        default=None, description="Its lasting identity, if only the user's service recorded it."
    )


class ToolSpec(_Record):
    """A tool that the agent had, as its platform describes it."""

    name: Name
    description: Text = ""
    built_in: BuiltIn | None = Field(default=None, description="For a platform's own tool.")


class Unread(_Record):
    """Items of the source that could not be read, and whose they may have been."""

    what: Name
    side: Literal["agent", "caller", "tools", "unknown"] = Field(
        description="Where it could have come from."
    )
    count: int = Field(default=1, ge=1)


class TelephonyEvent(_Record):
    """What the carrier saw: the state of the call's own leg, or the result of a transfer."""

    kind: Literal["status", "transfer"]
    status: Name = Field(description="In Twilio's words, or `not-bridged`.")
    at: AwareDatetime | None = None
    duration_s: Seconds | None = None


class Call(_Record):
    """One conversation. Turns and tool calls are numbered from 1, in order."""

    id: Name = Field(description="Without one, a call is named by a hash of its content.")
    turns: tuple[Turn, ...] = Field(
        max_length=MAX_TURNS, description="What was said, numbered from 1."
    )
    tool_calls: tuple[ToolCall, ...] | None = Field(
        default=None,
        max_length=MAX_TOOL_CALLS,
        description="Empty: none happened. Missing: the source does not record them.",
    )
    tool_calls_partial: bool = Field(
        default=False, description="Others may have happened, so an absent one proves nothing."
    )
    started_at: AwareDatetime | None = Field(
        default=None,
        description="A date and time, or epoch seconds or milliseconds. UTC unless it names a "
        "zone.",
    )
    duration_s: Seconds | None = None
    agent_version: Name | None = Field(
        default=None, description="The version of the agent that answered."
    )
    caller: Name | None = Field(default=None, description="The caller's number.")
    intent: Name | None = Field(default=None, description="Why they called, if the source says.")
    outcome: Name | None = Field(
        default=None, description="How it ended, if the source says. Records overrule it."
    )
    end_reason: Text | None = Field(
        default=None,
        description="Other words are mapped where they tell, and kept in "
        "`metadata.source_end_reason`.",
    )
    aliases: tuple[Name, ...] = Field(default=(), description="Other ids, such as a CallSid.")
    telephony: tuple[TelephonyEvent, ...] = Field(
        default=(), description="What happened on the line."
    )
    transcript_withheld: bool = Field(
        default=False, description="The call is not scorable, and not one in which nobody spoke."
    )
    unread: tuple[Unread, ...] = Field(default=(), description="What a reader could not read.")
    instructions: Text | None = Field(default=None, description="The agent's system prompt.")
    tools: tuple[ToolSpec, ...] = Field(
        default=(),
        description="The tools that the agent had. A list as OpenAI or Anthropic take it is "
        "read too.",
    )
    variables: JsonObject = Field(
        default_factory=dict, description="The values that the platform gave the agent."
    )
    language: Name | None = Field(default=None, description="A BCP 47 tag. Detected if absent.")
    direction: Literal["inbound", "outbound"] | None = None
    one_channel: bool = Field(
        default=False, description="The turns' speech was timed in a mix, which hides overlaps."
    )
    latency_parts_ms: dict[LatencyPart, Milliseconds] = Field(
        default_factory=dict, description="The platform's median for each stage of a response."
    )
    metadata: JsonObject = Field(
        default_factory=dict, description="Kept and shown, and never sent to a judge."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for number, tool_call in self.numbered_tool_calls():
            if tool_call.after_turn > len(self.turns):
                raise ValueError(
                    f"tool call {number} follows turn {tool_call.after_turn}, "
                    f"but the call has {len(self.turns)} turns"
                )
        return self

    def numbered_turns(self) -> Iterator[tuple[int, Turn]]:
        return enumerate(self.turns, start=1)

    def numbered_tool_calls(self) -> Iterator[tuple[int, ToolCall]]:
        return enumerate(self.tool_calls or (), start=1)

    def transcript_fingerprint(self) -> str:
        """Equal for two copies of one conversation, whatever else came with each."""
        return fingerprint([(turn.speaker, turn.text) for turn in self.turns])

    def to_json(self) -> dict[str, Any]:
        """The call as we export it, without the keys that say nothing."""
        data = self.model_dump(mode="json", exclude_defaults=True)
        # Other programs read these three, so they are spelled out even at their defaults.
        for entry, tool in zip(data.get("tool_calls", ()), self.tool_calls or (), strict=True):
            entry.update(after_turn=tool.after_turn, arguments=tool.arguments, status=tool.status)
        return data
