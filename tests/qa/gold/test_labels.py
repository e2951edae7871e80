import pytest
from django.core.exceptions import PermissionDenied

from qa.gold import figures
from qa.gold.labels import adjudicate, keep_labels, promote_review, retract_label, unsettled_labels
from qa.gold.misses import confirmed_misses
from qa.gold.models import GoldLabel
from qa.reviews.services import AddedFinding, undo_review
from scoring.errors import InputError
from tests.support.calls import booking, false_booking, store
from tests.support.gold import CLAIM, caller_in, import_rows, measured, reword_price
from tests.support.reviews import audit, review


def standing(call, criterion=CLAIM, evidence="audit"):
    return call.gold_labels.standing().get(criterion=criterion, evidence=evidence)


@pytest.fixture
def doubled(agent, admin, reviewer):
    """A call that the judge passes and that goes to both reviewers."""
    agent.second_audit_share = 1
    agent.save()
    return store(booking(), audit=True)


def test_every_audit_becomes_gold_and_a_miss_is_reported(agent, reviewer):
    call = store(booking(), audit=True)
    audit(call, reviewer, false_confirmation="fail")
    assert (standing(call).label, standing(call).author) == ("fail", reviewer)
    assert measured(agent).bodies["audit"].assessment.confusion.fn.count == 1
    assert [(miss.call, miss.criterion) for miss in confirmed_misses(agent=agent)] == [
        (call, CLAIM)
    ]


def test_a_cap_that_a_reviewer_adds_is_a_miss_and_one_they_confirm_is_not(agent, reviewer):
    review(store(false_booking("caught")), reviewer)
    review(store(booking("missed")), reviewer, added=[AddedFinding(criterion=CLAIM)])
    assert [str(miss.call) for miss in confirmed_misses(agent=agent)] == ["missed"]


def test_a_promoted_review_is_descriptive_and_goes_when_it_is_undone(agent, reviewer):
    saved = review(store(false_booking()), reviewer)
    promote_review(review=saved, user=reviewer)
    given = GoldLabel.objects.count()
    promote_review(review=saved, user=reviewer)
    assert GoldLabel.objects.count() == given
    bodies = measured(agent).bodies
    assert [len(bodies[name].pairs) for name in ("audit", "challenge", "review")] == [0, 0, 1]
    undo_review(review=saved, user=reviewer)
    assert not GoldLabel.objects.standing().exists()
    with pytest.raises(InputError, match="undone or replaced"):
        promote_review(review=saved, user=reviewer)


def test_a_review_after_the_findings_never_alters_the_blind_label(agent, reviewer):
    call = store(false_booking(), audit=True)
    audit(call, reviewer)
    promote_review(review=review(call, reviewer), user=reviewer)
    assert (standing(call).label, standing(call, evidence="review").label) == ("pass", "fail")


def test_a_disagreement_counts_against_the_judge_until_settled(agent, admin, reviewer, doubled):
    audit(doubled, reviewer)
    audit(doubled, admin, false_confirmation="fail")
    (disputed,) = unsettled_labels(agent)
    assert measured(agent).leading.assessment.confusion.fn.count == 1
    agreement = figures.reviewers_agreement(agent, [CLAIM, "loop"])
    assert (agreement[CLAIM].agreement.value, agreement["loop"].agreement.value) == (0, 1)

    adjudicate(label=disputed, user=reviewer, ruling="pass")
    assert measured(agent).leading.assessment.confusion.tn.count == 1
    history = doubled.gold_labels.filter(criterion=CLAIM).order_by("pk")
    assert [label.label for label in history] == ["pass", "disputed", "pass"]
    with pytest.raises(InputError, match="settled in the meantime"):
        adjudicate(label=disputed, user=admin, ruling="fail")


def test_the_second_reviewer_neither_sees_nor_settles_the_first_label(admin, reviewer, doubled):
    audit(doubled, reviewer, false_confirmation="unsure")
    assert not GoldLabel.objects.open_to(admin).exists()
    with pytest.raises(InputError, match="own marks first"):
        adjudicate(label=standing(doubled), user=admin, ruling="pass")


def test_a_team_of_one_settles_its_own_doubt(agent, admin):
    call = store(booking(), audit=True)
    audit(call, admin, false_confirmation="unsure")
    adjudicate(label=standing(call), user=admin, ruling="not_applicable")
    seen = measured(agent).leading.assessment.confusion
    assert (seen.labels, seen.not_applicable) == (0, 1)


def test_a_retracted_audit_label_stays_in_the_sample(agent, admin, reviewer):
    call = store(booking(), audit=True)
    agent.second_audit_share = 0
    agent.save()
    audit(call, reviewer, false_confirmation="fail")
    with pytest.raises(PermissionDenied):
        retract_label(label=standing(call), user=reviewer, reason="Slip")
    with pytest.raises(InputError, match="Say why"):
        retract_label(label=standing(call), user=admin, reason=" ")
    retract_label(label=standing(call), user=admin, reason="Slip")
    assert standing(call).label == "unsure"
    assert measured(agent).leading.assessment.confusion.fn.count == 1


def test_labels_of_a_reworded_criterion_count_only_once_an_admin_keeps_them(agent, admin):
    import_rows(agent, f"{store(booking(caller=caller_in('test')))},invented_price,pass")
    reword_price(agent)
    assert measured(agent, "invented_price").stale == 1
    keep_labels(agent=agent, criterion="invented_price", user=admin)
    after = measured(agent, "invented_price")
    assert (after.stale, len(after.leading.pairs)) == (0, 1)
