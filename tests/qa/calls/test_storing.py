import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from qa.agents.services import create_agent
from qa.calls.models import Call, Scorecard, SourceEvent
from qa.calls.rows import load_call
from qa.calls.storing import store_calls
from tests.support.calls import LINES, LOOKUPS, booking, false_booking, store


def results(agent, *calls, **options):
    return [arrival.result for arrival in store_calls(agent=agent, calls=calls, **options)]


def test_a_stored_call_reads_back_whole(agent):
    call = booking(
        duration_s=95,
        agent_version="v12",
        end_reason="caller_hung_up",
        aliases=["CA1"],
        telephony=[{"kind": "status", "status": "completed"}],
        metadata={"queue": ["a", 1]},
    )
    assert load_call(store(call)) == call


def test_timings_read_back_and_never_make_a_conflict(agent):
    turns = [
        turn.model_dump() | {"speech": [(n, n + 0.75)]} for n, turn in booking().numbered_turns()
    ]
    fields = {"turns": turns, "one_channel": True, "latency_parts_ms": {"model": 410}}
    heard = type(booking())(**booking().model_dump() | fields)

    assert load_call(store(heard)) == heard
    assert results(agent, booking(), heard) == ["duplicate", "duplicate"]


@pytest.mark.parametrize("tool_calls", [None, ()])
def test_no_records_and_no_tool_calls_stay_different(agent, tool_calls):
    assert load_call(store(booking(tool_calls=tool_calls))).tool_calls == tool_calls


def test_awkward_characters_do_not_lose_a_call(agent):
    call = store(booking(lines=["Tab\t back\\slash \\N", "nul\x00 lone\ud800"], tool_calls=[]))
    assert [turn.text for turn in call.turns.all()] == ["Tab\t back\\slash \\N", "nul� lone�"]


def test_the_same_call_twice_is_one_call_scored_once(agent):
    assert results(agent, booking(), booking()) == ["created", "duplicate"]
    assert results(agent, booking()) == ["duplicate"]
    assert (Call.objects.count(), Scorecard.objects.count()) == (1, 1)


def test_simultaneous_copies_are_one_call(transactional_db, agent):
    def send(_):
        try:
            return results(agent, booking())[0]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(send, range(4))) == ["created", *["duplicate"] * 3]
    assert Scorecard.objects.count() == 1


@pytest.mark.parametrize(
    "other",
    [
        booking(lines=[*LINES[:-1], "Something else."]),
        booking(caller="+15125550177"),
        booking(tool_calls=[*LOOKUPS, {"name": "cancel_job", "after_turn": 4}]),
    ],
)
def test_a_different_call_under_a_known_id_is_kept_as_a_conflict(agent, other):
    call = store(booking())
    assert results(agent, other, other) == ["conflict", "conflict"]
    assert load_call(call) == booking()
    assert SourceEvent.objects.get(kind="conflict").payload == other.to_json()


def test_two_agents_may_use_one_id(agent):
    store(booking())
    assert results(create_agent(slug="plumbing", name="Plumbing"), booking()) == ["created"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_fuller_copy_wins_in_either_order(agent, order):
    for copy in [false_booking(), booking(duration_s=95)][::order]:
        call = store(copy)
    assert load_call(call) == booking(duration_s=95)
    assert (call.outcome, call.caps) == ("booked", [])


@pytest.mark.parametrize("order", [1, -1])
def test_a_withheld_transcript_is_filled_in_by_a_whole_copy(agent, order):
    withheld = booking(lines=[], tool_calls=None, transcript_withheld=True)
    for copy in [withheld, booking()][::order]:
        call = store(copy)
    assert (load_call(call), call.status) == (booking(), "scored")


def test_the_audit_draw_is_made_once_and_keeps_its_probability(agent):
    calls = [booking(f"c-{number}") for number in range(200)]
    store_calls(agent=agent, calls=calls, audit_rate=0.25, draw=random.Random(1).random)
    drawn = set(Call.objects.filter(drawn_for_audit=True, audits_due=1))
    store_calls(agent=agent, calls=calls, audit_rate=1)

    assert 35 <= len(drawn) <= 65
    assert set(Call.objects.filter(drawn_for_audit=True)) == drawn
    assert set(Call.objects.values_list("audit_probability", flat=True)) == {0.25}


def test_a_challenge_call_is_never_drawn_queued_or_live(agent):
    call = store(false_booking(), audit=True, kind=Call.Kind.CHALLENGE)
    assert (call.band, call.drawn_for_audit, call.severity) == ("failed", False, None)
    assert not Call.objects.live().exists()
