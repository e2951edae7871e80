from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from qa.calls.models.call import SealedError
from qa.reviews.models import Claim
from qa.reviews.queue import Queue, bring_back_skipped, claim, reasons, skip
from qa.reviews.services import flag_call
from tests.support.calls import CREATE_JOB, LOOKUPS, booking, false_booking, store
from tests.support.reviews import audit, review
from tests.support.users import make_user


def double_booking(call_id):
    again = CREATE_JOB | {"result": {"status": "job_created", "job_id": 2}}
    return booking(call_id, tool_calls=[*LOOKUPS, CREATE_JOB, again])


def test_the_worst_call_comes_first_and_a_clean_one_never(agent, reviewer):
    store(booking("clean"))
    calls = [store(false_booking("worst")), store(double_booking("bad"))]
    assert list(Queue(reviewer).flagged()) == calls
    rubric = agent.current_rubric().rubric
    assert reasons(calls[1], rubric) == [f"Capped: {rubric.criteria['duplicate_write'].title}"]


def test_a_flag_by_hand_leads_the_queue_even_after_a_review(agent, reviewer):
    store(false_booking("capped"))
    clean = store(booking("clean"))
    review(clean, reviewer)
    flag_call(call=clean, user=reviewer, note="The caller complained")

    first = Queue(reviewer).flagged().first()
    assert first == clean
    assert reasons(first, agent.current_rubric().rubric) == [
        "Flagged by reviewer: The caller complained"
    ]
    review(clean, reviewer)
    assert clean not in Queue(reviewer).flagged()


def test_reviewers_asking_at_once_never_get_the_same_call(transactional_db, agent):
    users = [make_user(f"user{number}") for number in range(4)]
    for number in range(3):
        store(false_booking(f"c-{number}"))

    def take(user):
        try:
            return Queue(user).take_next(0)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        taken = [call.external_id for call in pool.map(take, users) if call]
    assert sorted(taken) == ["c-0", "c-1", "c-2"]


def test_a_claim_expires(agent, reviewer, admin):
    call = store(false_booking())
    assert Queue(reviewer).take_next(0) == Queue(reviewer).take_next(0) == call
    assert Queue(admin).take_next(0) is None
    Claim.objects.update(expires_at=timezone.now())
    assert Queue(admin).take_next(0) == call


def test_a_skipped_audit_is_not_shown_as_done(client, agent, reviewer):
    skip(call=store(booking(), audit=True), reviewer=reviewer)
    client.force_login(reviewer)
    page = client.get("/review/").text
    assert "besides 1 skipped" in page
    assert "The queue is clear" not in page


def test_a_skipped_call_goes_to_others_and_can_be_brought_back(agent, reviewer, admin):
    call = store(false_booking())
    skip(call=call, reviewer=reviewer)
    assert (Queue(reviewer).take_next(0), Queue(reviewer).progress().skipped) == (None, 1)
    assert list(Queue(admin).flagged()) == [call]
    bring_back_skipped(reviewer=reviewer)
    assert Queue(reviewer).take_next(0) == call


def test_audits_come_in_order_of_arrival_whatever_their_score(agent, reviewer):
    drawn = [store(booking("clean"), audit=True), store(false_booking("capped"), audit=True)]
    queue = Queue(reviewer)
    assert (list(queue.audits()), list(queue.flagged())) == (drawn, [])

    audit(drawn[1], reviewer)
    assert (list(queue.audits()), list(queue.flagged())) == (drawn[:1], drawn[1:])


def test_the_queue_hands_over_a_blind_call_sealed(agent, reviewer):
    store(false_booking(), audit=True)
    queue = Queue(reviewer)
    for call in (queue.audits().get(), queue.likely_after(0), queue.take_next(0)):
        with pytest.raises(SealedError):
            _ = call.score


def test_every_third_call_is_an_audit(agent, reviewer):
    drawn, flagged = store(booking("drawn"), audit=True), store(false_booking("flagged"))
    assert [Queue(reviewer).take_next(done) for done in range(3)] == [flagged, flagged, drawn]


def test_a_claim_ends_by_the_databases_clock_alone(agent, reviewer, admin, monkeypatch):
    call, now = store(false_booking()), timezone.now()
    Claim.objects.create(call=call, reviewer=admin, expires_at=now)
    monkeypatch.setattr(timezone, "now", lambda: now - timedelta(hours=1))
    assert claim(call, reviewer)
