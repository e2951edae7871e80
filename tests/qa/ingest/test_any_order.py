"""Whatever order a call's events come in, and however often, they make one call and one score."""

import itertools

import pytest
from django.db import transaction
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from qa.calls.models import Call
from qa.calls.rows import load_call
from qa.calls.scoring import score_all_due
from qa.ingest.models import Recording
from qa.ingest.reading import read_deliveries
from qa.ingest.records import receive_record
from tests.support.jobs import run_now
from tests.support.webhooks import as_bytes, conversation, deliver, example, twilio_bodies

CALL, SID = "conv_example0001", f"CA{8:032}"
NAME = "elevenlabs_workflow_abandoned_write"


def without_turns():
    event = conversation(CALL, NAME, SID)
    del event["data"]["transcript"]
    return event


WRITE = {"name": "reschedule_appointment", "id": "w-1"}
EVENTS = [
    ("elevenlabs", conversation(CALL, NAME, SID)),
    ("elevenlabs", without_turns()),
    ("elevenlabs", example("elevenlabs_audio")),
    *(("twilio", body.replace(b"CA%032d" % 1, SID.encode())) for body in twilio_bodies()),
    ("service", {"conversation_id": CALL, "tool_calls": [WRITE | {"status": "unknown"}]}),
    ("service", {"call_sid": SID, "tool_calls": [WRITE | {"attempts": 2, "result": {"id": 7}}]}),
    ("service", {"call_sid": SID, "tool_calls": [{"name": "create_lead", "result": {"id": 3}}]}),
    ("service", {"conversation_id": CALL, "final_state": {"outcome": "rescheduled"}}),
]


@st.composite
def arrivals(draw):
    """Each event at least once, and whether the worker has caught up by the time of the next."""
    repeats = draw(st.lists(st.sampled_from(range(len(EVENTS))), max_size=4))
    order = draw(st.permutations([*range(len(EVENTS)), *repeats]))
    return [(index, draw(st.booleans())) for index in order]


def outcome(agent, order):
    with transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setattr("qa.ingest.receiving.wake_reader", lambda: None)
        for count, (index, caught_up) in enumerate(order):
            sender, body = EVENTS[index]
            if sender == "service":
                receive_record(agent=agent, data=body, user=None)
            else:
                # A repeat with other bytes gets past the check for an identical body.
                filler = (b"&" if sender == "twilio" else b" ") * count
                assert deliver(sender, as_bytes(body) + filler).status_code == 200
            if caught_up:
                catch_up(agent)
        catch_up(agent)
        call = Call.objects.get()
        result = (
            *without_numbers(load_call(call), call.scorecard.to_plain(call)),
            Recording.objects.count(),
        )
        assert call.scoring_due_at is None
        transaction.set_rollback(True)
    return result


def without_numbers(call, scorecard):
    """A tool call keeps the number that it came by, since reviews cite it. So name it instead."""
    names = {number: tool.name for number, tool in call.numbered_tool_calls()}
    card = scorecard.model_dump()
    for deduction in card["deductions"]:
        deduction["tool_calls"] = {names[number] for number in deduction["tool_calls"]}
    tools = sorted(call.tool_calls, key=lambda tool: tool.name)
    return call.model_copy(update={"tool_calls": tools}), card


def catch_up(agent):
    run_now(read_deliveries)
    score_all_due(agent)


def test_any_order_and_repetition_ends_in_the_same_call_and_score(connected):
    expected = outcome(connected, list(zip(range(len(EVENTS)), itertools.repeat(True))))
    call, _, recordings = expected
    write = next(tool for tool in call.tool_calls if tool.name == WRITE["name"])
    assert (write.status, write.attempts, len(call.telephony), recordings) == ("ok", 2, 2, 1)

    @settings(max_examples=8, phases=[Phase.generate])
    @given(arrivals())
    def check(order):
        assert outcome(connected, order) == expected

    check()
