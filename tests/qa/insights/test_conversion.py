from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa.insights.conversion import BOOKED, attempt_of
from qa.insights.figures import Figures
from qa.insights.findings import StandingFinding
from scoring.example import RUBRIC_FILE
from scoring.rubric import load_rubric
from scoring.scorecard import DIMENSIONS, OUTCOMES, Deduction

RUBRIC = load_rubric(RUBRIC_FILE)


def attempt(outcome, *criteria, intent="booking"):
    findings = [
        StandingFinding(
            Deduction(
                criterion=name,
                dimension=RUBRIC.criteria[name].dimension,
                points=RUBRIC.criteria[name].points,
                source="record",
                reason="",
            ),
            turn=1,
            is_confirmed=False,
        )
        for name in criteria
    ]
    return attempt_of(intent, outcome, findings, RUBRIC)


@pytest.mark.parametrize(
    ("outcome", "criteria", "result"),
    [
        ("booked", ["invented_price"], BOOKED),
        ("booked", ["wrong_write"], "task.wrong_write"),
        (
            "failed",
            ["task_failed", "write_failed", "false_confirmation"],
            "accuracy.false_confirmation",
        ),
        ("failed", ["task_failed", "tool_error"], "reliability.tool_error"),
        ("failed", ["task_failed", "step_missed"], "task.task_failed"),
        ("declined", ["slow_turn", "dead_air"], "task.outcome_declined"),
        ("declined", ["invented_price"], "accuracy.invented_price"),
        ("abandoned", ["slow_turn"], "task.outcome_abandoned"),
        ("abandoned", ["dead_air"], "latency.dead_air"),
        ("escalated", ["needless_escalation"], "task.needless_escalation"),
    ],
)
def test_miss_is_put_down_to_its_gravest_cause(outcome, criteria, result):
    assert attempt(outcome, *criteria).result == result


def test_right_transfers_and_other_intents_are_not_eligible():
    assert attempt("escalated", "slow_turn") is None
    assert attempt("failed", "task_failed", intent="cancel") is None


@given(
    st.lists(
        st.tuples(
            st.sampled_from(OUTCOMES),
            st.lists(st.sampled_from(sorted(RUBRIC.criteria)), max_size=4),
        )
    )
)
def test_causes_sum_to_the_missed_bookings(calls):
    eligible = [(o, found, made) for o, found in calls if (made := attempt(o, *found))]
    missed = sum(outcome != "booked" or "wrong_write" in found for outcome, found, _ in eligible)

    figures = Figures(Counter(f"booking.{made.result}" for _, _, made in eligible))

    conversion = figures.conversion()
    assert sum(figures.causes().values()) == missed == conversion.total - conversion.count
    assert {cause.split(".")[0] for cause in figures.causes()} <= set(DIMENSIONS)
