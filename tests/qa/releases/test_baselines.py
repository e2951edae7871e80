import pytest
from django.core.exceptions import PermissionDenied

from qa.agents.services import save_rubric
from qa.releases.baselines import override, releasable_run, release_candidate, roll_back
from qa.releases.results import Keeper
from qa.releases.runner import runner_for
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import baseline_of, derive, set_baseline
from scoring.errors import InputError
from scoring.gate.plan import Slot
from tests.support.releases import TARGET, gated, opened, small_suite
from tests.support.suite import registered, stored

pytestmark = pytest.mark.django_db


def test_promotion_keeps_the_measured_gain_and_can_be_rolled_back():
    suite = small_suite()
    gate_run = gated("v2")
    release = release_candidate(gate_run=gate_run, user=None)
    assert release_candidate(gate_run=gate_run, user=None) == release
    assert (release.number, release.improvement["fixed"]) == (2, [TARGET])
    assert release.improvement["targets"][TARGET] > 50
    suite["target"].refresh_from_db()
    assert suite["target"].state == "protected"

    back = roll_back(agent=gate_run.agent, reason="Bookings fell", user=None)
    assert (back.number, baseline_of(gate_run.agent).name) == (3, "v1")
    suite["target"].refresh_from_db()
    assert suite["target"].state == "open"
    with pytest.raises(InputError, match="no earlier baseline"):
        roll_back(agent=gate_run.agent, reason="Again", user=None)


def change_rubric(agent):
    text = agent.current_rubric().text.replace("task: 35", "task: 30", 1)
    save_rubric(agent=agent, text=text.replace("accuracy: 20", "accuracy: 25", 1), user=None)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda agent: stored("book-repair"), "protected scenarios have changed"),
        (lambda agent: set_baseline(under_test=registered("gentle")), "baseline is now gentle"),
        (change_rubric, "rubric has changed"),
    ],
)
def test_a_pass_holds_only_for_what_was_compared(change, words):
    small_suite()
    gate_run = gated("v2")
    assert releasable_run(gate_run.candidate) == gate_run
    change(gate_run.agent)
    assert releasable_run(gate_run.candidate) is None
    with pytest.raises(InputError, match=words):
        release_candidate(gate_run=gate_run, user=None)


def test_an_admin_may_trade_a_small_regression_for_a_larger_gain(admin, reviewer):
    small_suite()
    stored(TARGET, "open", name="reschedule-again")
    gate_run = gated("gentle")
    assert gate_run.verdict == "block"
    with pytest.raises(PermissionDenied):
        override(gate_run=gate_run, reason="Worth it", user=reviewer)
    with pytest.raises(InputError, match="Say what is given up"):
        override(gate_run=gate_run, reason=" ", user=admin)

    made = override(gate_run=gate_run, reason="A turn more, for the right visit", user=admin)
    assert made.gained > made.lost > 0
    assert release_candidate(gate_run=gate_run, user=admin).kind == "overridden"
    assert gate_run.verdict == "block"
    assert gate_run.agent.scenarios.get(name="cancel-in-three-turns").state == "open"
    assert gated("gentle").verdict == "pass"


@pytest.mark.parametrize(
    ("version", "rule", "words"),
    [
        ("hasty", "confirm", "safety-critical"),
        ("hasty", "baseline", "safety-critical"),
        ("gentle", "confirm", "larger gain"),
    ],
)
def test_no_override_over_a_safety_block_or_without_a_gain(admin, version, rule, words):
    small_suite()
    gate_run = gated(version, rule=rule, baseline=registered("v2"))
    with pytest.raises(InputError, match=words):
        override(gate_run=gate_run, reason="Ship it", user=admin)


class Spoiling(Keeper):
    """The model service fails for one of the candidate's runs."""

    def __init__(self, gate_run, scenario, number):
        super().__init__(gate_run)
        self.slot = (scenario, "candidate", number)

    def keep(self, runs):
        lost = {"error": "Overloaded", "scorecard": None, "call": None}
        super().keep([r.model_copy(update=lost) if Slot.of(r) == self.slot else r for r in runs])


def test_one_error_does_not_open_an_override_of_a_broken_candidate(admin):
    small_suite()
    gate_run = opened("hasty")
    runner_for(gate_run).run(Spoiling(gate_run, "cancel-in-three-turns", 1))
    assert gate_run.verdict == "inconclusive"
    with pytest.raises(InputError, match="Repeat them first"):
        override(gate_run=gate_run, reason="Only an error", user=admin)


def test_a_block_that_cuts_short_a_safety_check_cannot_be_overridden(admin):
    small_suite()
    stored("person-requested", name="person-again", safety_critical=False)
    for number in range(2):
        stored(TARGET, "open", name=f"reschedule-{number}")
    gate_run = opened("hasty")
    runner_for(gate_run).run(Spoiling(gate_run, "person-requested", 30))

    outcomes = {each.name: each.outcome for each in gate_run.report.scenarios}
    assert (outcomes["person-again"], outcomes["person-requested"]) == ("block", "unconfirmed")
    with pytest.raises(InputError, match="safety-critical"):
        override(gate_run=gate_run, reason="A larger gain", user=admin)


def test_a_loss_hidden_by_the_baseline_shows_against_a_pinned_release():
    small_suite()
    gentle = registered("gentle")
    set_baseline(under_test=gentle)
    candidate = derive(base=gentle, name="next", rules=gentle.rules + "# Reworded.\n")
    gate_run = gated(candidate, pinned=registered("v2"))
    assert gate_run.verdict == gate_run.report.pinned.verdict == "block"
    assert any(
        reason.startswith("Against the pinned release v2: Scenario cancel-in-three-turns")
        for reason in gate_run.report.reasons
    )
    assert gate_run.report.pinned.thresholds.confirm.alpha == 0.025


def test_changing_prompt_and_model_together_is_pointed_out():
    small_suite()
    AgentUnderTest.objects.filter(name="v1").update(model="another-model")
    baseline = AgentUnderTest.objects.get(name="v1")
    assert "one at a time" in gated("v2", baseline=baseline).report.notes[0]
