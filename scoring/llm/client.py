"""Requests to Claude through the official SDK, singly or as a Message Batch."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from scoring.llm.pricing import price_of
from scoring.llm.replies import (
    ModelError,
    Reply,
    not_the_api,
    read_batch_error,
    read_error,
    read_reply,
)

if TYPE_CHECKING:
    from anthropic import Anthropic

NO_KEY = "ANTHROPIC_API_KEY is not set, and Claude cannot be asked without it."
Request = dict[str, Any]


def has_key() -> bool:
    return bool(_key())


def _key() -> str:
    return os.environ.get("ANTHROPIC_API_KEY", "").strip()


@dataclass(frozen=True)
class BatchProgress:
    ended: bool
    answered: int
    total: int


@dataclass(frozen=True)
class Claude:
    """One model. Making this needs no key, and it can be shared between threads.

    Whatever goes wrong with a request raises `ModelError`, after the SDK's own short retries.
    """

    model: str
    timeout_s: float = 180
    retries: int = 2

    def __post_init__(self) -> None:
        price_of(self.model)  # A bad price setting is reported before any money is spent.

    def ask(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        system: str = "",
        schema: type[BaseModel] | None = None,
        tools: Sequence[Mapping[str, Any]] = (),
        max_tokens: int = 8_000,
    ) -> Reply:
        """The next reply in a conversation. With a `schema`, read it by `reply.parsed(schema)`."""
        request: Request = {"messages": list(messages), "max_tokens": max_tokens}
        if system:
            request["system"] = [cached(system)]
        if tools:
            request["tools"] = list(tools)
        if schema:
            request["output_config"] = output_config(schema.model_json_schema())
        return self.send(request)

    def send(self, request: Request) -> Reply:
        """Send Messages API parameters, all but the model, as they stand."""
        with self._client() as client:
            message = client.messages.create(model=self.model, **request)
        return read_reply(message, self.model, may_use_tools="tools" in request)

    def submit(self, requests: Mapping[str, Request]) -> str:
        """Start a batch, at half price and answered within a day. Returns its id."""
        entries: list[Any] = [
            {"custom_id": key, "params": {"model": self.model, **request}}
            for key, request in requests.items()
        ]
        with self._client() as client:
            return client.messages.batches.create(requests=entries).id

    def poll(self, batch_id: str) -> BatchProgress:
        with self._client() as client:
            batch = client.messages.batches.retrieve(batch_id)
        counts = batch.request_counts
        answered = counts.succeeded + counts.errored + counts.canceled + counts.expired
        ended = batch.processing_status == "ended"
        return BatchProgress(ended, answered, answered + counts.processing)

    def cancel(self, batch_id: str) -> None:
        """Requests that have not begun are dropped, and not billed. The batch then ends."""
        with self._client() as client:
            client.messages.batches.cancel(batch_id)

    def collect(self, batch_id: str) -> dict[str, Reply | ModelError]:
        """The outcome of each request of a batch that has ended, by its key."""
        if not self.poll(batch_id).ended:
            raise ModelError("The batch has not ended yet.", retryable=True)
        with self._client() as client:
            entries = client.messages.batches.results(batch_id)
            return {entry.custom_id: self._outcome(entry.result) for entry in entries}

    def _outcome(self, result: Any) -> Reply | ModelError:
        if result.type == "errored":
            return read_batch_error(result.error.error.to_dict())
        if result.type != "succeeded":
            return ModelError(f"The batch request was not run: {result.type}.", retryable=True)
        try:
            return read_reply(result.message, self.model, batch=True)
        except ModelError as error:
            return error

    @contextmanager
    def _client(self) -> Iterator["Anthropic"]:
        if not has_key():
            raise ModelError(NO_KEY)
        import anthropic
        import httpx2

        base_url = os.environ.get("ANTHROPIC_BASE_URL", "").strip() or "https://api.anthropic.com"
        try:
            yield _connect(_key(), base_url, self.timeout_s, self.retries)
        except anthropic.AnthropicError as error:
            raise read_error(error) from error
        except httpx2.TransportError as error:  # A batch's results are read as a stream.
            raise ModelError("The connection to Anthropic broke.", retryable=True) from error
        except (json.JSONDecodeError, httpx2.InvalidURL) as error:
            raise not_the_api() from error


@lru_cache(maxsize=8)
def _connect(key: str, base_url: str, timeout_s: float, retries: int) -> "Anthropic":
    from anthropic import Anthropic

    return Anthropic(api_key=key, base_url=base_url, timeout=timeout_s, max_retries=retries)


def cached(text: str) -> dict[str, Any]:
    """A block that ends a prefix worth caching."""
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


def output_config(schema: dict[str, Any]) -> dict[str, Any]:
    """Structured output by a JSON Schema. Bounds in it are only advice, so check the answer."""
    from anthropic import transform_schema

    return {"format": {"type": "json_schema", "schema": transform_schema(schema)}}
