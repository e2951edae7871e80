import io
import json

import pytest

from scoring.formats import read_call, read_calls


def request(call_id, name="book", arguments='{"day": 15}'):
    function = {"name": name, "arguments": arguments}
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": call_id, "function": function}],
    }


def result(call_id, content='{"job_id": 7}'):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


ASK = {"role": "user", "content": "Book me in."}
DONE = {"role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
CHAT = [{"role": "system", "content": "Be kind."}, ASK, request("t1"), result("t1"), DONE]
RESPONSES = [
    ASK,
    {"type": "reasoning", "summary": []},
    {
        "type": "function_call",
        "id": "fc",
        "call_id": "t1",
        "name": "book",
        "arguments": '{"day":15}',
    },
    {"type": "function_call_output", "call_id": "t1", "output": '{"job_id": 7}'},
    DONE,
]
USE = {"type": "tool_use", "id": "t1", "name": "book", "input": {"day": 15}}
RESULT = {
    "type": "tool_result",
    "tool_use_id": "t1",
    "content": [{"type": "text", "text": '{"job_id": 7}'}],
}
ANTHROPIC = [
    ASK,
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, USE]},
    {"role": "user", "content": [RESULT]},
    DONE,
]


def tau(messages, **fields):
    return {"task_id": 3, "trial": 0, "reward": 1.0, "traj": messages, **fields}


@pytest.mark.parametrize(
    "log",
    [CHAT, {"messages": CHAT}, {"input": RESPONSES[:4], "output": [DONE]}, {"messages": ANTHROPIC}],
)
def test_each_style_of_log_gives_the_same_call(log):
    call = read_call(log)
    assert [(t.speaker, t.text) for t in call.turns] == [
        ("caller", "Book me in."),
        ("agent", "Done."),
    ]
    (tool,) = call.tool_calls
    assert (tool.after_turn, tool.arguments, tool.result) == (1, {"day": 15}, {"job_id": 7})


def test_log_with_no_id_is_named_by_all_of_its_content():
    logs = [CHAT, CHAT[:-1], CHAT[1:], {"messages": CHAT, "trial": 2}]
    assert len({read_call(log).id for log in logs}) == 4
    assert read_call({"messages": CHAT}) == read_call(CHAT)
    assert read_call({"conversation_id": 41, "messages": CHAT}).id == "41"


def test_repeated_tool_ids_pair_with_the_latest_request():
    log = [
        request("t"),
        ASK,
        request("t", "a"),
        result("t", "Error: full"),
        request("t", "b"),
        result("t"),
    ]
    assert [(t.name, t.status) for t in read_call(log).tool_calls] == [
        ("book", "unknown"),
        ("a", "error"),
        ("b", "ok"),
    ]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"is_error": True}, "error"),
        ({"status": "failed"}, "error"),
        ({"status": "running"}, "unknown"),
        ({"is_error": True, "content": "The request timed out"}, "unknown"),
        ({"content": '{"job_id": 7, "error": null, "note": "timeout valve"}'}, "ok"),
    ],
)
def test_result_decides_the_status(change, status):
    log = [*ANTHROPIC[:2], {"role": "user", "content": [RESULT | change]}]
    assert [tool.status for tool in read_call(log).tool_calls] == [status]


def test_arguments_that_are_not_json_are_kept_as_text():
    assert read_call([request("t", arguments='{"day": ')]).tool_calls[0].arguments == '{"day": '


def test_unknown_role_is_counted_and_not_dropped():
    (unread,) = read_call([ASK, {"role": "narrator", "content": "Later"}]).unread
    assert (unread.what, unread.side) == ("items of the kind “narrator”", "unknown")


def test_tau_marker_is_an_ending_and_not_speech():
    call = read_call(tau([*CHAT, {"role": "user", "content": "Thanks! ###STOP###"}]))
    assert (call.turns[-1].text, call.end_reason) == ("Thanks!", "caller_hung_up")
    assert {"task_id": 3, "trial": 0, "reward": 1.0}.items() <= call.metadata.items()
    assert len(read_call(tau([*CHAT, {"role": "user", "content": "###STOP###"}])).turns) == 2


def test_tau_transfer_is_one_only_if_the_tool_ran():
    marker = {"role": "user", "content": "###TRANSFER###"}
    made = [ASK, request("t", "transfer_to_human_agents"), result("t", "Transfer successful")]
    assert read_call(tau([*made, marker])).end_reason == "transferred"
    assert read_call(tau([ASK, DONE, marker])).end_reason == "caller_hung_up"


def test_tau_ids_differ_between_runs_and_survive_renaming_and_reordering():
    def ids(records, name):
        return [call.id for call in read_calls(io.BytesIO(json.dumps(records).encode()), name)]

    records = [tau(CHAT), tau(CHAT[:-1]), tau(CHAT, trial=1)]
    assert len(set(ids(records, "a.json"))) == 3
    assert ids(records, "a.json") == ids(records[::-1], "b.json")[::-1]


def test_tau2_file_gives_its_simulations_without_the_customers_own_tools():
    messages = [
        {"role": "user", "content": "Hi", "tool_calls": [{"id": "u", "name": "reboot"}]},
        {"role": "tool", "id": "u", "content": "ok", "requestor": "user"},
        {"role": "assistant", "tool_calls": [{"id": "a", "name": "find", "arguments": {"n": 1}}]},
        {"role": "tool", "id": "a", "content": "No such line", "error": True},
    ]
    simulation = {
        "id": "s-1",
        "task_id": "3",
        "messages": messages,
        "reward_info": {"reward": 0.0},
        "termination_reason": "too_many_errors",
    }
    results = {"info": {"agent_info": {"llm": "model-a"}}, "simulations": [simulation]}
    (call,) = read_calls(io.BytesIO(json.dumps(results).encode()))
    assert (call.id, call.agent_version, call.end_reason) == ("s-1", "model-a", "agent_error")
    assert [(tool.name, tool.status) for tool in call.tool_calls] == [("find", "error")]
    assert call.metadata["reward"] == 0
