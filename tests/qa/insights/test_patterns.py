import pytest
from django.core.exceptions import PermissionDenied

from qa.agents.services import save_rubric
from qa.insights.follow_ups import follow_ups, mark_contacted, reopen_follow_up
from qa.insights.grouper import MOST_IN_A_GROUP, Grouper
from qa.insights.models import DayTotal
from qa.insights.patterns import occurrences, ranked_patterns
from qa.privacy.expiry import expire_calls
from qa.reviews.services import undo_review
from scoring.errors import InputError
from scoring.scorecard import Deduction
from tests.support.calls import booking, false_booking, store
from tests.support.insights import history
from tests.support.reviews import audit, review


def pattern(agent, reason, intent="booking"):
    deduction = Deduction(
        criterion="wrong_write", dimension="task", points=100, source="judge", reason=reason
    )
    return Grouper(agent.pk).pattern_of(deduction, intent)


def test_findings_group_by_intent_and_then_by_wording(agent):
    first = pattern(agent, "The agent moved appointment 5512, not the one that Dale asked about.")

    assert pattern(agent, "It moved a different appointment from the one Noor asked for.") == first
    assert pattern(agent, "The street address in the job is misspelled.") != first
    assert pattern(agent, "The agent moved appointment 7.", intent="cancel") != first


def test_endless_wordings_make_a_bounded_number_of_patterns(agent):
    words = ["anvil", "bucket", "candle", "drum", "easel", "fiddle", "goblet", "hammer", "inkwell"]

    assert len({pattern(agent, word) for word in words}) == MOST_IN_A_GROUP


def test_costliest_pattern_comes_first_and_points_add_up(agent):
    calls = [store(false_booking(f"c-{number}")) for number in range(3)]

    first, *others = ranked_patterns(history(agent))

    assert first.pattern.criterion == "false_confirmation"
    assert (first.calls, first.lost_bookings, first.confirmed) == (3, 3, 0)
    assert not any(item.lost_bookings for item in others)
    lost = sum(100 - call.score for call in calls)
    assert sum(item.points for item in (first, *others)) == pytest.approx(lost, abs=0.5)


def test_rejected_finding_drops_out_and_returns_under_the_same_key(agent, reviewer):
    call = store(false_booking())
    before = [item.pattern for item in ranked_patterns(history(agent))]

    rejection = review(call, reviewer, "rejected")
    assert ranked_patterns(history(agent)) == []
    assert not follow_ups(agent, reviewer).exists()

    undo_review(review=rejection, user=reviewer)
    assert [item.pattern for item in ranked_patterns(history(agent))] == before


def test_one_missed_emergency_comes_before_any_number_of_lost_bookings(agent, admin, client):
    for number in range(3):
        store(false_booking(f"c-{number}"))
    missed = {"criterion": "missed_emergency", "turns": [2], "reason": "A smell of gas"}
    review(store(booking("gas", intent="question")), admin, added=[missed])
    client.force_login(admin)

    first, second, *_ = client.get("/").context["top_fixes"]

    assert (first.pattern.criterion, second.lost_bookings) == ("missed_emergency", 3)


def test_fault_that_a_reviewer_adds_costs_the_booking(agent, reviewer):
    call = store(booking())
    assert history(agent).overall.conversion().count == 1

    review(
        call, reviewer, added=[{"criterion": "wrong_write", "turns": [5], "reason": "Wrong day"}]
    )

    (ranked,) = ranked_patterns(history(agent))
    assert (ranked.confirmed, ranked.lost_bookings) == (1, 1)
    assert history(agent).overall.causes() == {"task.wrong_write": 1}
    assert follow_ups(agent, reviewer).get().call == call


def test_expired_call_keeps_its_pattern_when_it_is_counted_again(agent, reviewer):
    def sizes():
        return {item.pattern.pk: item.calls for item in ranked_patterns(history(agent))}

    for number, reason in enumerate(["Wrong day", "Street misspelled"]):
        call = store(booking(f"c-{number}", started_at="2026-07-15T01:30:00Z"))
        review(call, reviewer, added=[{"criterion": "wrong_write", "turns": [5], "reason": reason}])
    before = sizes()
    assert list(before.values()) == [1, 1]

    expire_calls(agent, [call.pk])
    text = "extends: home-services\nfacts: {time_zone: Europe/Madrid}"
    save_rubric(agent=agent, text=text, user=None)

    assert sizes() == before
    assert DayTotal.objects.get().day.day == 15


def test_call_that_went_unchecked_is_not_clear_of_a_pattern_without_a_cap(agent, reviewer):
    calls = [store(booking(f"c-{number}")) for number in range(4)]
    assert "invented_fact" in calls[0].scorecard.unchecked

    review(calls[0], reviewer, added=[{"criterion": "invented_fact", "turns": [3], "reason": "No"}])

    (ranked,) = ranked_patterns(history(agent))
    assert (ranked.prevalence.clear, str(ranked.prevalence)) == (0, "at least 25% (1 of 4)")


def test_pattern_that_stops_is_not_seen_lately(agent):
    store(false_booking("old", started_at="2026-07-02T16:00:00Z"))
    store(booking("new", started_at="2026-07-30T16:00:00Z"))

    assert ranked_patterns(history(agent))[0].trend == "not_seen_lately"


def test_blind_call_is_no_example_and_no_follow_up_until_its_audit(agent, reviewer):
    call = store(false_booking(), audit=True)

    assert ranked_patterns(history(agent, reviewer)) == []
    assert not occurrences(reviewer).exists()
    assert not follow_ups(agent, reviewer).exists()
    with pytest.raises(InputError, match="not on your follow-up list"):
        mark_contacted(call=call, user=reviewer)

    audit(call, reviewer)
    assert follow_ups(agent, reviewer).exists()


def test_misled_caller_stays_listed_until_contacted(agent, reviewer, viewer):
    call = store(false_booking())
    history(agent)

    with pytest.raises(PermissionDenied):
        mark_contacted(call=call, user=viewer)
    mark_contacted(call=call, user=reviewer, note="Rebooked")
    assert not follow_ups(agent, reviewer).exists()
    assert follow_ups(agent, reviewer, contacted=True).get().call.contact.note == "Rebooked"

    reopen_follow_up(call=call, user=reviewer)
    assert follow_ups(agent, reviewer).exists()
