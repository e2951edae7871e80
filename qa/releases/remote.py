"""Gate runs whose agents run on another machine. Nothing that it sends is ever imported."""

from collections.abc import Sequence

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.models import Agent
from qa.releases.candidates import propose
from qa.releases.gate_runs import open_gate_run, released
from qa.releases.models import GateRun
from qa.releases.results import Keeper, current_standing
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import record_remote
from scoring.checks.task import needs_verdict
from scoring.errors import InputError
from scoring.gate.plan import Slot
from scoring.gate.protocol import AgentDescription, Briefing, GateRequest, JudgeSettings
from scoring.privacy.mask import masks
from scoring.scenarios.grades import RECORDS_ONLY
from scoring.scenarios.run import Run
from scoring.tally import tally


@transaction.atomic
def open_remote(*, agent: Agent, request: GateRequest, user: User) -> GateRun:
    require_role(user, Role.ADMIN)

    def stored(given: AgentDescription | int) -> AgentUnderTest:
        if isinstance(given, int):
            return released(agent, given)
        return record_remote(agent=agent, description=given.model_dump())

    candidate = propose(
        under_test=stored(request.candidate),
        hypothesis=request.hypothesis,
        targets=request.targets,
        user=user,
    )
    return open_gate_run(
        candidate=candidate,
        baseline=stored(request.baseline) if request.baseline else None,
        pinned=stored(request.pinned) if request.pinned else None,
        rule=request.rule,
        thresholds=request.thresholds,
        variations=request.variations,
        records_only=request.records_only,
        user=user,
    )


def briefing(gate_run: GateRun) -> Briefing:
    judge, standing = gate_run.judge, current_standing(gate_run)
    settings = None
    if judge and standing:
        names = ("kind", "model", "examples", "lessons")
        found = {name: getattr(judge, name) for name in names} | {"obstacle": standing.obstacle}
        settings = JudgeSettings.model_validate(found | {"mask": masks(judge.agent.mask_for_judge)})
    return Briefing(
        id=gate_run.pk,
        plan=gate_run.plan_data,
        agents={side: describe(each) for side, each in gate_run.parties.items()},
        rubric=gate_run.rubric_version.source.whole,
        judge=settings,
        spending_limit_usd=float(gate_run.agent.daily_spend_limit_usd),
    )


def describe(under_test: AgentUnderTest) -> AgentDescription:
    fields = {name: getattr(under_test, name) for name in AgentDescription.model_fields}
    return AgentDescription.model_validate(fields | {"model": under_test.model or None})


def accept_runs(*, gate_run: GateRun, runs: Sequence[Run], user: User) -> None:
    """Keep runs that the plan asks for. One whose slot is taken is dropped, so posts may repeat."""
    require_role(user, Role.ADMIN)
    keeper = Keeper(gate_run)
    wanted, kept = keeper.wanted(), keeper.runs()
    expected = {*wanted, *kept}
    fingerprints = {name: each.fingerprint for name, each in gate_run.plan.scenarios.items()}
    for number, run in enumerate(runs, 1):
        if Slot.of(run) not in expected:
            problem = "the gate did not ask for it"
        elif run.scenario_fingerprint != fingerprints[run.scenario]:
            problem = "it was made from another version of the scenario"
        else:
            problem = _fault(gate_run, run)
        if problem:
            raise InputError(f"runs[{number}]: {problem}.")
    # Another run for a slot that is taken was paid for, but the same one posted again was not.
    keeper.keep([run for run in runs if run != kept.get(Slot.of(run))])


def _fault(gate_run: GateRun, run: Run) -> str:
    plan, card, rubric = gate_run.plan, run.scorecard, gate_run.rubric_version.rubric
    identities: dict[str, str] = {side: each.identity for side, each in plan.versions.items()}
    if run.agent_identity != identities[run.side]:
        return f"it was not made by the {run.side}"
    if run.usage.cost_usd < 0:
        return "its cost is negative"
    if card is None:
        return "" if run.error else "it has neither a scorecard nor an error"
    if run.call is None or run.error:
        return "a scored run needs its call, and no error"
    is_judged = plan.scenarios[run.scenario].conversation and needs_verdict(run.call)
    if (card.rubric, card.judge) != (plan.rubric, (is_judged and plan.judge) or RECORDS_ONLY):
        return "it was scored with another rubric or judge"
    if any(item.criterion not in rubric.criteria for item in card.deductions):
        return "it names a criterion that the rubric does not have"
    applicable = [name for name, value in card.dimensions.items() if value is not None]
    partly_checked = not set(card.unchecked).isdisjoint(rubric.cap_criteria)
    expected = vars(tally(rubric, card.deductions, applicable, partly_checked=partly_checked))
    if card.score is None or any(getattr(card, name) != value for name, value in expected.items()):
        return "its score does not follow from its deductions"
    return ""
