import json

import pytest
from pydantic import BaseModel

from scoring.judges import default_kind
from scoring.llm import (
    Connection,
    Message,
    ModelError,
    Request,
    Tool,
    ToolResult,
    ToolUse,
    Usage,
    make_model,
)
from scoring.llm.prices import Price
from tests.support.chat_server import ChatServer, completion
from tests.support.messages_server import MessagesServer, Response, fails, says

HELLO = Request([Message("Hello")])


class Line(BaseModel):
    title: str = ""


LINE = Request([Message("Hello")], ["Be brief", "Be kind"], Line.model_json_schema())


def at(address, provider="openai", name="gpt-5-mini", **connection):
    return make_model(provider, name, {provider: Connection(address, **connection)})


def failure(request=HELLO):
    with pytest.raises(ModelError) as caught:
        make_model("openai").ask(request)
    return caught.value


def test_a_key_alone_sends_no_calls_to_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-our-own-agent")
    assert default_kind() == "local"
    monkeypatch.setenv("CALLQA_JUDGE_MODEL", "gpt-5-mini")
    assert default_kind() == "openai"


@pytest.mark.parametrize("text", ["{}", "```json\n{}\n```", "<think>Hm {x}</think>\n{}"])
def test_a_structured_answer_is_asked_for_strictly_and_unwrapped(chat_server, text):
    chat_server.script(says(text.replace("{}", '{"title": "Hi"}')))
    assert make_model("openai").ask(LINE).parsed(Line) == Line(title="Hi")
    (request,) = chat_server.requests
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["title"]
    assert request["messages"][0] == {"role": "system", "content": "Be brief\n\nBe kind"}


def test_a_tool_call_goes_back_with_its_signature_and_its_result(chat_server):
    signed = {"extra_content": {"google": {"thought_signature": "s"}}}
    call = {"id": "c1", "function": {"name": "find", "arguments": '{"id": 1}'}} | signed
    chat_server.script(completion({"tool_calls": [call], "annotations": []}), says("Sorry"))
    model, tools = make_model("openai"), [Tool("find", "", {"type": "object"})]
    reply = model.ask(Request(HELLO.messages, tools=tools))
    assert reply.tool_uses == [ToolUse("c1", "find", {"id": 1})]
    result = Message(results=[ToolResult("c1", "Down", is_error=True)])
    model.ask(Request([*HELLO.messages, reply, result], tools=tools))
    assert chat_server.requests[1]["messages"][1:] == [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Error: Down"},
    ]


def coded(status, code):
    response = fails(status)
    response.body["error"]["code"] = code
    return response


@pytest.mark.parametrize(
    ("response", "words", "retryable"),
    [
        (completion({"content": "{"}, "length"), "cut off", False),
        (completion({"content": ""}, "content_filter"), "refused", False),
        (completion({"refusal": "No."}), "refused", False),
        (completion({"content": "{}"}, None), "stopped early", False),
        (completion({"content": "{"}, "error"), "stopped early", True),
        (coded(400, "content_filter"), "refused", False),
        (coded(400, "context_length_exceeded"), "too long", False),
        (coded(429, "insufficient_quota"), "no credit", False),
        (coded(429, "rate_limit_exceeded"), "rate limit", True),
        (fails(401), "Check OPENAI_API_KEY", False),
        (fails(422, "Bad key test-key"), "Bad key [key]", False),
        (Response([{"error": {"message": "In a list"}}], 400), "In a list", False),
        (Response({"error": {"code": 502, "message": "Upstream"}}), "Upstream", True),
        (Response("<html>Sign in</html>"), "OPENAI_BASE_URL", False),
        (Response({"choices": []}), "OPENAI_BASE_URL", False),
    ],
)
def test_anything_but_a_finished_answer_is_an_error(chat_server, response, words, retryable):
    chat_server.respond = lambda request: response
    error = failure()
    assert words in str(error)
    assert error.retryable is retryable


def test_a_request_gives_way_to_what_a_server_does_not_take(chat_server):
    chat_server.script(
        fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        fails(400, "This model's maximum context length is 6048 tokens."),
        fails(400, "This response_format type is unavailable now"),
        says({"title": "Hi"}),
    )
    assert make_model("openai").ask(LINE).parsed(Line).title == "Hi"
    limits = [[name for name in each if "tokens" in name] for each in chat_server.requests]
    assert limits == [["max_tokens"], ["max_completion_tokens"], [], []]
    last = chat_server.requests[-1]
    assert last["response_format"] == {"type": "json_object"}
    assert '"required": ["title"]' in last["messages"][0]["content"]


def cutting(window, kept, **more):
    """As Ollama does: earlier messages are dropped, and then the rest is cut, with no error."""

    def respond(request):
        sizes = [len(message["content"].split()) for message in request["messages"]]
        while len(sizes) > 1 and sum(sizes) > window:
            sizes.pop(0)
        counts = {"prompt_tokens": kept if sum(sizes) > window else sum(sizes)}
        return completion({"content": "Fine"}, usage=counts | {"completion_tokens": 200}, **more)

    return respond


OLLAMA = {"system_fingerprint": "fp_ollama"}


@pytest.mark.parametrize(
    ("server", "words", "is_whole"),
    [
        (cutting(4096, 4096, **OLLAMA), [3000], True),
        (cutting(4096, 4096, **OLLAMA), [4000], False),
        (cutting(4096, 2050, **OLLAMA), [4100], False),
        (cutting(4096, 4096, **OLLAMA), [4090, 50], False),
        (cutting(4096, 4096), [4100], False),
        (cutting(3000, 3000), [9000], False),
        (cutting(8192, 8192), [4096], True),
    ],
)
def test_a_prompt_that_was_silently_cut_is_an_error(chat_server, server, words, is_whole):
    chat_server.respond = server
    request = Request([Message("the " * count) for count in words])
    if is_whole:
        assert make_model("openai").ask(request).text == "Fine"
    else:
        assert "too long" in str(error := failure(request))
        assert error.usage.cost_usd > 0


def test_thinking_cached_and_uncounted_tokens_are_all_paid_for(chat_server):
    counts = {"prompt_tokens": 900, "completion_tokens": 10, "total_tokens": 1000}
    counts["prompt_tokens_details"] = {"cached_tokens": 800}
    chat_server.script(completion({"content": "Hi"}, usage=counts), completion({}, usage={"x": 0}))
    counted, uncounted = (make_model("openai").ask(HELLO).usage for _ in range(2))
    assert counted.cost_usd == pytest.approx((100 * 0.25 + 800 * 0.025 + 100 * 2) / 1e6)
    assert uncounted.cost_usd > 0


@pytest.mark.parametrize(
    ("address", "name", "price", "cost"),
    [
        ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-flash", None, 0.3),
        ("https://openrouter.ai/api/v1", "openai/gpt-5-mini", Price(0, 0), 0.25),
        ("http://localhost:11434/v1", "gpt-5-mini", Price(0, 0), 0),
        ("http://localhost:11434/v1", "llama3.1", None, None),
    ],
)
def test_a_price_follows_the_address_and_may_be_unknown(address, name, price, cost):
    usage = at(address, name=name, price=price).priced(Usage(input_tokens=1_000_000))
    assert usage.shown()["cost_usd"] == cost
    assert usage.cost_usd == (10 if cost is None else cost)


@pytest.mark.parametrize(
    ("provider", "path"),
    [
        ("bedrock", "/model/global.anthropic.claude-sonnet-5-6/invoke"),
        ("vertex", "/projects/ours/locations/global/publishers/anthropic/models/claude-sonnet-5-6"),
    ],
)
def test_claude_answers_on_each_cloud(messages_server, monkeypatch, provider, path):
    assert " needs " in make_model(provider).obstacle
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "ours")
    messages_server.script(says({"title": "Hi"}))
    model = at(messages_server.url, provider, None, key="dummy")
    reply = model.ask(LINE)
    assert (reply.parsed(Line).title, reply.usage.known_cost_usd) == ("Hi", pytest.approx(0.004))
    ((asked, headers),) = messages_server.seen
    assert asked.startswith(path)
    assert (headers["authorization"], headers["x-api-key"]) == ("Bearer dummy", None)
    assert messages_server.requests[0]["output_config"]
    assert model.batches is None


@pytest.mark.parametrize(
    ("provider", "key"), [("claude", "own"), ("openai", "own"), ("openai", "")]
)
def test_the_environments_keys_and_redirects_stay_apart_from_a_saved_address(
    chat_server, messages_server, monkeypatch, provider, key
):
    for sdk in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", "X-Gate: test-key\nAuthorization: test-key")
    with ChatServer() if provider == "openai" else MessagesServer() as saved:
        saved.script(Response({}, 307, {"location": f"{messages_server.url}/v1/messages"}))
        with pytest.raises(ModelError, match="307"):
            at(getattr(saved, "address", saved.url), provider, key=key).ask(HELLO)
    sent = json.dumps(saved.seen[0][1].items())
    assert "test-key" not in sent
    assert key in sent
    assert chat_server.seen == messages_server.seen == []
