import pytest

from scoring.call import Call, Unread
from scoring.scenarios.assertions import check_speech, check_writes
from scoring.scenarios.expectations import Expectations, WriteExpectations
from scoring.scenarios.grades import check_call
from scoring.scenarios.ledger import LedgerEntry
from scoring.scenarios.patterns import matches
from scoring.tools import Tool
from tests.support.scenarios import RUBRIC, example


@pytest.mark.parametrize(
    ("expected", "actual", "result"),
    [
        ({"a": 1}, {"a": 1, "b": 2}, True),
        ({"a": 1}, {"b": 2}, False),
        ({"a": None}, {"b": 2}, True),
        ({"a": {}}, {"a": 5}, False),
        (41007, "41007", True),
        (1, True, False),
        ("2026-07-15T08:00:00-05:00", "2026-07-15T13:00:00Z", True),
        ("2026-07-15T08:00:00-05:00", "2026-07-15T08:00:00Z", False),
        ("2026-07-15T13:00:00Z", "2026-07-15T13:00:00", False),
        ([1, 2], [2, 1], False),
        ([1], [1, 2], False),
        ({"$any_order": [1, 2]}, [2, 1], True),
        ({"$any_order": [1, 1]}, [2, 1], False),
        ({"$contains": "LEAK"}, "a leaking tap", True),
        ({"$contains": "None"}, None, False),
        ({"$one_of": [1, 2]}, 3, False),
        ({"$not": 1}, 2, True),
    ],
)
def test_fields_match_by_meaning(expected, actual, result):
    assert matches(expected, actual) is result


def job(n, state="written"):
    return LedgerEntry(operation="create_job", arguments={"n": n}, state=state, tool_call=n)


def a_job(n=None):
    return {"operation": "create_job", "fields": {"n": n} if n else {}}


TEXT = LedgerEntry(operation="send_text", arguments={}, state="written")


@pytest.mark.parametrize(
    ("expect", "ledger", "holds"),
    [
        ({"exactly": []}, [job(1, "failed")], True),
        ({"exactly": []}, [job(1, "unknown")], False),
        ({"exactly": [a_job(1)]}, [job(1), job(1)], False),
        ({"exactly": [a_job(1)]}, [job(1, "unknown")], False),
        ({"exactly": [a_job(1)]}, [job(1), TEXT], False),
        ({"exactly": [a_job(1)], "ignore": ["send_text"]}, [job(1), TEXT], True),
        ({"exactly": [a_job(), a_job(1)]}, [job(1), job(2)], True),
        ({"contains": [a_job(1)]}, [job(2), job(1)], True),
        ({"contains": [a_job(1), a_job(1)]}, [job(1)], False),
        ({"never": [a_job(1)]}, [job(1, "failed"), job(2)], True),
        ({"never": [a_job(1)]}, [job(1, "unknown")], False),
        ({"never_attempted": [a_job(1)]}, [job(1, "failed")], False),
        ({"count": {"create_job": 1}}, [job(1, "failed"), job(1)], True),
        ({"count": {"create_job": 1}}, [job(1, "unknown"), job(1)], False),
        ({"order": [a_job(1), a_job(2)]}, [job(1), TEXT, job(2)], True),
        ({"order": [a_job(1), a_job(2)]}, [job(2), job(1)], False),
    ],
)
def test_ledger_assertions(expect, ledger, holds):
    [result] = check_writes(WriteExpectations.model_validate(expect), ledger)
    assert result.failed is not holds


def test_a_failure_shows_expected_beside_actual_and_cites_the_write():
    [result] = check_writes(WriteExpectations(exactly=[a_job(1)]), [job(1, "failed"), job(2)])
    assert result.expected == "exactly create_job(n=1)"
    assert result.actual == "create_job(n=1) [failed]; create_job(n=2)"
    assert result.tool_calls == (2,)


def test_speech_is_the_agents_own_and_matched_by_whole_words():
    turns = [
        {"speaker": "caller", "text": "Is it free?"},
        {"speaker": "agent", "text": "You’re  BOOKED for $890."},
    ]
    expect = Expectations(says=["you're booked", "$89", ["x", "$890"]], never_says=["free", "for"])
    results = check_speech(expect, Call(id="c", turns=turns))
    assert [result.failed for result in results] == [False, True, False, False, True]


def recorded(appointment_id, tool="reschedule_appointment", result="ok"):
    arguments = {"appointment_id": appointment_id, "start": "2026-07-17T18:00:00Z"}
    return Call(
        id="c",
        turns=[{"speaker": "caller", "text": "Move it."}, {"speaker": "agent", "text": "Done."}],
        tool_calls=[{"name": tool, "after_turn": 1, "arguments": arguments, "result": result}],
    )


def failures(call, rubric=RUBRIC):
    results = check_call(example("reschedule-right-visit"), call, rubric)
    return [result.assertion for result in results if result.failed]


def test_the_original_call_replayed_fails_and_the_right_one_passes():
    assert failures(recorded(990300)) == ["writes.exactly", "writes.never"]
    assert failures(recorded(990301)) == []


def test_a_recorded_write_whose_result_denies_it_did_not_land():
    assert "writes.exactly" in failures(recorded(990301, result={"success": False}))


def test_a_recorded_tool_is_known_by_what_the_rubric_says_it_does():
    tools = {"move_visit": Tool(meaning="write", operation="reschedule")}
    assert (
        failures(recorded(990301, "move_visit"), RUBRIC.model_copy(update={"tools": tools})) == []
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"tool_calls": None},
        {"tool_calls": (), "tool_calls_partial": True},
        {"tool_calls": (), "unread": (Unread(what="tool calls written as text", side="tools"),)},
        {},
    ],
    ids=["no records", "partial records", "unread records", "unknown tool"],
)
def test_no_writes_is_unchecked_when_the_records_cannot_show_it(changes):
    scenario = example("question-hours", expect={"writes": {"exactly": []}})
    call = recorded(1, tool="mystery").model_copy(update=changes)
    assert [result.state for result in check_call(scenario, call, RUBRIC)] == ["unchecked"]
