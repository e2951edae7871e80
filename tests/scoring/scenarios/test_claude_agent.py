import pytest

from scoring.errors import InputError
from scoring.scenarios import attempt
from scoring.scenarios.runner import run_scenario
from tests.support.messages_server import fails, says, uses_tool
from tests.support.scenarios import RUBRIC, example, wren

MOVE = {"appointment_id": 990301, "start": "2026-07-17T18:00:00Z", "end": "2026-07-17T20:00:00Z"}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(attempt, "RETRY_WAITS_S", (0, 0))


def run(agent="claude", conversation=None):
    conversation = conversation or {"lines": ["Move my tune-up to Friday at one."]}
    scenario = example("reschedule-right-visit", conversation=conversation)
    return run_scenario(scenario, wren(agent), rubric=RUBRIC)


def test_the_models_tool_calls_go_through_the_real_handlers(messages_server):
    closed = MOVE | {"start": "2026-07-17T15:00:00Z"}
    messages_server.script(
        uses_tool("reschedule_appointment", closed),
        uses_tool("reschedule_appointment", MOVE),
        uses_tool("end_call", {}, text="It is moved. Goodbye."),
    )
    made = run()
    first, second, _ = messages_server.requests
    assert "It is now Tuesday 2026-07-14T11:00-05:00" in first["system"][0]["text"]
    assert "That window is not open" in second["messages"][-1]["content"][0]["content"]
    assert [entry.arguments for entry in made.ledger] == [MOVE]
    assert [call.after_turn for call in made.call.tool_calls] == [2, 2]
    assert (made.status, made.call.end_reason) == ("passed", "agent_hung_up")
    assert made.usage.input_tokens == 3000
    assert made.usage.cost_usd > 0


def test_a_fluent_reply_with_no_write_fails(messages_server):
    messages_server.script(says("All moved to Friday!"))
    assert "actual    no writes" in run().explain()


def test_an_outage_of_the_model_is_played_again_on_a_fresh_crm(messages_server):
    move = uses_tool("reschedule_appointment", MOVE)
    messages_server.script(move, fails(529), move, says("It is moved."))
    made = run()
    assert (made.status, made.attempts, len(made.ledger)) == ("passed", 2, 1)
    assert made.usage.input_tokens == 3000


@pytest.mark.parametrize(("status", "attempts"), [(529, 3), (401, 1)])
def test_a_fault_of_the_model_service_is_never_scored(messages_server, status, attempts):
    messages_server.respond = lambda request: fails(status)
    made = run()
    assert (made.status, made.scorecard, made.attempts) == ("error", None, attempts)


def test_a_model_that_never_stops_calling_tools_fails(messages_server):
    messages_server.respond = lambda request: uses_tool("no_such_tool", {})
    made = run()
    assert "still calling tools" in made.explain()
    assert {call.status for call in made.call.tool_calls} == {"error"}


def test_without_a_key_nothing_runs():
    with pytest.raises(InputError, match="needs ANTHROPIC_API_KEY"):
        run()


def test_with_a_key_claude_plays_a_caller_who_has_a_goal(messages_server):
    lines = ["Move my tune-up to Friday at one.", "Yes.", "Thanks, goodbye."]
    messages_server.script(*(says({"say": line, "finished": "bye" in line}) for line in lines))
    made = run("v2", {"goal": "Move the tune-up", "facts": {"time": "Friday at one"}})
    assert (made.status, made.caller) == ("passed", "claude")
    assert "Friday at one" in messages_server.requests[0]["system"][0]["text"]
    assert "Shall I move it" in messages_server.requests[1]["messages"][0]["content"]
