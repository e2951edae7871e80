from dataclasses import replace

import pytest

from calibration.acceptance import Limits
from qa.agents.judges import current_judge
from qa.calls.models import Call, Scorecard
from qa.calls.rescoring import rescore
from qa.calls.storing import store_calls
from qa.gold import figures
from qa.gold.acceptance import set_limits
from qa.gold.figure_cache import recall
from qa.gold.labels import retract_label
from qa.gold.measurement import measure
from qa.gold.models import GoldLabel
from tests.support.calls import booking, false_booking, store
from tests.support.gold import (
    CLAIM,
    challenge,
    import_rows,
    measured,
    reword_price,
    store_many,
)
from tests.support.reviews import audit


def test_no_labels_is_not_enough_evidence_and_never_zero(agent):
    calibration = measure(current_judge(agent))
    assert {each.status for each in calibration.required} == {"not_enough_evidence"}
    shown = calibration.criteria[CLAIM].figures()
    assert [shown[key] for key in ("false_pass", "precision", "agreement", "kappa")] == [None] * 4
    assert figures.failure_rate(calibration, [CLAIM]).value is None


def test_audits_are_weighed_by_their_draw_and_never_pooled_with_the_challenge_set(agent, reviewer):
    calls = [booking("rare-miss"), booking("rare-pass")]
    store_calls(agent=agent, calls=calls, audit_rate=0.25, draw=lambda: 0)
    store(false_booking("sure-hit"), audit=True)
    for call in Call.objects.all():
        audit(call, reviewer, false_confirmation="pass" if str(call) == "rare-pass" else "fail")
    challenge(agent, tp=3)

    calibration = measure(current_judge(agent))
    bodies = calibration.criteria[CLAIM].bodies
    assert bodies["audit"].assessment.false_pass.value == pytest.approx(4 / 5)
    assert bodies["challenge"].assessment.false_pass.total == 3
    corrected = figures.failure_rate(calibration, [CLAIM, "invented_price"])
    assert (corrected.count, corrected.total, corrected.value) == (2, 3, pytest.approx(5 / 9))
    assert list(figures.weekly_failure_rates(calibration, [CLAIM]).values()) == [corrected]


def test_a_draw_that_still_waits_widens_the_bound(agent, reviewer):
    for call in store_many(agent, false_booking, 3, audit=True):
        audit(call, reviewer, false_confirmation="fail")
    before = measured(agent).leading.assessment.false_pass
    store_calls(agent=agent, calls=[booking()], audit_rate=0.1, draw=lambda: 0)
    after = measured(agent).leading.assessment.false_pass
    assert after.high > before.high
    assert replace(after, high=before.high) == before


def test_the_sentence_counts_up_to_the_first_decision_which_is_then_frozen(agent, admin):
    challenge(agent, tp=27, tn=1)
    assert measured(agent).leading.sentence == (
        "27 of the 39 confirmed failures needed for the first decision, no miss so far."
    )
    miss = challenge(agent, fn=1, tp=12)["fn"][0]
    assert measured(agent).status == "not_enough_evidence"
    retract_label(label=GoldLabel.objects.get(call=miss), user=admin, reason="Inconvenient")
    body = measured(agent).leading
    assert (body.assessment.false_pass.count, body.assessment.false_pass.total) == (0, 39)
    assert body.status == "not_enough_evidence"


def test_keeping_quiet_on_a_failure_cannot_earn_acceptance(agent):
    quiet = challenge(agent, tp=39, fn=1, tn=1)["fn"][0]
    Scorecard.objects.filter(call=quiet).update(unchecked=[CLAIM])
    assert measured(agent).status == "not_enough_evidence"
    assert "no verdict on 1 failure" in measured(agent).leading.sentence


def test_an_outage_during_rescoring_does_not_undo_a_miss(agent):
    (missed,) = challenge(agent, fn=1)["fn"]
    later = Scorecard.objects.get(call=missed)
    later.pk, later.status, later.score, later.unchecked = None, "incomplete", None, [CLAIM]
    later.save()

    assert measured(agent).leading.pairs[missed.pk].cell == "fn"


def test_flawless_reviews_never_accept(agent):
    calls = {"fail": store_many(agent, false_booking, 40), "pass": store_many(agent, booking, 1)}
    import_rows(agent, *(f"{call},{CLAIM},{label}" for label in calls for call in calls[label]))
    assert measured(agent).leading.assessment.confusion.tp.count == 40
    assert measured(agent).status == "not_enough_evidence"


def test_a_later_version_is_tested_only_on_the_test_split(agent):
    for split in ("test", "development", "examples"):
        challenge(agent, tp=1, split=split)
    assert len(measured(agent).leading.pairs) == 3
    reword_price(agent)
    later = measured(agent).leading
    assert (len(later.pairs), later.held_out) == (1, 2)


def test_a_page_never_shows_figures_that_a_change_has_overtaken(agent, admin, committing):
    judge = current_judge(agent)
    (call,) = challenge(agent, tp=1, tn=1)["tp"]
    for unjudged in (Call.objects.filter(pk=call.pk), call.scorecards):
        unjudged.update(status="incomplete", score=None)
    waiting = {"agent": agent, "audit_rate": 0.1, "draw": lambda: 0}
    changes = [
        lambda: audit(store(false_booking(), audit=True), admin, false_confirmation="fail"),
        lambda: store_calls(calls=[booking("waits")], **waiting),
        lambda: set_limits(agent=agent, limits={CLAIM: Limits(false_pass=0.2)}, user=admin),
        lambda: rescore(agent=agent, user=None),
        lambda: retract_label(label=call.gold_labels.get(), user=admin, reason="Slip"),
        lambda: Call.objects.filter(external_id="c-1").delete(),
    ]
    for step, change in enumerate(changes):
        before = recall(judge)
        assert recall(judge).criteria is before.criteria
        with committing():
            change()
        after = recall(judge).figures()
        assert (step, after != before.figures()) == (step, True)
        assert after == measure(judge).figures()
