import json
from datetime import timedelta

import pytest
from django.utils import timezone

from qa.agents.models import Waiver
from qa.agents.services import save_rubric
from qa.releases.baselines import release_candidate
from qa.releases.models import GateRun
from qa.releases.results import Keeper
from qa.releases.runner import runner_for, sweep_gate_runs
from qa.scenarios.lifecycle import quarantine
from qa.scenarios.models import Run
from qa.scenarios.under_test import register, set_baseline
from scoring.errors import InputError
from scoring.gate import Thresholds
from tests.support.jobs import run_now
from tests.support.releases import TARGET, gated, opened, small_suite, waive_all
from tests.support.scenarios import RUBRIC, Deaf, python_agent
from tests.support.suite import registered, stored

pytestmark = pytest.mark.django_db


@pytest.fixture
def suite():
    return small_suite()


def test_a_fix_passes_with_its_target_reported_apart(suite):
    report = gated("v2").report
    assert report.verdict == "pass"
    assert TARGET not in [each.name for each in report.scenarios]
    [target] = report.targets
    assert (target.name, target.fixed) == (TARGET, True)
    assert (target.baseline_runs.passes, target.candidate_runs.passes) == (0, 5)
    counts = report.criteria["assertion_failed"]
    assert (counts.baseline.fired, counts.candidate.fired, counts.candidate.checked) == (5, 0, 19)
    assert report.records_only
    assert "Records only" in report.notes[-1]


def test_a_block_cites_its_run_deductions_turns_and_ledger(suite):
    report = gated("hasty").report
    assert report.verdict == "block"
    assert report.blocks_on_safety
    [cited] = report.evidence
    assert (cited.scenario, cited.run) == ("person-requested", 1)
    assert any(each.criterion == "assertion_failed" for each in cited.deductions)
    assert cited.writes_lost[0].startswith("transfer_to_number(")


def test_asking_again_makes_no_new_run(suite):
    first = gated("v2")
    made = Run.objects.count()
    assert gated("v2") == first
    assert gated("v2", rule="baseline").report.rule == "baseline"
    assert Run.objects.count() == made
    assert first.evaluations.count() == 1


def test_neither_quarantine_nor_another_rule_or_baseline_lifts_a_block(suite):
    blocked = gated("gentle")
    quarantine(scenario=suite["ordinary"], reason="In the way", days=3, user=None)
    for options in ({}, {"rule": "paired-median"}, {"baseline": registered("gentle")}):
        again = gated("gentle", **options)
        assert again != blocked
        assert (again.verdict, again.blocks) == ("block", False)
        assert again.reason.startswith(f"{blocked} blocked this candidate")
        with pytest.raises(InputError, match="cannot be promoted"):
            release_candidate(gate_run=again, user=None)
    assert [each.name for each in again.report.quarantined] == ["cancel-in-three-turns"]


def test_a_waiver_turns_stored_runs_into_a_pass_until_it_expires(suite):
    gate_run = gated("v2", records_only=False)
    assert gate_run.verdict == "inconclusive"
    assert "callqa waive" in gate_run.reason
    made = Run.objects.count()

    waive_all()
    run_now(sweep_gate_runs)
    gate_run.refresh_from_db()
    assert gate_run.verdict == "pass"
    assert "Trial week" in gate_run.report.waivers[0]

    Waiver.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    with pytest.raises(InputError, match="Only a candidate that passed"):
        release_candidate(gate_run=gate_run, user=None)
    run_now(sweep_gate_runs)
    history = gate_run.evaluations.values_list("verdict", flat=True)
    assert list(history) == ["inconclusive", "pass", "inconclusive"]
    assert Run.objects.count() == made


def test_an_empty_suite_is_inconclusive_and_names_the_next_command():
    gate_run = gated("v2", baseline=registered("v1"))
    assert gate_run.verdict == "inconclusive"
    assert "callqa import_scenarios" in gate_run.reason


def test_with_no_baseline_it_says_how_to_set_one():
    with pytest.raises(InputError, match=r"no baseline yet.*--promote"):
        opened("v2")


def test_a_protected_scenario_that_the_baseline_fails_is_inconclusive():
    stored(TARGET)
    gate_run = gated("v2", baseline=registered("v1"))
    assert gate_run.verdict == "inconclusive"
    assert f"baseline itself mostly fails {TARGET}" in gate_run.reason


def test_an_interrupted_gate_run_resumes_with_only_the_runs_it_lacks(suite):
    gate_run = opened("v2")
    runner, heard = runner_for(gate_run), []

    def interrupt(run):
        heard.append(run)
        if len(heard) == 9:
            raise KeyboardInterrupt

    runner.on_run = interrupt
    with pytest.raises(KeyboardInterrupt):
        runner.run(Keeper(gate_run))
    assert (gate_run.state, gate_run.verdict) == (GateRun.State.STOPPED, "inconclusive")
    assert Run.objects.count() == 9

    assert gated("v2").verdict == "pass"
    assert Run.objects.count() == 2 * (10 + 4 + 5)


def test_two_processes_cannot_both_fill_a_slot(suite):
    gate_run = gated("v2")
    keeper = Keeper(gate_run)
    before = keeper.runs()
    keeper.keep([run.model_copy(update={"seed": 1}) for run in before.values()])
    assert Keeper(gate_run).runs() == before


def test_a_gate_passes_on_an_unchecked_expectation_only_on_records_and_says_so():
    set_baseline(under_test=registered("v1"))
    stored("question-hours", expect={"writes": {"exactly": []}, "never_fires": ["invented_fact"]})
    waive_all()

    judged = gated("v2", records_only=False).report
    assert judged.verdict == "inconclusive"
    assert "“no invented_fact” was expected and not checked" in judged.reasons[0]
    on_records = gated("v2").report
    assert on_records.verdict == "pass"
    assert on_records.notes[-1].endswith("Left out: question-hours: no invented_fact.")


def test_a_crash_leads_the_report_and_is_said_once(agent, tmp_path):
    set_baseline(under_test=registered("v1"))
    for name in ("book-repair", "question-hours", "cancel-right-visit", "lead-new-system"):
        stored(name)
    broken = python_agent(tmp_path, "def respond(turns, context):\n    return context.nothing")

    report = gated(register(agent=agent, file=broken)).report
    assert report.verdict == "block"
    assert report.reasons[0].startswith("The candidate broke down in ")
    assert "AttributeError" in report.reasons[0]
    assert len(report.reasons) + len(report.notes) < 6


def test_a_rubrics_own_dimension_is_compared_and_a_mistyped_one_is_refused(agent, admin):
    rubric = RUBRIC.model_dump(mode="json", exclude_defaults=True)
    rubric["weights"]["pace"] = 1
    rubric["latency"] = {"slow_turn_s": 0.7}
    rubric["criteria"]["slow_turn"]["dimension"] = "pace"
    save_rubric(agent=agent, text=json.dumps(rubric), user=admin)
    set_baseline(under_test=registered("hasty"))
    stored("book-repair")

    def limits(name):
        return Thresholds(baseline={"overall_points": 100, "dimensions": {name: 1}})

    report = gated("v2", rule="baseline", thresholds=limits("pace")).report
    assert [check.dimension for check in report.suspects] == ["pace"]
    assert (report.verdict, report.dimensions["pace"].allowance) == ("block", 1)
    with pytest.raises(InputError, match="pase is not a dimension"):
        opened("v2", thresholds=limits("pase"))


def test_a_judge_without_its_model_cannot_pass_until_the_model_arrives():
    set_baseline(under_test=registered("v1"))
    stored("book-repair", expect={"writes": {"count": {"create_job": 1}}})
    waive_all()
    gate_run = opened("v2", records_only=False)
    runner = runner_for(gate_run)
    runner.judge = Deaf("no_model")
    runner.run(Keeper(gate_run))

    assert gate_run.verdict == "inconclusive"
    assert "The sentence model has not arrived" in gate_run.reason
    assert gated("v2").verdict == "pass"
    again = gated("v2", records_only=False)
    assert (again.pk, again.verdict) == (gate_run.pk, "pass")
