import pytest

from tests.support.exports import (
    ARGUMENTS,
    ASK,
    CLAIM,
    HELLO,
    SAID,
    chat,
    genai_trace,
    lines,
    otlp,
    read,
    said,
    tools,
)

FAILED = [("cancel_job", "error")]
LOG = chat()


def observation(second, shown, reply, kind="GENERATION", **more):
    return {
        "id": f"o-{second}",
        "traceId": "a1",
        "type": kind,
        "startTime": f"2026-07-14T16:00:{second:02}Z",
        "input": shown,
        "output": reply,
        **more,
    }


def trace(*observations, **more):
    return {"id": "a1", "observations": observations, **more}


GROWING = [observation(1, LOG[:2], LOG[2]), observation(3, {"messages": LOG[:4]}, CLAIM)]
TOOL = observation(2, ARGUMENTS, None, "TOOL", name="cancel_job", level="ERROR")


@pytest.mark.parametrize(
    "content",
    [
        genai_trace(),
        trace(*GROWING[::-1]),
        lines(GROWING[::-1]),
        {"data": GROWING, "meta": {}},
        trace(GROWING[0], observation(3, LOG[1:4], CLAIM)),
        trace(GROWING[0], observation(3, LOG[3:4], CLAIM)),
        trace(*GROWING, observation(5, [{"role": "system", "content": "Sort."}], '{"a": 1}')),
        trace(observation(1, LOG[:2], None), TOOL, observation(3, LOG[:2], CLAIM)),
        trace(input=LOG[:4], output=CLAIM),
        [trace(one, id=one["id"], sessionId="a1") for one in GROWING],
        otlp(
            {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "cancel_job"}
            | {"error.type": "ValueError"},
            {
                "gen_ai.prompt.0.role": "assistant",
                "gen_ai.prompt.0.content": HELLO,
                "gen_ai.prompt.1.role": "user",
                "gen_ai.prompt.1.content": ASK,
                "gen_ai.completion.0.role": "assistant",
                "gen_ai.completion.0.content": CLAIM,
            },
        ),
        lines(
            {"trace_id": "a1", "span_data": {"type": "generation", "input": shown, "output": reply}}
            for shown, reply in [(LOG[:2], LOG[2:3]), (LOG[:4], LOG[4:5])]
        ),
    ],
    ids=range(12),
)
def test_a_trace_is_one_call_however_its_turns_were_logged(content):
    (call,) = read(content)
    assert (call.id, said(call), tools(call), call.unread) == ("a1", SAID[:3], FAILED, ())


def test_a_trace_keeps_its_instructions_and_its_start():
    (call,) = read(genai_trace())
    assert (call.instructions, f"{call.started_at:%F %T}") == ("Be brief.", "2026-07-14 16:00:00")


def test_another_conversation_in_the_trace_is_counted():
    other = observation(5, [{"role": "system", "content": "You sell."}, LOG[1]], "Buy now.")
    assert [unread.side for unread in read(trace(*GROWING, other))[0].unread] == ["unknown"]


def test_a_trace_without_its_messages_says_so():
    (bad,) = read(otlp({"gen_ai.operation.name": "chat"}))
    assert (bad.position, "holds no messages" in bad.cause) == ("trace a1", True)
