import pytest

from qa.accounts.models import AuditEvent
from qa.calls.models import Call
from qa.reviews.audits import Answer, reveal, reveal_by_alert, submit_audit
from qa.reviews.queue import Queue
from scoring.errors import InputError
from tests.support.calls import false_booking, store
from tests.support.reviews import audit, review


@pytest.fixture
def call(agent):
    agent.second_audit_share = 1
    agent.save()
    return store(false_booking(), audit=True)


def test_a_team_of_one_finishes_an_audit_alone(call, admin):
    assert not Call.objects.open_to(admin).exists()
    assert not audit(call, admin, false_confirmation="fail").was_revealed
    assert (call.audits_due, Call.objects.open_to(admin).get()) == (0, call)


def test_a_second_reviewer_gets_the_call_blind(call, admin, reviewer):
    audit(call, admin)
    review(call, admin)
    assert (call.is_blind_to(admin), call.is_blind_to(reviewer)) == (False, True)
    assert (Queue(admin).take_next(0), Queue(reviewer).take_next(0)) == (None, call)

    assert not audit(call, reviewer).was_revealed
    assert call.audits_due == 0


def test_the_review_waits_for_the_audit(call, reviewer):
    with pytest.raises(InputError, match="Submit your own marks first"):
        review(call, reviewer)


def test_an_audit_is_given_once(call, reviewer):
    audit(call, reviewer)
    with pytest.raises(InputError, match="not waiting for an audit"):
        audit(call, reviewer)


def test_a_criterion_left_out_is_not_a_pass(call, reviewer):
    with pytest.raises(InputError, match="invented_price"):
        submit_audit(call=call, reviewer=reviewer, answers={"loop": Answer(label="pass")})


def test_a_reveal_is_recorded_and_marks_the_label_that_is_still_owed(call, reviewer, admin):
    reveal(call=call, reviewer=reviewer)
    assert (call.is_blind_to(reviewer), call.is_blind_to(admin)) == (False, True)
    assert AuditEvent.objects.get(action="audit.revealed").user == reviewer
    assert Queue(reviewer).audits().get() == call
    assert audit(call, reviewer).was_revealed


def test_an_urgent_alert_reveals_the_call_to_everyone(call, reviewer):
    reveal_by_alert([call, call])
    assert audit(call, reviewer).was_revealed
