"""Proposing a small suite: what works, what is weak, and what has failed in production."""

from dataclasses import dataclass
from itertools import islice

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.scenarios.coverage import Cover, Coverage, coverage_of
from qa.scenarios.models import Scenario
from qa.scenarios.promotion import confirmed_findings, promote
from qa.scenarios.prompt_cases import MOST_FROM_PROMPT, prompt_obstacle
from qa.scenarios.traffic import Traffic, best_of
from scoring.checks.voice import OVERLAPS
from scoring.figures import counted
from scoring.rubric import Rubric

FEWEST, MOST = 3, 15
MOST_FAILURES = 3
MOST_WEAKNESSES = 3


@dataclass(frozen=True)
class Proposal:
    kind: str
    title: str
    why: str
    call_id: int
    criterion: str = ""

    @property
    def key(self) -> str:
        return f"{self.call_id}:{self.criterion}"


def proposals_for(agent: Agent, user: User) -> list[Proposal]:
    """Only what no scenario covers yet, leaving room for cases from the prompt."""
    rubric = agent.current_rubric().rubric
    coverage = coverage_of(agent, rubric, user)
    holes = [row for row in coverage.failures if row.state == "hole"]
    found = _of_failures(
        [row for row in holes if row.failure and row.failure.is_cap], MOST_FAILURES
    )
    # A scenario can provoke what an agent says and does, but not how long its platform takes.
    weak = [
        row
        for row in holes
        if row.failure
        and not row.failure.is_cap
        and row.failure.criterion not in OVERLAPS
        and rubric.criteria[row.failure.criterion].dimension not in ("latency", "reliability")
    ]
    found += _of_failures(weak, MOST_WEAKNESSES)
    room = MOST - len(found) - (0 if prompt_obstacle(agent) else MOST_FROM_PROMPT)
    good = _handled_well(agent, rubric, coverage.traffic)
    return found + (good + _of_other_holes(coverage, [*found, *good]))[:room]


def draft_proposal(*, agent: Agent, proposal: Proposal, user: User) -> Scenario:
    call = agent.calls.get(pk=proposal.call_id)
    findings = confirmed_findings(call, agent.current_rubric().rubric)
    finding = next((item for item in findings if item.criterion == proposal.criterion), None)
    return promote(call=call, finding=finding, user=user)


def _of_failures(rows: list[Cover], limit: int) -> list[Proposal]:
    """One of each criterion, so that a few scenarios reach as far as they can."""
    found: dict[str, Proposal] = {}
    for row, failure in ((row, row.failure) for row in rows if row.failure):
        proposal = Proposal(
            kind="Production failure" if failure.is_cap else "Known weakness",
            title=f"{row.name}: {failure.intent or 'unknown intent'}",
            why=f"Confirmed on {counted(failure.calls, 'call')}",
            call_id=failure.latest_call,
            criterion=failure.criterion,
        )
        found.setdefault(failure.criterion, proposal)
    return list(islice(found.values(), limit))


def _handled_well(agent: Agent, rubric: Rubric, traffic: Traffic) -> list[Proposal]:
    """The best recent call of each intent and outcome, the commonest first."""
    groups: dict[tuple[str, str], list[Call]] = {}
    for call in traffic.calls:
        # By score, since a clean call that was only partly checked is not in the top band.
        if call.intent in rubric.intents and (call.standing_score or 0) >= rubric.bands.excellent:
            groups.setdefault((call.intent, call.outcome), []).append(call)
    for scenario in agent.scenarios.exclude(state=Scenario.State.RETIRED).select_related(
        "source_call"
    ):
        source = scenario.source_call if scenario.origin == Scenario.Origin.GOOD_CALL else None
        outcome = source.outcome if source else scenario.document.expect.outcome
        groups.pop((scenario.intent, outcome or ""), None)
    return [
        Proposal(
            kind="Handled well",
            title=f"{intent.replace('_', ' ').capitalize()}: {outcome}",
            why=f"The best of {counted(len(alike), 'recent clean call')}",
            call_id=best.pk,
        )
        for (intent, outcome), alike in sorted(groups.items(), key=lambda item: -len(item[1]))
        if (best := best_of(alike))
    ]


def _of_other_holes(coverage: Coverage, proposed: list[Proposal]) -> list[Proposal]:
    """A call for each intent and tool that neither the suite nor these proposals reach."""
    taken, found = {proposal.call_id for proposal in proposed}, []
    for kind, rows, calls in (
        ("Intent", coverage.intents, coverage.traffic.by_intent),
        ("Tool", coverage.tools, coverage.traffic.by_tool),
    ):
        for row in rows:
            is_reached = row.scenarios or any(call.pk in taken for call in calls[row.name])
            if row.to_protect and not is_reached:
                taken.add(row.to_protect.pk)
                why = f"In {counted(row.calls, 'recent call')}, and no scenario"
                found.append(
                    Proposal("Handled well", f"{kind}: {row.name}", why, row.to_protect.pk)
                )
    return found
