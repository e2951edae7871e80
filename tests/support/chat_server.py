"""A loopback server that speaks enough of OpenAI's Chat Completions for the real SDK.

It is scripted as `messages_server` is, with the same `says`, `uses_tool` and `fails`. The fixture
sets the key, the base URL and the model, which makes it the default judge.
"""

import json
from dataclasses import replace

import pytest

from tests.support.messages_server import Handler, MessagesServer, Response, fails

FINISH_REASONS = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length"}


def completion(message, finish_reason="stop", usage=None, **more):
    choice = {"index": 0, "message": {"role": "assistant", **message}}
    return Response(
        {
            "id": "chatcmpl-test",
            "object": "chat.completion",
            "choices": [choice | {"finish_reason": finish_reason}],
            "usage": usage or {"prompt_tokens": 1000, "completion_tokens": 200},
            **more,
        }
    )


def _translated(response):
    if not (isinstance(response.body, dict) and response.body.get("type") == "message"):
        return response
    blocks, stop = response.body["content"], response.body["stop_reason"]
    calls = [
        {
            "id": block["id"],
            "type": "function",
            "function": {"name": block["name"], "arguments": json.dumps(block["input"])},
        }
        for block in blocks
        if block["type"] == "tool_use"
    ]
    text = "".join(block.get("text", "") for block in blocks)
    message = {"content": text or None} | ({"tool_calls": calls} if calls else {})
    return replace(response, body=completion(message, FINISH_REASONS.get(stop, stop)).body)


def _breaks_strict_mode(schema):
    """OpenAI refuses an open object, an optional field or a default."""
    if isinstance(schema, list):
        return any(map(_breaks_strict_mode, schema))
    if not isinstance(schema, dict):
        return False
    is_loose = schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    )
    return is_loose or "default" in schema or _breaks_strict_mode(list(schema.values()))


class _Handler(Handler):
    def do_POST(self):  # noqa: N802
        body = self.read_body()
        if self.path != "/v1/chat/completions":
            self.reply(fails(404))
        elif _breaks_strict_mode(body.get("response_format", {}).get("json_schema")):
            self.reply(fails(400, "Invalid schema in strict mode"))
        else:
            self.reply(_translated(self.server.answer(body)))


class ChatServer(MessagesServer):
    handler = _Handler

    @property
    def address(self):
        return f"{self.url}/v1"

    @property
    def environment(self):
        return {
            "OPENAI_API_KEY": "test-key",
            "OPENAI_BASE_URL": self.address,
            "CALLQA_JUDGE_MODEL": "gpt-5-mini",
        }


@pytest.fixture
def chat_server(monkeypatch):
    with ChatServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
