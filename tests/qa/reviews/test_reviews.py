import pytest
from django.core.exceptions import PermissionDenied

from qa.reviews.services import Decisions, save_review, undo_review
from scoring.errors import InputError
from tests.support.calls import booking, false_booking, store
from tests.support.reviews import review
from tests.support.users import make_user

PRICE = {"criterion": "invented_price", "turns": [3]}


@pytest.mark.parametrize("decision", ["confirmed", "unsure"])
def test_findings_that_are_not_rejected_keep_the_machines_score(agent, reviewer, decision):
    call = store(false_booking())
    assert review(call, reviewer, decision).score == call.score == call.reviewed_score
    assert (call.review_state, call.severity) == ("reviewed", None)


def test_rejecting_every_finding_lifts_the_cap(agent, reviewer):
    call = store(false_booking())
    assert review(call, reviewer, "rejected").score == 100
    assert call.rejected_criteria == call.criteria
    assert call.band == "failed"


def test_an_added_finding_caps_the_reviewed_score(agent, reviewer):
    call = store(booking())
    saved = review(call, reviewer, added=[PRICE])
    assert (call.score, saved.score, call.confirmed_criteria) == (100, 50, ["invented_price"])
    assert saved.findings.get().turns == [3]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"deductions": {}}, "each finding"),
        ({"scorecard": 10**9}, "does not belong"),
        ({"added": [PRICE | {"turns": [7]}]}, "no turn 7"),
        ({"added": [{"criterion": "rudeness"}]}, "no criterion 'rudeness'"),
    ],
)
def test_a_review_that_does_not_fit_the_call_is_refused(agent, reviewer, fields, cause):
    call = store(false_booking())
    decided = {deduction.pk: "confirmed" for deduction in call.scorecard.deductions.all()}
    decisions = Decisions(**{"scorecard": call.scorecard_id, "deductions": decided} | fields)
    with pytest.raises(InputError, match=cause):
        save_review(call=call, reviewer=reviewer, decisions=decisions)
    assert not call.reviews.exists()


def test_undo_restores_the_review_before_and_then_the_queue(agent, reviewer):
    call = store(false_booking())
    first, second = review(call, reviewer, "rejected"), review(call, reviewer)

    undo_review(review=second, user=reviewer)
    call.refresh_from_db()
    assert (call.reviewed_score, call.reviews.current().get()) == (100, first)

    undo_review(review=first, user=reviewer)
    call.refresh_from_db()
    assert (call.reviewed_score, call.severity, call.reviews.count()) == (None, call.score, 2)


def test_a_viewer_cannot_review_nor_a_teammate_undo(agent, reviewer, viewer):
    call = store(false_booking())
    with pytest.raises(PermissionDenied):
        review(call, viewer)
    with pytest.raises(PermissionDenied):
        undo_review(review=review(call, reviewer), user=make_user("teammate"))


def test_a_first_save_takes_a_fixed_number_of_queries(agent, reviewer, django_assert_num_queries):
    call = store(false_booking())
    decided = {deduction.pk: "confirmed" for deduction in call.scorecard.deductions.all()}
    decisions = Decisions(scorecard=call.scorecard_id, deductions=decided)
    with django_assert_num_queries(10):
        save_review(call=call, reviewer=reviewer, decisions=decisions)
