import pytest

from qa.agents.judges import current_judge
from qa.calls.models import Scorecard
from qa.gold import candidates, shadows
from qa.gold.measurement import measure
from scoring.errors import InputError
from tests.support.calls import booking, false_booking, store
from tests.support.gold import CLAIM, caller_in
from tests.support.jobs import run_now
from tests.support.messages_server import says, verdict
from tests.support.reviews import audit


@pytest.fixture
def challenger(agent, admin, messages_server):
    """A model that never finds anything, beside the local judge."""
    agent.judge_kind = "local"
    agent.save()
    messages_server.respond = lambda request: says(verdict())
    return candidates.add_candidate(agent=agent, kind="claude", model="", examples=(), user=admin)


def follow(run):
    for _ in range(4):
        run_now(shadows.advance_shadow, run.pk)
    run.refresh_from_db()


def test_a_shadow_judges_new_calls_changes_no_score_and_keeps_a_blind_call_out(challenger, admin):
    store(false_booking("earlier"))
    run = shadows.start_shadow(judge=challenger, budget_usd=5, user=admin)
    store(booking("clean"))
    store(false_booking("differs"))
    blind = store(false_booking("blind", caller=caller_in("test")), audit=True)
    follow(run)

    assert (run.state, run.results.count()) == ("running", 3)
    assert not Scorecard.objects.filter(judge=challenger).exists()
    shadow = shadows.latest_shadow(challenger, admin)
    assert [each[1:] for each in shadow.differences if each.criterion == CLAIM] == [
        ("differs", CLAIM, False)
    ]
    assert (shadow.differing.count, shadow.differing.total) == (1, 2)

    audit(blind, admin, false_confirmation="fail")
    assert shadows.latest_shadow(challenger, admin).differing.total == 3
    assert measure(challenger).criteria[CLAIM].bodies["audit"].pairs[blind.pk].cell == "fn"

    # Finding nothing because it did not look is no agreement.
    assert shadow.unchecked == 0
    run.results.filter(call__external_id="clean").update(unchecked=[CLAIM])
    assert shadows.latest_shadow(challenger, admin).unchecked == 1


def test_a_shadow_stops_short_of_its_budget(challenger, agent, admin):
    one = challenger.build().estimate([booking()], agent.current_rubric().rubric).cost_usd
    run = shadows.start_shadow(judge=challenger, budget_usd=one * 1.05, user=admin)
    for name in "abc":
        store(booking(name))
    follow(run)
    assert (run.state, run.note, run.results.count()) == ("finished", "Its budget is used up.", 1)
    assert 0 < run.cost_usd <= run.budget_usd


def test_a_shadow_leaves_the_days_money_to_the_judge_that_counts(challenger, agent, admin):
    agent.spend.create(day=challenger.created_at.date(), cost_usd=13)
    run = shadows.start_shadow(judge=challenger, budget_usd=5, user=admin)
    store(booking())
    follow(run)
    assert (run.state, run.results.count()) == ("running", 0)
    for judge, budget, refusal in (
        (challenger, 5, "already shadowing"),
        (challenger, 0, "Give a budget"),
        (current_judge(agent), 5, "already scores"),
    ):
        with pytest.raises(InputError, match=refusal):
            shadows.start_shadow(judge=judge, budget_usd=budget, user=admin)
