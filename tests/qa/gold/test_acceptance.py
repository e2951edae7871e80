from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from calibration.acceptance import Limits
from qa.agents.acceptance import judge_standing
from qa.agents.judges import current_judge
from qa.calls.models import Call
from qa.gold.acceptance import accept_judge, revoke, set_limits, waive
from qa.gold.tasks import sweep_judges
from scoring.errors import InputError
from tests.support.calls import booking
from tests.support.gold import (
    CLAIM,
    challenge,
    edit_rubric,
    reword_price,
    store_many,
    waive_the_rest,
)
from tests.support.jobs import run_now
from tests.support.reviews import audit


def standing(agent):
    return judge_standing(current_judge(agent), agent.current_rubric().rubric)


def audit_misses(agent, user, how_many=4):
    for call in store_many(agent, booking, how_many, audit=True):
        audit(call, user, false_confirmation="fail")


@pytest.fixture
def accepted(agent, admin):
    challenge(agent, tp=39, tn=1)
    waive_the_rest(agent)
    return accept_judge(judge=current_judge(agent), user=admin)


def test_a_refusal_names_what_is_missing(agent, admin):
    challenge(agent, fn=4)
    waive_the_rest(agent)
    with pytest.raises(InputError, match=r"yet: False confirmation \(rejected\)\. Add"):
        accept_judge(judge=current_judge(agent), user=admin)
    assert not standing(agent).may_pass


def test_only_an_admin_decides(agent, reviewer):
    judge = current_judge(agent)
    for act in (
        lambda: accept_judge(judge=judge, user=reviewer),
        lambda: waive(judge=judge, criteria=None, reason="Trial", days=1, user=reviewer),
        lambda: revoke(judge=judge, reason="No", user=reviewer),
        lambda: set_limits(agent=agent, limits={}, user=reviewer),
    ):
        with pytest.raises(PermissionDenied):
            act()


def test_acceptance_is_recorded_and_outlives_a_new_price_but_not_new_wording(
    agent, admin, accepted
):
    assert (accepted.author, accepted.proven) == (admin, [CLAIM])
    assert accepted.figures[CLAIM]["counts"] == {"tp": 39, "fp": 0, "fn": 0, "tn": 1}
    assert not Call.objects.first().is_provisional
    assert (standing(agent).may_pass, len(standing(agent).waivers)) == (True, 6)
    price = agent.current_rubric().rubric.facts.prices[0].amount
    edit_rubric(agent, f"amount: {price:g}", f"amount: {price + 1:g}")
    assert standing(agent).accepted
    reword_price(agent)
    assert not standing(agent).may_pass


def test_audits_over_the_limit_suspend_the_judge(agent, admin, accepted):
    audit_misses(agent, admin)
    decision = current_judge(agent).acceptances.first()
    assert (decision.action, decision.author) == ("suspended", None)
    assert "over the 10% limit" in decision.reason
    assert Call.objects.first().is_provisional
    assert "it was suspended" in standing(agent).obstacle


def test_acceptance_lapses_with_the_waiver_it_rests_on(agent, accepted, monkeypatch):
    later = timezone.now() + timedelta(days=31)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "waiver that has run out" in standing(agent).obstacle


def test_waivers_alone_open_the_gate_until_they_are_revoked(agent, admin):
    judge = current_judge(agent)
    waive(judge=judge, criteria=None, reason="Trial", days=7, user=admin)
    assert (standing(agent).may_pass, standing(agent).accepted) == (True, False)
    assert revoke(judge=judge, reason="Over", user=admin).reason == "Over"
    assert not standing(agent).may_pass
    with pytest.raises(InputError, match="no acceptance or waiver"):
        revoke(judge=judge, reason="Again", user=admin)


def test_a_waiver_covers_what_was_known_and_not_later_misses(agent, admin):
    waive(judge=current_judge(agent), criteria=None, reason="Trial", days=7, user=admin)
    audit_misses(agent, admin)
    assert not standing(agent).may_pass
    waive(judge=current_judge(agent), criteria=[CLAIM], reason="Known", days=7, user=admin)
    audit_misses(agent, admin, 1)
    assert standing(agent).may_pass


def test_a_limit_that_the_evidence_no_longer_meets_suspends_the_judge(agent, admin, accepted):
    set_limits(agent=agent, limits={CLAIM: Limits(false_pass=0.05)}, user=admin)
    assert not standing(agent).may_pass
    assert "80 confirmed failures" in current_judge(agent).acceptances.first().reason


def test_erasing_one_gold_call_does_not_close_the_gate(agent, accepted):
    Call.objects.order_by("pk").last().delete()
    run_now(sweep_judges)
    assert standing(agent).may_pass


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"reason": " "}, "Give a reason"),
        ({"days": 0}, "from 1 to 365"),
        ({"days": 366}, "from 1 to 365"),
        ({"criteria": ["loop"]}, "'loop' cannot be waived"),
    ],
)
def test_a_bad_waiver_is_refused(agent, terms, cause):
    usual = {"criteria": None, "reason": "Trial", "days": 7}
    with pytest.raises(InputError, match=cause):
        waive(judge=current_judge(agent), user=None, **usual | terms)
