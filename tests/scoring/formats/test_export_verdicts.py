"""What the exports come to when they are scored with no set-up."""

import pytest

from scoring.formats import read_call, read_calls
from scoring.judges import make_judge
from scoring.rubric import load_rubric
from scoring.score import score_call
from tests.support import exports

FALSE = "false_confirmation"


def scored(call):
    return score_call(call, load_rubric(), make_judge("local"))


def cards(name):
    return [scored(call) for call in read_calls(exports.EXPORTS / name)]


def caps(card):
    return [cap.criterion for cap in card.caps]


def criteria(card):
    return {deduction.criterion for deduction in card.deductions}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("openai-agents-tool-exception.json", [[FALSE]]),
        ("pipecat-async-tool.jsonl", [[FALSE], []]),
        ("openai-realtime-output-audio.json", [[FALSE]]),
        ("elevenlabs-bare-transcript.json", [[FALSE]]),
        ("chat-reply-not-a-list.jsonl", [[FALSE]] * 3),
        ("retell-split-sentence.jsonl", [[FALSE], [], ["missed_emergency"]]),
        ("retell-simulation-result.json", [[]]),
        ("livekit-history.json", [[FALSE]]),
        ("livekit-clinic.json", [[FALSE]]),
        ("langfuse-trace.json", [[FALSE]]),
        ("bland-call.json", [[]]),
    ],
)
def test_each_export_gets_its_caps(name, expected):
    assert [[cap for cap in caps(card) if cap != "task_failed"] for card in cards(name)] == expected


def test_a_booking_whose_result_came_later_is_booked():
    assert cards("pipecat-async-tool.jsonl")[1].outcome == "booked"


def test_a_write_after_the_session_bears_out_the_claim():
    entries = exports.retell_entries()
    after = {"post_session_transcript_with_tool_calls": entries[3:5]}
    card = scored(read_call(exports.retell(entries[:2] + entries[5:], **after)))
    assert (caps(card), card.outcome) == ([], "cancelled")


def test_a_caller_who_was_not_transcribed_did_not_abandon_the_call():
    (card,) = cards("openai-realtime-null-transcript.json")
    assert (card.status, card.outcome != "abandoned") == ("not_scorable", True)
    assert "not transcribed" in card.model_dump_json()


def test_a_call_with_an_unread_item_is_never_praised():
    log = [*exports.chat("Cancelled."), {"type": "hologram"}]
    assert scored(read_call(log)).band not in ("good", "excellent")


@pytest.mark.parametrize(
    ("ended", "criterion"),
    [("call.forwarding.no-answer", "transfer_failed"), ("worker-shutdown", "call_dropped")],
)
def test_an_ending_that_went_wrong_is_a_finding(ended, criterion):
    card = scored(read_call(exports.vapi(ended)))
    assert (criterion in criteria(card), card.outcome != "escalated") == (True, True)
