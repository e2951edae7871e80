from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from qa.jobs.models import Job
from qa.scenarios import lifecycle
from qa.scenarios.lifecycle import sweep_scenarios
from qa.scenarios.models import Scenario
from qa.scenarios.trials import baseline_changed, request_trial, run_trial
from qa.scenarios.under_test import derive, load, record_remote, register
from scoring.errors import InputError
from scoring.example import copy_example
from scoring.scenarios.agents.files import load_agent
from tests.support.jobs import no_worker, run_due, run_now
from tests.support.scenarios import wren
from tests.support.suite import registered, stored

pytestmark = pytest.mark.django_db


def test_an_open_scenario_is_protected_once_its_fix_is_promoted():
    scenario = stored("reschedule-right-visit", "open", origin="failure")

    baseline_changed(under_test=registered("v1"), user=None)
    scenario.refresh_from_db()
    assert scenario.state == "open"
    assert [run.status for run in scenario.runs.all()] == ["failed"] * 5

    baseline_changed(under_test=registered("v2"), user=None)
    assert list(Scenario.objects.gating()) == [scenario]
    assert scenario.changes.first().reason == "v2 passed 5 of 5 runs."


def test_a_stability_check_admits_nothing_on_an_agent_that_is_not_live(reviewer):
    scenario = stored("question-hours", "draft")
    request_trial(
        scenario=scenario, under_test=registered("v2"), user=reviewer, purpose="stability"
    )

    assert scenario.runs.filter(status="passed").count() == 5
    assert not Scenario.objects.gating()


def test_a_trial_delivered_twice_runs_once(reviewer):
    scenario = stored("question-hours")
    trial = request_trial(scenario=scenario, under_test=registered("v2"), user=reviewer)
    run_trial.enqueue(trial.pk)

    assert scenario.runs.count() == 1


def test_a_trial_whose_worker_died_is_taken_up():
    scenario = stored("question-hours")
    with no_worker():
        request_trial(scenario=scenario, under_test=registered("v2"), user=None)
    Job.objects.update(state="running", attempts=1)
    run_due()

    assert scenario.runs.get().status == "passed"


def test_a_quarantine_needs_an_admin_and_a_reason_and_ends_on_time(admin, reviewer):
    scenario = stored("question-hours")
    with pytest.raises(PermissionDenied):
        lifecycle.quarantine(scenario=scenario, reason="Flaky", days=7, user=reviewer)
    with pytest.raises(InputError, match="reason"):
        lifecycle.quarantine(scenario=scenario, reason=" ", days=7, user=admin)

    lifecycle.quarantine(scenario=scenario, reason="Flaky", days=7, user=admin)
    assert list(Scenario.objects.suite()) == [scenario]
    assert not Scenario.objects.gating()

    Scenario.objects.update(quarantined_until=timezone.now() - timedelta(seconds=1))
    assert list(Scenario.objects.gating()) == [scenario]
    run_now(sweep_scenarios)
    scenario.refresh_from_db()
    assert (scenario.state, scenario.quarantine_reason) == ("protected", "")


def test_a_confirmed_failure_is_never_deleted_nor_admitted_unchecked(admin):
    scenario = stored("reschedule-right-visit", "draft", origin="failure")
    with pytest.raises(InputError, match="never deleted"):
        lifecycle.delete_draft(scenario=scenario, user=admin)
    with pytest.raises(InputError, match="may skip"):
        lifecycle.protect_unchecked(scenario=scenario, user=admin)

    lifecycle.retire(scenario=scenario, reason="We no longer move visits.", user=admin)
    assert not Scenario.objects.suite()
    lifecycle.restore(scenario=scenario, user=admin)
    assert scenario.state == "open"


def test_a_registered_agent_keeps_its_rules_but_refuses_changed_code(agent, tmp_path, reviewer):
    copy_example(tmp_path)
    under_test = register(agent=agent, file=load_agent(tmp_path / "agents/v1.yaml"))
    (tmp_path / "agents/rules/v1.yaml").write_text("edited: true")
    assert load(under_test).rules == wren("v1").rules

    (tmp_path / "agents/wren/extra.py").write_text("")
    trial = request_trial(scenario=stored("question-hours"), under_test=under_test, user=reviewer)
    trial.refresh_from_db()
    assert "changed since it was registered" in trial.error
    assert not trial.runs.exists()


def test_new_rules_on_the_same_code_are_the_agent_that_has_those_rules():
    fixed = derive(base=registered("v1"), name="fix", rules=wren("v2").rules)

    assert load(fixed).identity == wren("v2").identity


def test_an_agent_described_by_another_machine_cannot_be_run(agent):
    remote = record_remote(agent=agent, description=wren("v1").describe())

    with pytest.raises(InputError, match="another machine"):
        load(remote)
