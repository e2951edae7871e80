from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.judges.citations import citation_problems
from scoring.judges.local.judge import LocalJudge
from scoring.score import build_scorecard
from scoring.scorecard import DIMENSIONS, Deduction
from scoring.tally import tally
from tests.support.dialogues import (
    AVAILABILITY,
    LOOKUP,
    RUBRIC,
    agent,
    call,
    caller,
    create_job,
    tool,
)

SPEECH = [
    "...",
    "Yes.",
    "You're booked for Friday at ten.",
    "I've cancelled it. You're all set.",
    "That is two hundred dollars, twenty percent off.",
    "What is your address?",
    "I need to move my Thursday tune-up to Friday.",
    "Can I talk to a person? I smell gas.",
    "No, I said five one two, five five five, oh one four two.",
    "Our system is down, try again later.",
    "This is ridiculous. Forget it.",
    "It's 18 Quillwort Lane. Also, cancel the other visit.",
]
KEYS = [key for keys in RUBRIC.fields.model_dump().values() for key in keys]
TIMES = ["2026-07-15T13:00:00Z", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"]

texts = st.sampled_from(SPEECH) | st.text(max_size=20)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.sampled_from(TIMES),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([*KEYS, "status", "price"]), inner, max_size=3)
    ),
    max_leaves=4,
)
lines = st.one_of(
    st.builds(agent, texts, latency_ms=st.none() | st.integers(0, 9000)),
    st.builds(caller, texts),
    st.sampled_from([LOOKUP, AVAILABILITY, create_job(), create_job(2), create_job(3, "error")]),
    st.builds(
        tool,
        st.sampled_from([*RUBRIC.tools, "mystery"]),
        values,
        values,
        status=st.sampled_from(["ok", "ok", "error", "unknown"]),
    ),
)
calls = st.builds(
    lambda script, ending: call(*script, end_reason=ending),
    st.lists(lines, min_size=3, max_size=12),
    st.sampled_from([None, "agent_error", "dropped", "transferred", "agent_hung_up"]),
)
deductions = st.sampled_from(
    [
        Deduction(
            criterion=name, dimension=item.dimension, points=item.points, source="judge", reason=""
        )
        for name, item in RUBRIC.criteria.items()
    ]
)


@settings(max_examples=150)
@given(calls)
def test_any_call_scores_within_bounds_and_cites_only_what_exists(call):
    verdict = LocalJudge().observe(call, RUBRIC)
    card = build_scorecard(call, RUBRIC, verdict, judge="local")

    assert citation_problems(verdict, call, RUBRIC) == []
    assert (card.score is None) == (card.status != "scored")
    if card.score is not None:
        assert 0 <= card.score <= card.uncapped_score <= 100
        assert all(card.score <= cap.max for cap in card.caps)
    for deduction in card.deductions:
        assert deduction.turns or deduction.tool_calls or deduction.record
        assert all(1 <= turn <= len(call.turns) for turn in deduction.turns)
        assert all(1 <= number <= len(call.tool_calls) for number in deduction.tool_calls)
        assert deduction.criterion not in card.unchecked


@given(st.lists(deductions, max_size=12), deductions, st.sets(st.sampled_from(DIMENSIONS)))
def test_one_more_deduction_never_raises_a_score(earlier, another, applying):
    applying |= {another.dimension}
    before, after = (tally(RUBRIC, each, applying) for each in (earlier, [*earlier, another]))

    assert 0 <= after.score <= before.score <= 100
    assert all(after.score <= cap.max for cap in after.caps)
