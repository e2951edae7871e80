"""Changing the baseline: a release, an admin's override, and going back."""

from typing import Any, NamedTuple

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_reason, require_role, require_role_if_user
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.releases.models import Candidate, GateOutcome, GateRun, Override, Release
from qa.releases.results import evaluate_again, is_out_of_date
from qa.scenarios.lifecycle import move
from qa.scenarios.models import AgentUnderTest, Run, Scenario
from qa.scenarios.trials import baseline_changed
from qa.scenarios.under_test import baseline_of, define
from scoring.errors import InputError
from scoring.gate.plan import suite_key
from scoring.gate.report import Report

Kind = Release.Kind


class Trade(NamedTuple):
    """Points of mean final score, summed over the scenarios that rose and those that fell."""

    gained: float
    lost: float

    @classmethod
    def of(cls, report: Report) -> "Trade":
        changes = [
            each.candidate_runs.mean - each.baseline_runs.mean
            for each in (*report.scenarios, *report.targets)
            if each.baseline_runs and each.candidate_runs
        ]
        return cls(sum(max(each, 0) for each in changes), sum(max(-each, 0) for each in changes))


def what_changed(gate_run: GateRun) -> str:
    """What is no longer as it was when this comparison was made. Empty if it still holds."""
    agent = gate_run.agent
    baseline, rubric_version = baseline_of(agent), agent.current_rubric()
    if baseline and baseline.pk != gate_run.baseline_id:
        return f"It was compared with {gate_run.baseline}, and the baseline is now {baseline}."
    if rubric_version.version != gate_run.rubric_version.version:
        return "The rubric has changed since this gate run."
    if gate_run.judge_id and current_judge(agent, rubric_version).pk != gate_run.judge_id:
        return "The judge has changed since this gate run."
    asked = gate_run.plan.variations
    protected = [
        it for row in agent.scenarios.gating() for it in row.document.with_variations(asked)
    ]
    if suite_key(protected) != suite_key(gate_run.plan.protected):
        return "The protected scenarios have changed since this gate run."
    return ""


def release_obstacle(gate_run: GateRun) -> str:
    """Why its candidate cannot be promoted on this gate run. Empty if it can."""
    if block := gate_run.candidate.standing_blocks().last():
        return f"{block} blocked this candidate, so it cannot be promoted."
    if not Override.objects.filter(gate_run=gate_run).exists():
        if gate_run.verdict != GateOutcome.PASS:
            return "Only a candidate that passed can be promoted, unless an admin overrides."
        if is_out_of_date(gate_run):
            return "The judge's standing has changed since the verdict. Evaluate it again."
    if changed := what_changed(gate_run):
        return f"{changed} Run the gate again."
    return ""


def releasable_run(candidate: Candidate) -> GateRun | None:
    """The latest gate run whose pass, or override, still holds."""
    for gate_run in candidate.gate_runs.filter(state=GateRun.State.FINISHED):
        evaluate_again(gate_run=gate_run)
        if not release_obstacle(gate_run):
            return gate_run
    return None


@transaction.atomic
def release_candidate(*, gate_run: GateRun, user: User | None) -> Release:
    """Make its candidate the baseline. Promoting the baseline itself changes nothing."""
    require_role_if_user(user, Role.ADMIN)
    agent, under_test = gate_run.agent, gate_run.candidate.under_test
    lock_agent(agent)
    gate_run.refresh_from_db()
    latest = agent.releases.first()
    if latest and latest.under_test == under_test == baseline_of(agent):
        return latest
    evaluate_again(gate_run=gate_run)
    if obstacle := release_obstacle(gate_run):
        raise InputError(obstacle)
    if under_test == gate_run.baseline:
        return _release(under_test, Kind.FIRST, user, gate_run=gate_run)
    if latest is None or latest.under_test != gate_run.baseline:
        _add(gate_run.baseline, Kind.FIRST, user)
    report = Report.model_validate(gate_run.report_data)
    varied = {each.name for each in gate_run.plan.protected if each.is_variation}
    given_up = [
        each.name
        for each in report.scenarios
        if each.candidate_runs and each.candidate_runs.cap_rate > 0.5 and each.name not in varied
    ]
    _reopen(gate_run, given_up, user, f"{under_test} was promoted although it fails this.")
    return _release(
        under_test,
        Kind.PROMOTED if gate_run.verdict == GateOutcome.PASS else Kind.OVERRIDDEN,
        user,
        gate_run=gate_run,
        reason=gate_run.hypothesis,
        improvement={
            "overall": report.overall.difference,
            "dimensions": {name: each.difference for name, each in report.dimensions.items()},
            "targets": {each.name: each.difference for each in report.targets},
            "fixed": [each.name for each in report.targets if each.fixed],
        },
    )


def first_baseline_obstacle(agent: Agent) -> str:
    """A first baseline that was described in the browser may be corrected until a promotion."""
    baseline = baseline_of(agent)
    if baseline and (not baseline.definition or agent.releases.exclude(kind=Kind.FIRST).exists()):
        return f"The baseline is {baseline}. Only a change that passes the gate replaces it."
    return ""


@transaction.atomic
def set_first_baseline(*, agent: Agent, keys: dict[str, Any], prompt: str, user: User) -> Release:
    require_role(user, Role.ADMIN)
    lock_agent(agent)
    if obstacle := first_baseline_obstacle(agent):
        raise InputError(obstacle)
    under_test = define(agent=agent, keys=keys, prompt=prompt, user=user)
    if hasattr(under_test, "candidate") and (block := under_test.candidate.standing_blocks()):
        raise InputError(f"{block[0]} blocked this version, so it cannot be the baseline.")
    return _release(under_test, Kind.FIRST, user)


def override_obstacle(gate_run: GateRun) -> str:
    """Why an admin may not override this verdict. Empty if they may."""
    report = gate_run.report
    if gate_run.state != GateRun.State.FINISHED or report is None or not report.runs:
        return "There is no finished comparison to override."
    if gate_run.verdict == GateOutcome.PASS or Override.objects.filter(gate_run=gate_run).exists():
        return "There is nothing to override."
    errors = gate_run.entries.filter(run__status=Run.Status.ERROR)
    if (
        not gate_run.blocks
        and errors.filter(scenario__in=[s.name for s in report.scenarios]).exists()
    ):
        return "Some runs ended in an error, so a regression could be unseen. Repeat them first."
    for each in dict.fromkeys([gate_run, *gate_run.candidate.standing_blocks()]):
        found = Report.model_validate(each.report_data)
        if found.blocks_on_safety:
            return f"{each} shows a safety-critical regression, which nobody can override."
        gained, lost = Trade.of(found)
        # An unproven judge leaves a block inconclusive, which must not make it easier to lift.
        regresses = each.blocks or any(check.outcome == "block" for check in found.suspects)
        if regresses and gained <= lost:
            return (
                f"An override trades a small regression for a larger gain. {each} shows "
                f"{lost:.1f} points lost over its scenarios, and {gained:.1f} gained."
            )
    return ""


@transaction.atomic
def override(*, gate_run: GateRun, reason: str, user: User) -> Override:
    """Let its candidate be promoted, and lift the blocks that stand against it."""
    require_role(user, Role.ADMIN)
    lock_agent(gate_run.agent)
    gate_run.refresh_from_db()
    if obstacle := override_obstacle(gate_run):
        raise InputError(obstacle)
    if not (reason := reason.strip()):
        raise InputError("Say what is given up, and what is gained for it.")
    made = [
        Override.objects.create(
            gate_run=each,
            reason=reason,
            author=user,
            **Trade.of(Report.model_validate(each.report_data))._asdict(),
        )
        for each in dict.fromkeys([gate_run, *gate_run.candidate.standing_blocks()])
    ]
    record_event(user=user, action="gate.overridden", subject=str(gate_run), reason=reason)
    evaluate_again(gate_run=gate_run)
    return made[0]


def earlier_baseline(agent: Agent) -> AgentUnderTest | None:
    """The baseline that the current one was promoted over."""
    release = _standing_release(agent)
    return release.gate_run.baseline if release and release.gate_run else None


@transaction.atomic
def roll_back(*, agent: Agent, reason: str, user: User | None) -> Release:
    """Record that the earlier baseline is live again. It has been live, so no gate is asked."""
    require_role_if_user(user, Role.ADMIN)
    lock_agent(agent)
    if not (earlier := earlier_baseline(agent)):
        raise InputError("There is no earlier baseline to go back to.")
    reason = require_reason(reason)
    if (undone := _standing_release(agent)) and undone.gate_run:
        why = f"The release that fixed it was rolled back to {earlier}."
        _reopen(undone.gate_run, undone.improvement["fixed"], user, why)
    return _release(earlier, Kind.ROLLED_BACK, user, reason=reason)


def _standing_release(agent: Agent) -> Release | None:
    forward = agent.releases.filter(kind__in=[Kind.PROMOTED, Kind.OVERRIDDEN])
    return forward.filter(under_test__is_baseline=True).first()


def _reopen(gate_run: GateRun, names: list[str], user: User | None, reason: str) -> None:
    """Left protected, a scenario that the baseline fails would make every gate inconclusive."""
    ids = [gate_run.scenario_ids[name] for name in names]
    for scenario in gate_run.agent.scenarios.gating().filter(pk__in=ids):
        move(scenario, Scenario.State.OPEN, user, reason)


def _release(under_test: AgentUnderTest, kind: str, user: User | None, **fields: Any) -> Release:
    release = _add(under_test, kind, user, **fields)
    baseline_changed(under_test=under_test, user=user)
    record_event(
        user=user, action=f"release.{kind}", subject=under_test.name, number=release.number
    )
    return release


def _add(under_test: AgentUnderTest, kind: str, user: User | None, **fields: Any) -> Release:
    releases = under_test.agent.releases
    number = (releases.values_list("number", flat=True).first() or 0) + 1
    return releases.create(number=number, kind=kind, under_test=under_test, author=user, **fields)
