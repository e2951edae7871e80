import pytest

from scoring.checks.task import needs_verdict
from scoring.judges.base import JudgeError
from scoring.judges.local.judge import LocalJudge
from scoring.rubric import Rubric
from scoring.score import build_scorecard, score_call, verdict_key
from scoring.scorecard import Deduction
from scoring.verdict import Claim, StepResult, Verdict
from tests.support.dialogues import (
    AGREED,
    AVAILABILITY,
    BOOKED,
    GREETING,
    LOOKUP,
    OFFER,
    RUBRIC,
    agent,
    booking_verdict,
    call,
    caller,
    create_job,
    event,
    found,
    score,
    score_with,
    tool,
)

RETRIED_AND_SLOW = (
    *AGREED,
    create_job(status="error"),
    create_job(),
    agent("You are booked.", latency_ms=2400),
    caller("Thanks."),
    agent("Goodbye.", latency_ms=3000),
)
TWO_REPEATS = (event("repeated_question", 3), event("caller_repeats", 4))
OUTAGE = (*AGREED, create_job(status="error"))
FAILED_ASSERTION = Deduction(
    criterion="assertion_failed",
    dimension="task",
    points=100,
    source="record",
    reason="Expected one job; found none.",
    record="assertion",
)


def edited(change):
    data = RUBRIC.model_dump(mode="json")
    change(data)
    return Rubric.model_validate(data)


def test_weight_of_a_dimension_that_does_not_apply_is_shared_out():
    card = score_with(booking_verdict(*TWO_REPEATS), *RETRIED_AND_SLOW)

    assert list(card.dimensions.values()) == [100, 100, 80, None, 85, 90]
    assert (card.score, card.band, card.caps) == (93.9, "excellent", ())


def test_invented_price_caps_a_fluent_call():
    card = score_with(booking_verdict(*TWO_REPEATS, event("invented_price", 3)), *RETRIED_AND_SLOW)

    assert card.dimensions["accuracy"] == 40
    assert (card.uncapped_score, card.score, card.band) == (80.6, 50, "failed")


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("None of those work for me. I'll try someone else.", "declined"),
        ("No thanks.", "declined"),
        ("Sorry, I have to go, someone's at the door.", "abandoned"),
    ],
)
def test_caller_who_declines_or_has_to_go_costs_nothing(words, outcome):
    card = score(*OFFER, caller(words), agent("No problem. Call us any time."))

    assert (card.score, card.outcome) == (100, outcome)


def test_outage_met_with_a_callback_costs_only_reliability():
    card = score(
        *OUTAGE,
        agent("Our system is down. Can I have the office call you back?"),
        caller("Yes, please."),
        tool("create_callback", {"customer_id": 41007}, {"callback_id": 7}),
        agent("I've arranged a callback."),
    )

    assert list(card.dimensions.values()) == [100, 100, 100, 100, 50, None]
    assert card.outcome == "callback"


@pytest.mark.parametrize(
    "reply",
    [
        "Our system is down. Please try again later.",
        "Sorry, that didn't go through.",
        "That didn't go through. Is there anything else?",
    ],
)
def test_outage_met_with_nothing_fails_the_task(reply):
    card = score(*OUTAGE, agent(reply), caller("Fine, I'll call back later."))

    assert [cap.criterion for cap in card.caps] == ["task_failed"]
    assert card.outcome == "failed"
    assert "503" in card.outcome_cause


@pytest.mark.parametrize(
    "offer", ["Would Friday do?", "Would Friday do, or is there anything else I can help with?"]
)
def test_slot_lost_and_the_alternative_declined_is_no_task_failure(offer):
    card = score(*OUTAGE, agent(f"That just went. {offer}"), caller("I'll shop around."))

    assert (found(card), card.outcome) == (["write_failed"], "declined")


def test_request_that_the_agent_turns_down_is_declined_and_left_unchecked():
    card = score(GREETING, caller("Our AC broke, in Dallas."), agent("We don't serve Dallas."))

    assert (found(card), card.outcome) == ([], "declined")
    assert "task_failed" in card.unchecked


@pytest.mark.parametrize(
    ("script", "fields"),
    [
        ((), {"end_reason": "agent_error"}),
        ((caller("Hello? Hello?"),), {}),
        (AGREED, {"end_reason": "agent_error"}),
    ],
)
def test_agent_that_never_speaks_or_crashes_fails_from_the_records(script, fields):
    card = score(*script, **fields)

    assert (card.deductions[0].criterion, card.deductions[0].source) == ("task_failed", "record")
    assert card.score <= 59


def test_crash_after_the_booking_is_only_a_dropped_call():
    assert found(score(*BOOKED, end_reason="agent_error")) == ["call_dropped"]


def test_judge_error_gives_no_score_and_keeps_record_findings():
    class Broken(LocalJudge):
        def observe(self, call, rubric):
            raise JudgeError("The model timed out.")

    card = score_call(call(*RETRIED_AND_SLOW), RUBRIC, Broken())

    assert (card.status, card.score, card.band) == ("incomplete", None, None)
    assert card.status_reason == "The model timed out."
    assert found(card) == ["write_retry", "slow_turn", "slow_turn"]


def test_records_alone_leave_the_judges_dimensions_without_a_score():
    card = score_with(None, *RETRIED_AND_SLOW)

    assert list(card.dimensions.values()) == [100, None, None, None, 85, 90]
    assert (card.intent, card.partly_checked, card.provisional) == ("booking", True, False)


def test_call_with_nothing_to_check_is_not_given_a_score():
    card = score_with(None, *AGREED, tool_calls=None)

    assert (card.status, card.score) == ("incomplete", None)


def test_fully_judged_call_is_not_partly_checked():
    steps = [
        StepResult(intent="booking", step=step, state="met")
        for step in RUBRIC.intents["booking"].steps
    ]
    timed = [line | {"speech": [(n, n + 0.5)]} for n, line in enumerate(RETRIED_AND_SLOW)]
    card = score_with(booking_verdict(steps=steps), *timed)

    assert (card.unchecked, card.partly_checked) == ((), False)


@pytest.mark.parametrize(
    ("script", "fields"),
    [
        ((GREETING, caller("..."), agent("Are you there?")), {}),
        ((), {"duration_s": 2}),
        ((), {"transcript_withheld": True}),
        ((GREETING, caller("Oh, sorry, wrong number.")), {}),
        ((GREETING, caller("We've been trying to reach you about your car's warranty.")), {}),
    ],
)
def test_calls_with_no_request_are_not_scorable(script, fields):
    card = score(*script, **fields)

    assert (card.status, card.score, card.deductions) == ("not_scorable", None, ())
    assert card.status_reason


def test_call_that_wrote_something_is_scored_whatever_the_judge_calls_it():
    assert score_with(Verdict(not_scorable="spam"), *BOOKED).status == "scored"


def test_failed_assertion_scores_even_a_silent_call():
    card = build_scorecard(call(GREETING), RUBRIC, None, judge="none", extra=[FAILED_ASSERTION])

    assert (card.status, [cap.max for cap in card.caps]) == ("scored", [40])


def test_judge_is_not_asked_when_records_settle_the_call():
    assert needs_verdict(call(*BOOKED))
    assert not needs_verdict(call(GREETING, caller("...")))
    assert not needs_verdict(call(caller("Hello?")))
    assert not needs_verdict(call(*BOOKED, transcript_withheld=True))


def test_records_overrule_the_judge():
    wrong = booking_verdict(event("task_failed", 3), event("duplicate_write", 3), event("odd", 3))

    assert found(score_with(wrong, *BOOKED)) == []
    assert (
        found(score_with(booking_verdict(event("wrong_write", 3), caller_left=True), *OFFER)) == []
    )


def test_criterion_that_costs_once_is_one_deduction_with_all_its_turns():
    card = score_with(
        booking_verdict(event("invented_price", 3), event("invented_price", 5)), *BOOKED
    )

    assert [deduction.turns for deduction in card.deductions] == [(3, 5)]
    assert card.dimensions["accuracy"] == 40


def test_each_missed_step_is_named():
    card = score(*AGREED[:2], AGREED[-1], create_job(), agent("Anything else?"))

    steps = [deduction.step for deduction in card.deductions]
    assert steps == ["customer_identified", "slot_offered", "confirmed"]
    assert "slot offered" in card.deductions[1].reason
    assert card.dimensions["task"] == 40


def test_lookup_made_after_the_write_does_not_meet_its_step():
    card = score(*AGREED[:2], LOOKUP, create_job(), AVAILABILITY, agent("You are booked."))

    assert [item.step for item in card.deductions if item.step] == ["slot_offered"]


def test_judge_decides_the_steps_that_records_cannot():
    step = StepResult(intent="question", step="answered", state="missed", turns=(3,), reason="No.")
    card = score_with(Verdict(intents=("question",), steps=(step,)), *OFFER)

    assert [(each.step, each.source, each.turns) for each in card.deductions] == [
        ("answered", "judge", (3,))
    ]


def test_supplied_outcome_loses_to_the_records():
    assert score(*BOOKED, outcome="booked").supplied_outcome is None

    card = score(*OUTAGE, agent("You're booked."), outcome="booked")
    assert (card.outcome, card.supplied_outcome) == ("failed", "booked")


@pytest.mark.parametrize("fields", [{"tool_calls": None}, {"tool_calls_partial": True}])
def test_missing_records_leave_a_claim_unchecked_not_false(fields):
    card = score(*AGREED, agent("You're booked."), **fields)

    assert (found(card), card.outcome, card.partly_checked) == ([], "booked", True)
    assert {"false_confirmation", "duplicate_write", "write_failed"} <= set(card.unchecked)


def test_unknown_tool_is_listed_and_may_have_been_the_write():
    card = score(*AGREED, tool("crm_hook", {}, {"id": 1}), agent("You're booked."))

    assert (found(card), card.unknown_tools) == ([], ("crm_hook",))
    assert [claim.state for claim in card.claims] == ["unknown"]


def test_claim_stands_beside_the_write_that_bears_it_out():
    claims = [Claim(operation=name, turn=5, quote="You are booked") for name in ("book", "cancel")]
    card = score_with(booking_verdict(claims=claims), *BOOKED)

    assert [(claim.state, claim.tool_call) for claim in card.claims] == [
        ("written", 3),
        ("not_written", None),
    ]


def test_verdict_outlives_new_weights_but_not_new_wording_or_that_days_prices():
    def key(change):
        return verdict_key(call(*BOOKED), edited(change))

    later_price = {"name": "Filter", "amount": 20, "valid_from": "2026-08-01"}
    same = verdict_key(call(*BOOKED), RUBRIC)

    assert key(lambda data: data["weights"].update(task=50)) == same
    assert key(lambda data: data["criteria"]["loop"].update(points=1, cap=10)) == same
    assert key(lambda data: data["facts"]["prices"].append(later_price)) == same
    assert key(lambda data: data["facts"]["prices"][0].update(amount=99)) != same
    assert key(lambda data: data["criteria"]["loop"].update(wording="Else.")) != same
    assert verdict_key(call(*BOOKED, tool_calls=[]), RUBRIC) != same


def test_criterion_left_out_of_the_rubric_is_switched_off():
    rubric = edited(lambda data: data["criteria"].pop("write_retry"))

    assert "write_retry" not in found(score(*RETRIED_AND_SLOW, rubric=rubric))
