import pytest

from qa.accounts.team import change_role, invite, set_active
from qa.calls.models import Call
from qa.reviews.queue import Queue, reasons
from scoring.scorecard import Deduction
from tests.support.api import api_client
from tests.support.calls import booking, false_booking, rescore, store, store_file
from tests.support.reviews import audit, review

PRICE = {"criterion": "invented_price", "turns": [3]}
SLOW = Deduction(
    criterion="slow_turn", dimension="latency", points=5, source="record", reason="3 s"
)


def test_no_review_brings_in_a_dimension_to_raise_a_score(agent, reviewer):
    call = store_file("elevenlabs_failed_empty.json")
    assert call.scorecard.dimensions["conversation"] is None
    assert review(call, reviewer).score == call.score
    review(call, reviewer, added=[{"criterion": "unacknowledged"}])
    assert (call.standing_score, call.standing_band) == (call.score, "failed")


def test_only_a_decision_on_an_unchecked_cap_earns_praise(agent, reviewer):
    partly = {"unchecked": ("rule_missed",), "partly_checked": True, "band": "partly_checked"}
    for name, mark, band in (("sure", "pass", "excellent"), ("unsure", "unsure", "partly_checked")):
        call = rescore(store(booking(name), audit=True), **partly)
        audit(call, reviewer, rule_missed=mark)
        assert review(call, reviewer).band == call.standing_band == band
    assert review(rescore(store(booking()), **partly), reviewer).band == "partly_checked"


@pytest.mark.parametrize(("decision", "score"), [("confirmed", 99.4), ("rejected", 100)])
def test_a_call_that_the_judge_could_not_read_is_queued_and_scored_by_its_review(
    agent, reviewer, decision, score
):
    unread = {"unchecked": ("invented_price",), "gaps": {"invented_price": "language"}}
    unscored = {"status": "not_scorable", "score": None, "band": None, "dimensions": {}}
    call = rescore(store(booking()), deductions=(SLOW,), **unread, **unscored)
    assert Queue(reviewer).flagged().get() == call
    assert reasons(call, agent.current_rubric().rubric)
    review(call, reviewer, decision)
    assert (call.standing_score, call.standing_band) == (score, "partly_checked")
    assert call.severity is None


def test_a_cap_marked_in_an_audit_stands_and_waits_for_its_review(agent, admin, reviewer):
    agent.second_audit_share = 1
    agent.save()
    call = store(booking(), audit=True)
    audit(call, reviewer, invented_price="fail")
    assert (call.score, call.standing_score, Queue(reviewer).flagged().get()) == (100, 50, call)
    assert reasons(call, agent.current_rubric().rubric) == ["A person found a cap: Invented price"]
    review(call, reviewer, added=[PRICE])
    assert call.severity is None

    audit(call, admin, missed_emergency="fail")
    assert call.standing_caps == ["missed_emergency", "invented_price"]
    assert (call.review_state, call.severity) == ("reopened", 30)


def test_the_api_replaces_a_colleagues_review_only_when_told_of_it(agent, admin, reviewer):
    call, api = store(booking()), api_client(admin)

    def post(**fields):
        body = {"scorecard": call.scorecard_id, **fields}
        return api.post("/api/v1/reviews/", body, format="json")

    def decided_at():
        return api.get("/api/v1/calls/c-1/").json()["scorecard"]["standing"]["decided_at"]

    assert [post().status_code, post().status_code] == [201, 201]
    before = decided_at()
    review(call, reviewer, added=[PRICE])
    for refused in (post(), post(based_on=None), post(based_on=before)):
        assert (refused.status_code, refused.json()["code"]) == (409, "conflict")
        assert "reviewer has saved a review of this call, at 50.0" in refused.json()["detail"]
    assert post(based_on=decided_at()).status_code == 201


def test_no_second_audit_is_drawn_for_an_invitee(agent, admin):
    agent.second_audit_share = 1
    agent.save()
    invite(by=admin, username="invitee", email="", role="reviewer")
    call = store(false_booking(), audit=True)
    audit(call, admin)
    assert call.audits_due == 0


@pytest.mark.parametrize(
    ("leave", "change"), [(set_active, {"is_active": False}), (change_role, {"role": "viewer"})]
)
def test_a_second_audit_is_dropped_when_nobody_is_left_to_give_it(
    agent, admin, reviewer, leave, change
):
    agent.second_audit_share = 1
    agent.save()
    audit(store(booking("half"), audit=True), admin)
    store(booking("untouched"), audit=True)
    assert Call.objects.filter(audits_due=1).count() == 2
    leave(by=admin, user=reviewer, **change)
    assert str(Call.objects.get(audits_due=1)) == "untouched"
