import pytest

from scoring.checks.records import tool_uses
from tests.support.dialogues import (
    AGREED,
    BOOKED,
    FRIDAY_AT_10,
    GREETING,
    RUBRIC,
    WEDNESDAY_AT_8,
    agent,
    call,
    caller,
    create_job,
    found,
    score_with,
    tool,
)

NEVER_OFFERED = {"start": "2026-07-16T13:00:00Z", "end": "2026-07-16T15:00:00Z"}
TRANSFER = tool("transfer_call", {}, "Transferring")


def checked(*script, **fields):
    return score_with(None, *script, **fields)


@pytest.mark.parametrize(
    ("tools", "criteria", "reliability"),
    [
        ([create_job(status="error"), create_job()], ["write_retry"], 85),
        ([{**create_job(), "attempts": 3}], ["write_retry"], 70),
        ([create_job(status="error")], ["write_failed"], 50),
        ([create_job(status="error")] * 2, ["write_retry", "write_failed"], 35),
        ([create_job(status="unknown")], ["write_unknown"], 75),
        ([create_job(status="unknown"), create_job()], ["write_retry", "write_unknown"], 60),
        ([tool("create_job", {}, '{"success": false}')], ["write_failed"], 50),
        ([tool("lookup_customer", status="error")] * 2, ["tool_error"] * 2, 80),
        ([tool("lookup_customer", {}, {"found": False})], [], 100),
        ([tool("end_call", status="error")], [], 100),
    ],
)
def test_reliability_counts_what_the_tools_did(tools, criteria, reliability):
    card = checked(*AGREED, *tools)

    assert (found(card), card.dimensions["reliability"]) == (criteria, reliability)


def test_success_on_another_record_does_not_mend_a_failed_write():
    uses = [tool("cancel_job", {"job_id": 1}, status="error"), tool("cancel_job", {"job_id": 2})]

    assert "write_failed" in found(checked(*AGREED, *uses))


def test_late_evidence_is_read_in_the_order_that_it_happened():
    late = {**create_job(status="error"), "after_turn": 3}
    uses = tool_uses(call(*BOOKED, late), RUBRIC)

    assert list(uses) == [1, 2, 3, 4]
    assert (uses[3].retry_of, uses[4].retried, uses[4].state) == (4, True, "failed")


def test_reliability_and_latency_apply_only_with_records_of_them():
    card = checked(GREETING, caller("Hello."))

    assert (card.dimensions["reliability"], card.dimensions["latency"]) == (None, None)


@pytest.mark.parametrize(
    ("latency_ms", "lower_bound", "latency"),
    [
        (2000, False, 100),
        (2001, False, 95),
        (5000, False, 95),
        (5001, False, 80),
        (900, True, None),
        (2500, True, 95),
    ],
)
def test_turn_is_slow_or_dead_air_but_never_both(latency_ms, lower_bound, latency):
    turn = agent("Goodbye.", latency_ms=latency_ms, latency_is_lower_bound=lower_bound)

    assert checked(*BOOKED, turn).dimensions["latency"] == latency


def test_same_job_created_twice_is_a_duplicate():
    card = checked(*BOOKED, create_job(880232, summary="Again", start="2026-07-15T08:00:00-05:00"))

    assert [(each.criterion, each.tool_calls) for each in card.deductions] == [
        ("duplicate_write", (3, 4))
    ]


@pytest.mark.parametrize(
    "more",
    [
        [create_job()],
        [create_job(880232, job_type="drain")],
        [create_job(880232), tool("cancel_job", {"job_id": 880232})],
    ],
    ids=["same record returned", "another job", "undone"],
)
def test_second_write_is_not_always_a_duplicate(more):
    card = checked(*BOOKED, *more)

    assert (found(card), card.outcome) == ([], "booked")


@pytest.mark.parametrize("mistake", [NEVER_OFFERED, {"customer_id": 41070}])
def test_slot_or_customer_from_nowhere_is_a_wrong_write(mistake):
    card = checked(*AGREED, create_job(**mistake))

    assert (found(card), card.deductions[0].source) == (["wrong_write"], "record")


@pytest.mark.parametrize(
    "writes",
    [
        [create_job(start="2026-07-15T08:00:00-05:00")],
        [create_job(start="2026-07-15T08:00:00")],
        [create_job(**NEVER_OFFERED), tool("cancel_job", {"job_id": 880231})],
        [
            create_job(**NEVER_OFFERED),
            tool("reschedule_appointment", {"job_id": 880231, **FRIDAY_AT_10}),
        ],
        [tool("check_availability", {}, "Thursday at eight is free"), create_job(**NEVER_OFFERED)],
        [tool("create_customer", {}, {"customer_id": 5}), create_job(customer_id=5)],
    ],
    ids=["offset", "local time", "undone", "put right", "slots in prose", "new customer"],
)
def test_write_that_records_cannot_fault_is_not_wrong(writes):
    assert "wrong_write" not in found(checked(*AGREED, *writes))


def test_booking_when_nothing_was_free_is_a_wrong_write():
    nothing = tool("check_availability", {}, {"slots": []})

    assert "wrong_write" in found(checked(*AGREED[:3], nothing, create_job(**WEDNESDAY_AT_8)))


@pytest.mark.parametrize("status", ["busy", "no-answer", "not-bridged"])
def test_carrier_overrules_a_transfer_that_the_platform_calls_a_success(status):
    card = checked(*AGREED, TRANSFER, telephony=[{"kind": "transfer", "status": status}])

    assert (found(card), card.outcome) == (["transfer_failed"], "failed")


def test_failed_transfer_reported_twice_costs_once():
    failed = {**TRANSFER, "status": "error"}
    card = checked(*AGREED, failed, telephony=[{"kind": "transfer", "status": "busy"}])

    assert card.dimensions["escalation"] == 50


@pytest.mark.parametrize(
    "fields", [{"end_reason": "dropped"}, {"telephony": [{"kind": "status", "status": "failed"}]}]
)
def test_dropped_line_costs_reliability_and_not_the_task(fields):
    assert found(checked(*AGREED, **fields)) == ["call_dropped"]
