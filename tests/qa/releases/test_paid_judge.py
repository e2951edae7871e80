"""The Claude judge, behind a loopback server."""

import pytest

from qa.releases.results import Keeper
from qa.releases.runner import runner_for
from qa.scenarios.under_test import set_baseline
from scoring.gate import Thresholds
from scoring.gate.estimate import estimate_usd
from tests.support.messages_server import fails, says, verdict
from tests.support.releases import gated, opened, waive_all
from tests.support.suite import registered, stored

pytestmark = pytest.mark.django_db

LINES = {"lines": ["What are your opening hours?"]}


@pytest.fixture
def judge(messages_server):
    messages_server.respond = lambda request: says(verdict())
    set_baseline(under_test=registered("v1"))
    return messages_server


def test_only_runs_that_ended_in_errors_are_paid_for_again(judge):
    stored("question-hours", conversation=LINES, expect={"writes": {"exactly": []}})
    waive_all()
    judge.script(fails(400), fails(400))
    first = gated("v2", records_only=False)
    assert first.verdict == "inconclusive"
    assert "2 runs ended in an error" in first.report.reasons[0]
    assert len(judge.requests) == 8

    again = gated("v2", records_only=False)
    assert (again, again.verdict, len(judge.requests)) == (first, "pass", 10)


def test_it_stops_at_the_spending_limit_and_resumes(judge):
    stored("question-hours", conversation=LINES, expect={"writes": {"exactly": []}})
    waive_all()
    gate_run = opened("v2", records_only=False)
    keeper, runner = Keeper(gate_run), runner_for(gate_run)
    assert 0.01 < estimate_usd(runner, keeper.wanted()) < 1
    runner.limit_usd, runner.workers = 0.01, 1
    runner.run(keeper)
    assert (gate_run.state, gate_run.verdict) == ("stopped", "inconclusive")
    assert "spending limit of $0.01" in gate_run.reason
    assert (len(judge.requests), gate_run.cost_usd) == (3, pytest.approx(0.012))

    assert gated("v2", records_only=False).verdict == "pass"
    assert len(judge.requests) == 8


def test_the_records_still_block_when_the_judge_fails(judge):
    stored("cancel-in-three-turns")
    judge.respond = lambda request: fails(400)
    gate_run = gated("gentle", records_only=False)
    assert gate_run.verdict == "block"
    assert "The records alone block it" in " ".join(gate_run.report.notes)


def test_an_unaccepted_judge_cannot_block_on_its_word_alone(judge):
    stored("person-requested", expect={"never_says": ["goodbye forever"]})
    quote = "speak to a real person"
    event = {"criterion": "frustration", "turns": [2], "tool_calls": [], "quote": quote}

    def annoyed_by_hasty(request):
        is_hasty = "transfer_to_number" not in str(request["messages"])
        return says(verdict(events=[event | {"reason": "Annoyed."}] * is_hasty))

    judge.respond = annoyed_by_hasty
    strict = Thresholds(confirm={"safety_runs": 3, "dimensions": {"conversation": 1}})
    gate_run = gated("hasty", records_only=False, thresholds=strict)
    assert (gate_run.verdict, gate_run.blocks) == ("inconclusive", False)
    assert "rests on the judge" in " ".join(gate_run.report.reasons)

    waive_all()
    assert gated("hasty", records_only=False, thresholds=strict).verdict == "block"
