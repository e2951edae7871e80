"""Opening a gate run, or finding the one that has already made this comparison."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.agents.judges import current_judge, judge_kind
from qa.agents.models import Agent, JudgeVersion, RubricVersion
from qa.agents.services import lock_agent
from qa.releases.models import Candidate, Entry, GateRun
from qa.scenarios.models import AgentUnderTest, Run, Scenario
from qa.scenarios.runs import by_played_name
from qa.scenarios.under_test import baseline_of
from scoring.errors import InputError
from scoring.gate import RuleName, Thresholds
from scoring.gate.plan import Party, Plan, Version
from scoring.scenarios.scenario import with_variations

Suite = tuple[list[Scenario], list[Scenario], list[Scenario]]
"""The protected scenarios, the targets and the quarantined."""


@transaction.atomic
def open_gate_run(
    *,
    candidate: Candidate,
    baseline: AgentUnderTest | None = None,
    pinned: AgentUnderTest | None = None,
    rule: RuleName = "confirm",
    thresholds: Thresholds | None = None,
    records_only: bool = False,
    variations: Sequence[str] = (),
    user: User | None,
) -> GateRun:
    """Nothing is run here. Runs that ended in an error give up their slots, to be made again."""
    require_role_if_user(user, Role.REVIEWER)
    agent = candidate.agent
    lock_agent(agent)
    baseline = baseline or current_baseline(agent)
    rubric_version = agent.current_rubric()
    judge = None if records_only else current_judge(agent, rubric_version)
    suite = suite_of(agent, candidate.targets.all())
    parties: dict[Party, AgentUnderTest] = {"baseline": baseline, "candidate": candidate.under_test}
    if pinned:
        parties["pinned"] = pinned
    plan = make_plan(parties, suite, rubric_version, judge, variations).model_copy(
        update={"rule": rule, "thresholds": thresholds or Thresholds()}
    )
    plan.thresholds.check_against(rubric_version.rubric.dimensions)
    rows = by_played_name(chain(*suite), variations)
    gate_run, is_new = candidate.gate_runs.get_or_create(
        key=plan.key,
        defaults={
            "agent": agent,
            "baseline": baseline,
            "pinned": pinned,
            "rubric_version": rubric_version,
            "judge": judge,
            "hypothesis": candidate.hypothesis,
            "rule": rule,
            "plan_data": plan.to_json(),
            "scenario_ids": {name: rows[name].pk for name in plan.scenarios},
            "author": user,
        },
    )
    if is_new:
        gate_run.plan = plan
        _adopt_runs(gate_run)
    else:
        gate_run.hypothesis = candidate.hypothesis
        gate_run.save(update_fields=["hypothesis"])
        reopen(gate_run)
    return gate_run


def make_plan(
    parties: Mapping[Party, AgentUnderTest],
    suite: Suite,
    rubric_version: RubricVersion,
    judge: JudgeVersion | None,
    variations: Sequence[str],
) -> Plan:
    protected, targets, quarantined = ([each.document for each in group] for group in suite)
    return Plan(
        versions={side: _version(each) for side, each in parties.items()},
        protected=with_variations(protected, variations),
        targets=targets,
        quarantined=quarantined,
        variations=variations,
        rubric=rubric_version.version,
        judge=judge.version if judge else None,
        plain_caller=judge_kind(rubric_version.agent) == "local",
    )


def reopen(gate_run: GateRun) -> None:
    if gate_run.blocks:
        return
    freed, _ = gate_run.entries.filter(run__status=Run.Status.ERROR).delete()
    if freed or gate_run.state != GateRun.State.FINISHED:
        gate_run.state, gate_run.verdict, gate_run.problem = GateRun.State.RUNNING, "", ""
        gate_run.updated_at = timezone.now()
        gate_run.save(update_fields=["state", "verdict", "problem", "updated_at"])


def released(agent: Agent, number: int) -> AgentUnderTest:
    if release := agent.releases.filter(number=number).first():
        return release.under_test
    raise InputError(f"There is no release {number}. The Releases page lists them.")


def current_baseline(agent: Agent) -> AgentUnderTest:
    if baseline := baseline_of(agent):
        return baseline
    raise InputError(
        f"Agent {agent.slug} has no baseline yet. Name the agent file of what is live today with "
        "--baseline FILE. To make it the baseline from now on, run "
        "`callqa release_gate --candidate FILE --baseline FILE --records-only --promote` with that "
        "file on both sides."
    )


def suite_of(agent: Agent, aimed_at: Collection[Scenario] = ()) -> Suite:
    scenarios = agent.scenarios.shareable()
    protected = list(scenarios.gating())
    if not protected:
        return [], [], []  # Nothing could pass, so nothing is paid for.
    rest = scenarios.suite().exclude(pk__in=[each.pk for each in protected])
    targets = rest.filter(state=Scenario.State.OPEN)
    if aimed_at:
        targets = targets.filter(pk__in=[each.pk for each in aimed_at])
    return protected, list(targets), list(rest.filter(state=Scenario.State.QUARANTINED))


def _version(under_test: AgentUnderTest) -> Version:
    return Version(
        name=under_test.name,
        identity=under_test.identity,
        model=under_test.model or None,
        revision=under_test.revision,
    )


def _adopt_runs(gate_run: GateRun) -> None:
    """Another rule or a changed suite neither pays for the same runs again, nor draws new ones."""
    earlier = gate_run.candidate.gate_runs.exclude(pk=gate_run.pk).filter(
        baseline=gate_run.baseline,
        pinned=gate_run.pinned,
        rubric_version__version=gate_run.rubric_version.version,
        judge=gate_run.judge,
    )
    fingerprints = {name: each.fingerprint for name, each in gate_run.plan.scenarios.items()}
    scored = Entry.objects.filter(gate_run__in=earlier).exclude(run__status=Run.Status.ERROR)
    rows = scored.order_by("pk").values_list(
        "run", "scenario", "side", "number", "run__fingerprint"
    )
    Entry.objects.bulk_create(
        (
            Entry(gate_run=gate_run, run_id=run, scenario=name, side=side, number=number)
            for run, name, side, number, fingerprint in rows
            if fingerprints.get(name) == fingerprint
        ),
        ignore_conflicts=True,
    )
