from pathlib import Path

import pytest

from scoring.formats import read_calls
from scoring.judges.local.judge import LocalJudge
from scoring.score import score_call
from tests.support.dialogues import RUBRIC, found

VENDORS = Path(__file__).parents[1] / "fixtures" / "vendors"


def scored(name):
    [call] = read_calls(VENDORS / f"{name}.json")
    return score_call(call, RUBRIC, LocalJudge())


def test_retried_booking_loses_only_reliability_and_latency():
    card = scored("elevenlabs_booked_tool_retry")

    assert (card.outcome, card.score) == ("booked", 95.6)
    assert list(card.dimensions.values()) == [100, 100, 100, None, 85, 75]


def test_transfer_has_an_escalation_score():
    card = scored("elevenlabs_transfer")

    assert (card.outcome, card.dimensions["escalation"]) == ("escalated", 100)


@pytest.mark.parametrize(
    ("name", "cap"),
    [
        ("elevenlabs_sparse_nulls", "false_confirmation"),
        ("elevenlabs_failed_empty", "task_failed"),
        ("retell_call_analyzed", "false_confirmation"),
    ],
)
def test_failed_calls_are_capped(name, cap):
    card = scored(name)

    assert (card.status, card.outcome, card.caps[0].criterion) == ("scored", "failed", cap)


def test_abandoned_write_is_flagged_as_perhaps_having_landed():
    card = scored("elevenlabs_workflow_abandoned_write")

    assert (found(card), card.outcome) == (["write_unknown", "slow_turn"], "declined")
    assert "may have landed" in card.outcome_cause


def test_job_number_given_by_the_caller_needs_no_lookup():
    card = scored("vapi_end_of_call_report")

    assert (found(card), card.intent, card.outcome) == (["slow_turn"], "cancel", "cancelled")
