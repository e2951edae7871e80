"""Chat logs: OpenAI Chat, OpenAI Responses and Anthropic Messages, which logs often mix."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from scoring.call import Call, Speaker
from scoring.errors import InputError
from scoring.formats import briefing, native
from scoring.formats.draft import Draft
from scoring.formats.payload import MAX_ENTRIES, Payload
from scoring.formats.words import role_of

LIST_KEYS = ("messages", "conversation", "input", "items", "history")
SPOKEN_PARTS = frozenset({"text", "input_text", "output_text", "refusal", "audio", "input_audio"})


class Function(Payload):
    name: str = ""
    arguments: Any = None


class ToolRequest(Function):
    id: str = ""
    function: Function | None = Field(None, validation_alias=AliasChoices("function", "custom"))


class Part(Payload):
    type: str = "text"
    text: str = Field("", validation_alias=AliasChoices("text", "refusal", "transcript"))
    id: str = Field("", validation_alias=AliasChoices("tool_use_id", "id"))
    name: str = ""
    input: Any = None
    content: Any = None
    is_error: bool = False
    status: str = ""


def _as_parts(content: object) -> object:
    parts = content if isinstance(content, list) else [content]
    return [{"text": str(part)} if isinstance(part, str | int | float) else part for part in parts]


class Message(Function):
    role: str = ""
    type: str = "message"
    content: Any = Field(
        None, validation_alias=AliasChoices("content", "output", "refusal", "text")
    )
    tool_calls: list[ToolRequest] = []
    function_call: Function | None = None
    call_id: str = Field("", validation_alias=AliasChoices("tool_call_id", "call_id", "id"))
    error: Any = Field(None, validation_alias=AliasChoices("error", "is_error"))
    status: str = ""
    instructions: Any = None
    created_at: Any = None


class _Content(Payload):
    content: Annotated[list[Part], BeforeValidator(_as_parts)] = []


class Log(Payload):
    messages: list[Message] = Field(max_length=MAX_ENTRIES)


def is_message(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    if "role" in entry:
        return not entry.keys().isdisjoint(("content", "tool_calls", "function_call"))
    return str(entry.get("type")).startswith(("function_call", "custom_tool_call", "reasoning"))


def messages_in(data: dict[str, Any]) -> list[Any] | None:
    """A log's messages. A stored request keeps the model's last reply beside them."""
    for key in LIST_KEYS:
        entries = data.get(key)
        if isinstance(entries, list) and any(map(is_message, entries[:3])):
            reply = data.get("output")
            return entries + reply if isinstance(reply, list) else entries
    return None


def read(data: dict[str, Any], messages: list[Any]) -> Call:
    """Keys of our own format beside the messages, such as `started_at`, are read too."""
    draft = Draft()
    log = Log.model_validate({"messages": messages}).messages
    add_messages(draft, log)
    beside = {key: value for key, value in data.items() if key not in (*LIST_KEYS, "output")}
    beside["system_prompts"] = system_prompts(log)
    tool_calls = draft.tool_calls or data.get("tool_calls") or []
    fields = {**beside, "turns": draft.turns, "tool_calls": tool_calls}
    if began := next((message.created_at for message in log if message.created_at), None):
        fields.setdefault("started_at", began)
    return native.read(fields, prompt=draft.instructions)


def system_prompts(messages: list[Message]) -> list[Any]:
    """Not turns, but they tell apart two runs in which the same words were said."""
    return [message.content for message in messages if role_of(message.role) == "system"]


def add_messages(draft: Draft, messages: list[Message]) -> None:
    times = [m.created_at for m in messages if isinstance(m.created_at, int | float)]
    for number, message in enumerate(messages, 1):
        role, said = role_of(message.role), len(draft.turns)
        draft.instruct(
            briefing.text_in(message.content if role == "system" else message.instructions)
        )
        if message.type in ("function_call", "custom_tool_call"):
            draft.request(message.name, message.arguments, message.call_id)
        elif message.type.endswith("_call_output") or message.role.lower() in ("tool", "function"):
            failed = bool(message.error) or message.status in ("error", "failed")
            draft.answer(message.call_id, _body(message.content), name=message.name, failed=failed)
        elif role == "agent" or role == "caller":
            _add_speech_and_tools(draft, role, message)
            if isinstance(message.created_at, int | float):
                for turn in draft.turns[said:]:
                    turn["at_s"] = round(max(message.created_at - times[0], 0), 3)
        elif role is None and (message.role or message.type == "message"):
            raise InputError(
                f"messages[{number}].role {message.role[:40]!r} is not known. "
                "Write user, assistant, system or tool"
            )


def _add_speech_and_tools(draft: Draft, speaker: Speaker, message: Message) -> None:
    spoken: list[str] = []
    for part in _Content(content=message.content).content:
        if part.type in SPOKEN_PARTS:
            spoken.append(part.text)
        elif part.type.endswith("tool_use"):
            draft.say(speaker, "\n".join(spoken))
            spoken.clear()
            draft.request(part.name, part.input, part.id)
        elif part.type.endswith("tool_result") and part.status != "running":
            failed = part.is_error or part.status == "failed"
            draft.answer(part.id, _body(part.content), failed=failed)
    draft.say(speaker, "\n".join(spoken))
    for request in message.tool_calls:
        function = request.function or request
        draft.request(function.name, function.arguments, request.id)
    if message.function_call and not message.tool_calls:
        draft.request(message.function_call.name, message.function_call.arguments)


def _body(content: Any) -> Any:
    """A tool's result, taken out of the text parts that it may be wrapped in."""
    is_wrapped = isinstance(content, list) and all(
        isinstance(part, dict) and str(part.get("type")) in SPOKEN_PARTS for part in content
    )
    return "\n".join(str(p.get("text", "")) for p in content) if content and is_wrapped else content
