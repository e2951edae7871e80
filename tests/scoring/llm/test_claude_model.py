import pytest
from pydantic import BaseModel

from scoring.errors import InputError
from scoring.llm import Message, ModelError, Request, Tool, ToolUse, Usage
from scoring.llm.providers.claude import Claude
from tests.support.messages_server import Response, fails, replies, says, uses_tool

HELLO = Request([Message("Hello")])
CLAUDE = Claude("claude-sonnet-5-6")


class Line(BaseModel):
    words: str


def failure(claude=CLAUDE):
    with pytest.raises(ModelError) as caught:
        claude.ask(HELLO)
    return caught.value


def test_structured_answer_is_asked_for_and_read(messages_server):
    messages_server.script(says({"words": "Hi"}))
    assert CLAUDE.ask(Request(HELLO.messages, ["Be brief"], Line.model_json_schema())).parsed(
        Line
    ) == Line(words="Hi")
    (request,) = messages_server.requests
    assert request["output_config"]["format"]["schema"]["required"] == ["words"]
    assert request["system"][0]["cache_control"] == {"type": "ephemeral"}


def test_tool_use_is_an_answer_only_where_tools_were_offered(messages_server):
    messages_server.respond = lambda request: uses_tool("lookup", {"id": None}, text="One moment")
    reply = CLAUDE.ask(Request(HELLO.messages, tools=[Tool("lookup", "", {"type": "object"})]))
    assert reply.text == "One moment"
    assert reply.tool_uses == [ToolUse("toolu_1", "lookup", {"id": None})]
    assert "stopped early" in str(failure())


def test_thinking_is_not_text_but_goes_back_unchanged(messages_server):
    thought = {"type": "thinking", "thinking": "Hm", "signature": "s"}
    messages_server.script(replies([thought, {"type": "text", "text": "Hi"}]), says("Bye"))
    reply = CLAUDE.ask(HELLO)
    CLAUDE.ask(Request([*HELLO.messages, reply, Message("Bye")]))
    assert (reply.text, messages_server.requests[1]["messages"][1]["content"][0]) == ("Hi", thought)


@pytest.mark.parametrize(
    ("status", "retryable"),
    [(400, False), (401, False), (404, False), (408, True), (429, True), (500, True), (529, True)],
)
def test_errors_say_whether_to_try_later(messages_server, status, retryable):
    messages_server.script(fails(status))
    assert failure().retryable is retryable


def test_brief_overload_is_retried_by_the_sdk(messages_server):
    messages_server.script(fails(529, sdk_retries=True), says("Hi"))
    assert CLAUDE.ask(HELLO).text == "Hi"


def test_time_out_is_retryable(messages_server):
    messages_server.script(says("Late", delay_s=30))
    error = failure(Claude("claude-sonnet-5-6", timeout_s=0.05, retries=0))
    assert (str(error), error.retryable) == ("Anthropic did not answer in time.", True)


@pytest.mark.parametrize(
    "response",
    [
        Response("<html>Sign in</html>", headers={"content-type": "text/html"}),
        Response("<html>Sign in</html>"),
        Response({"hello": "world"}),
    ],
)
def test_reply_from_something_else_names_the_setting(messages_server, response):
    messages_server.script(response)
    assert "ANTHROPIC_BASE_URL" in str(failure())


def test_cost_counts_each_kind_of_token_at_its_rate():
    usage = Usage(
        input_tokens=1000, output_tokens=500, cache_read_tokens=10_000, cache_write_tokens=2000
    )
    assert CLAUDE.priced(usage).cost_usd == pytest.approx(0.002 + 0.005 + 0.001 + 0.005)
    assert CLAUDE.priced(usage, batch=True).cost_usd == pytest.approx(0.0065)


@pytest.mark.parametrize(
    ("model", "cost"), [("claude-new-9", 10), ("claude-haiku-4-5-20251001", 1), ("ours", 7)]
)
def test_price_is_the_setting_then_the_list_then_unknown_and_counted_dear(monkeypatch, model, cost):
    monkeypatch.setenv("CALLQA_MODEL_PRICES", '{"ours": [7, 21]}')
    usage = Claude(model).priced(Usage(input_tokens=1_000_000))
    assert (usage.cost_usd, usage.known_cost_usd) == (cost, None if "new" in model else cost)


@pytest.mark.parametrize("setting", ["cheap", '{"ours": [-1, 2]}', '{"ours": 3}'])
def test_bad_price_setting_is_refused_before_any_request(monkeypatch, setting):
    monkeypatch.setenv("CALLQA_MODEL_PRICES", setting)
    with pytest.raises(InputError, match="CALLQA_MODEL_PRICES"):
        Claude("ours")


def capped(status, message, **more):
    response = fails(status, message)
    response.body["error"] |= more
    return response


@pytest.mark.parametrize(
    "response",
    [
        capped(429, "Back on 1 August.", details={"error_code": "enforced_spend_limit_reached"}),
        capped(400, "You have reached your specified API usage limits. Back on 1 August."),
    ],
)
def test_the_monthly_cap_is_named_in_anthropics_words_and_is_not_passing(messages_server, response):
    messages_server.respond = lambda request: response
    batch = CLAUDE.batches.submit({"a": HELLO})
    for error in (failure(), CLAUDE.batches.collect(batch)["a"]):
        assert "monthly spending cap" in str(error)
        assert str(error).endswith("Back on 1 August.")
        assert not error.retryable
