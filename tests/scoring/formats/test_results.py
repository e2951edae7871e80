import json

import pytest

from scoring.formats import read_call
from tests.support.exports import chat

RESULTS = {
    "error": [
        "An error occurred while running the tool. Please try again. Error: no such job",
        "Tool execution was not approved.",
        "Tool 'cancel_job' not found.",
        "An internal error occurred",
        "Unknown function: cancel_job - available tools: none",
        "Same tool `cancel_job` is already running:\n{}",
        "The function `cancel_job` failed and returned no result.",
        "The function `cancel_job` is not currently available.",
        "Error: ValueError('no')\n Please fix your mistakes.",
        "No result returned.",
        "Traceback (most recent call last):",
        "KeyError: 'job_id'",
        "503 Service Unavailable",
        "No such job",
        "Sorry, the appointment could not be cancelled.",
        "False",
        "{'success': False}",
        '{"result": "An internal error occurred"}',
        '{"content": [{"type": "text", "text": "Nope"}], "isError": true}',
    ],
    "unknown": [
        "IN_PROGRESS",
        "CANCELLED",
        "CANCELLED: this tool call was cancelled before it returned a result",
        "The tool call is still in progress.",
        "The tool `cancel_job` has updated, message: step 1\nThe task is still running",
        "Tool 'cancel_job' timed out after 5 seconds.",
        "An error occurred while running the tool. Error: request timed out",
        "Output withheld by an output guardrail.",
        "aborted",
        '{"status": "pending"}',
        "",
        "None",
        "Ask the caller to hold",
    ],
    "ok": [
        "Cancelled",
        "COMPLETED",
        "The appointment has been cancelled. It cannot be restored.",
        "Job cancelled with no error",
        "Cita cancelada",
        "Reference QX-7001",
        "7001",
        '{"status": "cancelled"}',
        '{"job_id": 7001, "status": "pending"}',
        "{'job_id': 7001, 'cancelled': True}",
    ],
}


def status(result, name="cancel_job"):
    return read_call(chat(result, name)).tool_calls[0].status


@pytest.mark.parametrize("expected", RESULTS)
def test_a_write_succeeded_only_if_something_says_so(expected):
    assert [result for result in RESULTS[expected] if status(result) != expected] == []


def test_whatever_a_lookup_answers_is_the_data_asked_for():
    answers = ["No patient found", "We open on weekdays", "pending", "[]", '{"status": "pending"}']
    assert {status(answer, "get_order") for answer in answers} == {"ok"}
    assert status("IN_PROGRESS", "get_order") == "unknown"
    assert status("An internal error occurred", "get_order") == "error"


@pytest.mark.parametrize("role", ["developer", "user"])
@pytest.mark.parametrize(
    ("state", "result", "expected"),
    [
        ("finished", '{"job_id": 7}', "ok"),
        ("finished", "The function `cancel_job` failed and returned no result.", "error"),
        ("finished", "CANCELLED: this tool call was cancelled before it returned", "unknown"),
        ("running", '{"job_id": 7}', "unknown"),
    ],
)
def test_a_result_delivered_later_is_neither_speech_nor_instructions(role, state, result, expected):
    notice = {"type": "async_tool", "tool_call_id": "t1", "status": "running"}
    late = {"role": role, "content": json.dumps(notice | {"status": state, "result": result})}
    call = read_call([*chat(json.dumps(notice)), late])
    assert [tool.status for tool in call.tool_calls] == [expected]
    assert (len(call.turns), call.instructions) == (4, None)


def test_our_own_format_keeps_its_default():
    assert read_call({"turns": [], "tool_calls": [{"name": "book"}]}).tool_calls[0].status == "ok"
