"""Any endpoint that speaks OpenAI's Chat Completions, through the official SDK."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from scoring.environment import setting
from scoring.llm.connection import Connection
from scoring.llm.errors import ModelError
from scoring.llm.messages import Message, Reply, Request, ToolUse
from scoring.llm.providers.sdk import CUT_OFF, OVER_CONTEXT, REFUSED, TOO_LONG, SdkModel
from scoring.llm.usage import CHARACTERS_A_TOKEN, Usage, total_usage
from scoring.values import Json

_UNFINISHED = {"length": CUT_OFF, "content_filter": REFUSED}
# These refuse a prompt that is too long. Other servers may drop part of it and answer anyway.
_HOSTED = (".openai.com", ".azure.com", ".googleapis.com", ".openrouter.ai")
_OPENROUTER = {
    "plugins": [{"id": "context-compression", "enabled": False}],
    "provider": {"require_parameters": True},
}


class OpenAI(SdkModel):
    provider = "openai"
    title = "OpenAI or compatible"
    vendor = "The model's server"
    seller = sdk = "openai"
    default_name = "gpt-6.2-sol"
    key_variable = "OPENAI_API_KEY"
    address_variable = "OPENAI_BASE_URL"
    default_address = "https://api.openai.com/v1"
    advice = (
        "OpenAI, Azure, Gemini, OpenRouter, vLLM, llama.cpp, or Ollama at "
        "http://localhost:11434/v1. A server of your own may need no key."
    )

    @classmethod
    def is_default(cls) -> bool:
        """A key alone may be there for the team's own agent, and is no wish to send calls out."""
        return bool(setting("CALLQA_JUDGE_MODEL")) and not cls(cls.default_name).obstacle

    @property
    def obstacle(self) -> str:
        is_elsewhere = self.connection.address not in ("", self.default_address)
        return "" if is_elsewhere or self.connection.key else self.needs(self.key_variable)

    @property
    def is_self_hosted(self) -> bool:
        return not self._is_at(*_HOSTED)

    @classmethod
    def connect(cls, sdk: ModuleType, connection: Connection, **options: Any) -> Any:
        # With no key at all the SDK would take the environment's.
        client = sdk.OpenAI(api_key=connection.key or "none", **options)
        if connection != cls.from_environment():
            client.organization = client.project = None
        return client

    def send(self, request: Request) -> Reply:
        body = self._complete(request)
        try:
            choice, usage = body["choices"][0], self._usage(body, request)
            message, stop = choice["message"], choice.get("finish_reason")
            uses = [_tool_use(call) for call in message.get("tool_calls") or ()]
            text = _text(message.get("content") or "")
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise self.not_the_api() from error
        if self._may_have_cut(body, request):
            usage = self._prove_whole(request, body, usage)
        if message.get("refusal"):
            raise ModelError(REFUSED, usage=usage)
        if stop not in ("stop", "tool_calls") or (uses and not request.tools):
            cause = _UNFINISHED.get(str(stop), f"It stopped early ({stop}).")
            raise ModelError(cause, retryable=stop == "error", usage=usage)
        if None in uses:
            raise ModelError("The model's tool call is not a JSON object.", usage=usage)
        if request.schema:  # A server that does not enforce it may add thinking, or a fence.
            text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", text).strip()
            text = text.removeprefix("```json").strip("`")
        # Gemini and OpenRouter want their signatures back. Other servers refuse unknown fields.
        native = {name: message.get(name) for name in ("tool_calls", "reasoning_details")}
        native = {name: value for name, value in native.items() if value}
        return Reply(text, tool_uses=list(filter(None, uses)), usage=usage, native=native)

    def _complete(self, request: Request) -> Json:
        from openai import BadRequestError

        parameters = self._parameters(request)
        with self.client() as client:
            while True:
                try:
                    raw = client.chat.completions.with_raw_response.create(**parameters)
                    break
                except BadRequestError as error:
                    if not _give_way(parameters, str(error.body)):
                        raise
            body = json.loads(raw.content.decode(errors="replace"))
        match body:
            case {"error": {"code": int(status)}}:  # OpenRouter's, after it has sent a 200.
                raise self.refusal(status, body)
            case {"choices": [dict(), *_]}:
                return dict(body)
        raise self.not_the_api()

    def _parameters(self, request: Request) -> Json:
        # One system message, since many chat templates take no second.
        system = "\n\n".join(filter(None, request.system))
        messages = [{"role": "system", "content": system}] if system else []
        messages += [part for message in request.messages for part in _parts(message)]
        # OpenAI's reasoning models refuse the older name, and Ollama ignores the newer.
        limit = "max_completion_tokens" if self._is_at(".openai.com") else "max_tokens"
        parameters: Json = {"model": self.name, "messages": messages, limit: request.max_tokens}
        if request.tools:
            tools = [{"type": "function", "function": tool._asdict()} for tool in request.tools]
            parameters["tools"] = tools
        if request.schema:
            shape = {"name": "answer", "strict": True, "schema": _strict(request.schema)}
            parameters["response_format"] = {"type": "json_schema", "json_schema": shape}
        if self._is_at(".openai.com"):
            parameters["store"] = False  # A project may log requests unless it is told not to.
        if self._is_at(".openrouter.ai"):
            parameters["extra_body"] = _OPENROUTER
        return parameters

    def _is_at(self, *domains: str) -> bool:
        return f".{urlsplit(self.connection.address).hostname}".endswith(domains)

    def _usage(self, body: Json, request: Request) -> Usage:
        """What a server does not count is estimated, so that it is never free."""
        counts = body.get("usage") or {}
        read = _read(body) or _size(request) // CHARACTERS_A_TOKEN
        cached = min((counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0, read)
        written = counts.get("completion_tokens") or len(str(body["choices"])) // CHARACTERS_A_TOKEN
        # Gemini counts thinking only in the total.
        written = max(written, (counts.get("total_tokens") or 0) - read)
        tokens = Usage(input_tokens=read - cached, cache_read_tokens=cached, output_tokens=written)
        return self.priced(tokens)

    def _may_have_cut(self, body: Json, request: Request) -> bool:
        """A cut prompt counts as a whole or half window, or as too few tokens for its length."""
        if not self.is_self_hosted or not (read := _read(body)):
            return False
        fills_a_window = read > 1000 and (read + 8) % 1024 <= 16
        is_few = read >= 2000 and _size(request) > 5 * read
        return body.get("system_fingerprint") == "fp_ollama" or fills_a_window or is_few

    def _prove_whole(self, request: Request, body: Json, usage: Usage) -> Usage:
        """Send it again, longer by its answer's length. If all fits, the count grows by as much.

        The padding goes in the first message, which is the first that a server drops.
        """
        (first, *rest), extra = request.messages, usage.output_tokens + 16
        padded = [replace(first, text=first.text + " a" * extra), *rest]
        probe = replace(request, messages=padded, max_tokens=1)
        try:
            again = self._complete(probe)
        except ModelError as error:
            error.usage = usage
            raise
        usage = total_usage([usage, self._usage(again, probe)])
        if _read(again) - _read(body) < extra - 8:
            advice = "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            cut = f"Its server kept only {_read(body):,} tokens, or left no room for the answer."
            raise ModelError(f"{TOO_LONG} {cut} {advice}", usage=usage)
        return usage


def _give_way(parameters: Json, complaint: str) -> bool:
    """Change what the server refused, if the request can do without it."""
    limits = parameters.keys() & {"max_tokens", "max_completion_tokens"}
    shape = parameters.get("response_format", {}).get("json_schema")
    if "max_tokens" in limits and re.search(r"(?i)use .?max_completion_tokens", complaint):
        parameters["max_completion_tokens"] = parameters.pop("max_tokens")
    elif limits and (OVER_CONTEXT.search(complaint) or re.search(r"max_\w*tokens", complaint)):
        # vLLM wants room for the whole limit. With none, the answer may use what room there is.
        del parameters[limits.pop()]
    elif shape and re.search(r"response_format|json_schema", complaint):
        parameters["response_format"] = {"type": "json_object"}
        told = f"\n\nAnswer with JSON in this schema: {json.dumps(shape['schema'])}"
        parameters["messages"][0]["content"] += told
    else:
        return False
    return True


def _strict(schema: Any) -> Any:
    """Strict mode wants every object closed, every field required, and no defaults."""
    if isinstance(schema, list):
        return [_strict(each) for each in schema]
    if not isinstance(schema, dict) or "$ref" in schema:
        return {"$ref": schema["$ref"]} if isinstance(schema, dict) else schema
    strict = {
        key: {name: _strict(part) for name, part in value.items()}
        if key in ("properties", "$defs")
        else _strict(value)
        for key, value in schema.items()
        if key not in ("default", "title")
    }
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict


def _parts(message: Message) -> Iterator[Json]:
    for result in message.results:
        text = f"Error: {result.text}" if result.is_error else result.text
        yield {"role": "tool", "tool_call_id": result.id, "content": text}
    if not message.results:
        yield {"role": message.role, "content": message.text, **(message.native or {})}


def _text(content: str | list[Json]) -> str:
    """Some servers give parts, with their thinking among them."""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _tool_use(call: Json) -> ToolUse | None:
    function = call["function"]
    try:
        arguments = function.get("arguments") or {}
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return None
    return ToolUse(call["id"], function["name"], arguments) if isinstance(arguments, dict) else None


def _read(body: Json) -> int:
    return int((body.get("usage") or {}).get("prompt_tokens") or 0)


def _size(request: Request) -> int:
    return sum(map(len, (*request.system, *(message.text for message in request.messages))))
