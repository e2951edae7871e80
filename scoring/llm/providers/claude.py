"""Claude at Anthropic, through the official SDK, singly or as a Message Batch."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from scoring.environment import setting
from scoring.fingerprint import fingerprint
from scoring.llm.connection import Connection
from scoring.llm.errors import ModelError
from scoring.llm.messages import Message, Reply, Request, ToolUse
from scoring.llm.model import Batches, BatchProgress
from scoring.llm.providers.sdk import CUT_OFF, REFUSED, TOO_LONG, SdkModel
from scoring.llm.usage import Usage
from scoring.values import Json

_UNFINISHED = {
    "refusal": REFUSED,
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": TOO_LONG,
    "schema_enforcement_failed": "The model could not answer in the required form.",
}
_PASSING = {
    "api_error": 500,
    "overloaded_error": 529,
    "rate_limit_error": 429,
    "timeout_error": 504,
}


class MessagesModel(SdkModel):
    """The Messages API, wherever it is hosted."""

    sdk = "anthropic"

    def send(self, request: Request) -> Reply:
        with self.client() as client:
            message = client.messages.create(model=self.name, **_parameters(request))
        return self.read(message, may_use_tools=bool(request.tools))

    def read(self, message: Any, *, may_use_tools: bool = False, batch: bool = False) -> Reply:
        try:
            tokens = Usage(
                input_tokens=message.usage.input_tokens,
                output_tokens=message.usage.output_tokens,
                cache_read_tokens=message.usage.cache_read_input_tokens or 0,
                cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
            )
            blocks = [block.to_dict(mode="json", exclude_none=True) for block in message.content]
        except (AttributeError, TypeError, ValidationError) as error:
            raise self.not_the_api() from error
        usage, stop = self.priced(tokens, batch=batch), str(message.stop_reason)
        if stop != "end_turn" and not (stop == "tool_use" and may_use_tools):
            raise ModelError(_UNFINISHED.get(stop, f"It stopped early ({stop})."), usage=usage)
        uses = (block for block in blocks if block["type"] == "tool_use")
        return Reply(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            tool_uses=[ToolUse(use["id"], use["name"], use["input"]) for use in uses],
            usage=usage,
            native=blocks,
        )


class Claude(MessagesModel):
    provider = "claude"
    title = "Claude"
    vendor = "Anthropic"
    seller = "anthropic"
    default_name = "claude-sonnet-5-6"
    small_name = "claude-haiku-5-5"
    key_variable = "ANTHROPIC_API_KEY"
    address_variable = "ANTHROPIC_BASE_URL"
    default_address = "https://api.anthropic.com"

    @classmethod
    def is_default(cls) -> bool:
        return bool(setting(cls.key_variable))

    @classmethod
    def connect(cls, sdk: ModuleType, connection: Connection, **options: Any) -> Any:
        return sdk.Anthropic(api_key=connection.key, **options)

    @property
    def batches(self) -> Batches | None:
        return _MessageBatches(self)


@dataclass(frozen=True)
class _MessageBatches:
    model: Claude

    def key(self, request: Request) -> str:
        return fingerprint(_parameters(request))

    def submit(self, requests: Mapping[str, Request]) -> str:
        entries = [
            {"custom_id": key, "params": {"model": self.model.name, **_parameters(request)}}
            for key, request in requests.items()
        ]
        with self.model.client() as client:
            return str(client.messages.batches.create(requests=entries).id)

    def poll(self, batch_id: str) -> BatchProgress:
        with self.model.client() as client:
            batch = client.messages.batches.retrieve(batch_id)
        counts = batch.request_counts
        answered = counts.succeeded + counts.errored + counts.canceled + counts.expired
        ended = batch.processing_status == "ended"
        return BatchProgress(ended, answered, answered + counts.processing)

    def cancel(self, batch_id: str) -> None:
        with self.model.client() as client:
            client.messages.batches.cancel(batch_id)

    def collect(self, batch_id: str) -> dict[str, Reply | ModelError]:
        if not self.poll(batch_id).ended:
            raise ModelError("The batch has not ended yet.", retryable=True)
        with self.model.client() as client:
            entries = client.messages.batches.results(batch_id)
            return {entry.custom_id: self._outcome(entry.result) for entry in entries}

    def _outcome(self, result: Any) -> Reply | ModelError:
        if result.type == "errored":
            body = result.error.error.to_dict()
            return self.model.refusal(_PASSING.get(body.get("type"), 400), body)
        if result.type != "succeeded":
            return ModelError(f"The batch request was not run: {result.type}.", retryable=True)
        try:
            return self.model.read(result.message, batch=True)
        except ModelError as error:
            return error


def _parameters(request: Request) -> Json:
    from anthropic import transform_schema

    cached = {"cache_control": {"type": "ephemeral"}}
    schema = request.schema and transform_schema(request.schema)
    parameters = {
        "max_tokens": request.max_tokens,
        "system": [{"type": "text", "text": part, **cached} for part in request.system if part],
        "messages": [{"role": each.role, "content": _content(each)} for each in request.messages],
        "tools": [
            {"name": name, "description": description, "input_schema": shape}
            for name, description, shape in request.tools
        ],
        "output_config": schema and {"format": {"type": "json_schema", "schema": schema}},
    }
    return {name: value for name, value in parameters.items() if value}


def _content(message: Message) -> Any:
    results = [
        {"type": "tool_result", "tool_use_id": use, "content": text, "is_error": is_error}
        for use, text, is_error in message.results
    ]
    return message.native or results or message.text
