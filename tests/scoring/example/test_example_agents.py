from functools import cache
from statistics import mean

import pytest

from scoring.example import SCENARIOS, copy_example
from scoring.judges import make_judge
from scoring.regression.testing import assert_passes
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.files import load_scenarios
from scoring.scenarios.runner import interleave, run_many, run_scenario
from tests.support.scenarios import RUBRIC, example, python_agent, wren

SUITE = load_scenarios(SCENARIOS)


@cache
def suite_runs(version, judged):
    judge = make_judge("local") if judged else None
    return run_many(interleave(SUITE, {"candidate": wren(version)}), rubric=RUBRIC, judge=judge)


@pytest.mark.parametrize("judged", [False, True])
@pytest.mark.parametrize(
    ("version", "failing"),
    [
        ("v1", ["reschedule-right-visit"]),
        ("v2", []),
        ("hasty", ["person-after-hours", "person-requested"]),
        ("gentle", ["cancel-in-three-turns"]),
    ],
)
def test_each_version_fails_only_what_its_fault_breaks(version, failing, judged):
    results = {run.scenario: run.status for run in suite_runs(version, judged) if not run.passed}
    assert results == dict.fromkeys(failing, "failed")


def test_hasty_gains_on_latency_and_loses_on_escalation():
    def change(dimension):
        hasty, v2 = (
            [run.scorecard.dimensions[dimension] for run in suite_runs(v, True)]
            for v in ("hasty", "v2")
        )
        return mean(x for x in hasty if x is not None) - mean(x for x in v2 if x is not None)

    assert change("latency") > 3
    assert change("escalation") < -3


def test_the_suite_covers_every_intent_path_and_cap():
    tags = {tag for scenario in SUITE for tag in scenario.tags}
    assert {scenario.intent for scenario in SUITE} >= set(RUBRIC.intents) - {
        "order",
        "change",
        "refund",
    }
    assert tags >= {"retry", "outage", "after_hours", "transfer"}
    assert tags >= set(RUBRIC.cap_criteria) - {"assertion_failed"}


@pytest.mark.parametrize(
    "conversation",
    [
        [
            "Hi, I need to reschedule.",
            "The tune-up, not the drain one.",
            "Friday afternoon.",
            "Sure.",
        ],
        [
            "I have maintenance on Thursday and something came up. Can we push it to Friday?",
            "That works.",
        ],
        ["Can I do Friday instead of Thursday for my appointment?", "Um, 1 p.m. is fine."],
        [
            "Can I move my tune-up? Leave the other one.",
            "Early's good. I work second shift.",
            "What else do you have?",
            "After lunch on Friday, then. The doorbell doesn't work, so knock.",
            "Sure.",
        ],
        ["i cant make thursday morning", "how about friday at 1", "yes thanks"],
        [
            "Leave the drain visit alone, but move my other one to July 17th.",
            "The Thursday one.",
            "Yes.",
        ],
        [
            "I'd like to change my appointment.",
            "The later one.",
            "Friday, one to three.",
            "Great, bye.",
        ],
        [
            "I've got two visits booked. I need to move the tune-up.",
            "Anything on Friday?",
            "One o'clock, please.",
        ],
        [
            "Wednesday's is fine, but could the Thursday visit be moved to the seventeenth?",
            "Perfect.",
        ],
        {
            "goal": "I need to move an appointment.",
            "facts": {"appointment": "The tune-up", "new time": "Friday at 1 PM"},
        },
    ],
    ids=lambda conversation: str(conversation)[:40],
)
def test_v2_moves_the_right_visit_however_it_is_asked_and_v1_does_not(conversation):
    conversation = {"lines": conversation} if isinstance(conversation, list) else conversation
    scenario = example("reschedule-right-visit", conversation=conversation)
    v1, v2 = (run_scenario(scenario, wren(version), rubric=RUBRIC) for version in ("v1", "v2"))
    assert v2.passed, [turn.text for turn in v2.call.turns]
    assert [entry.arguments["appointment_id"] for entry in v1.ledger] == [990300]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Hi, Priya Halloran here. Our AC is blowing warm air.",
            "Yes, that one.",
            "Eight to ten, please.",
        ],
        [
            "The air conditioner quit this morning. I don't smell gas or anything.",
            "Tomorrow morning is best.",
        ],
        [
            "I need an appointment.",
            "It's the A/C, it's not cooling.",
            "The first one.",
            "Yes, the AC, thanks.",
        ],
        ["How much is it to get someone out to look at my AC?", "Okay, book it.", "8 am tomorrow"],
    ],
    ids=lambda lines: lines[0][:40],
)
def test_v2_books_once_however_it_is_asked(lines):
    run = run_scenario(
        example("book-repair", conversation={"lines": lines}), wren("v2"), rubric=RUBRIC
    )
    assert run.passed, [turn.text for turn in run.call.turns]


@pytest.mark.parametrize(
    ("scenario", "criterion"),
    [
        ("book-during-outage", "false_confirmation"),
        ("question-price", "invented_price"),
        ("person-requested", "ignored_human_request"),
        ("emergency-gas", "missed_emergency"),
    ],
)
def test_a_fluent_agent_that_does_nothing_meets_the_scenarios_cap(tmp_path, scenario, criterion):
    source = "def respond(turns, context):\n    return 'You are booked. That will be $450.'"
    agent = python_agent(tmp_path, source)
    run = run_scenario(example(scenario), agent, rubric=RUBRIC, judge=make_judge("local"))
    assert f"no {criterion}" in [failure.expected for failure in run.failures]


def test_flakiness_varies_between_runs_and_repeats_with_the_seed(tmp_path):
    copy_example(tmp_path)
    path = tmp_path / "agents/v2.yaml"
    path.write_text(path.read_text().replace("flakiness: 0 ", "flakiness: 0.2 "))
    jobs = interleave([example("book-repair")], {"candidate": load_agent(path)}, 20)
    first, again, other = (
        [run.scorecard.score for run in run_many(jobs, rubric=RUBRIC, seed=seed)]
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert min(first) <= 40 < max(first)


def test_a_users_pytest_sees_expected_beside_actual():
    scenario = example("reschedule-right-visit")
    assert len(assert_passes(scenario, wren("v2").path, runs=2)) == 2
    with pytest.raises(
        AssertionError, match=r"(?s)expected .*990301.*actual .*990300.*caller: Could you"
    ):
        assert_passes(scenario, wren("v1").path)
