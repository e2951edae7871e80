"""Proposing a small suite: what works, what is weak, and what has failed in production."""

from dataclasses import dataclass
from itertools import islice

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.scenarios.coverage import Cover, coverage_of
from qa.scenarios.models import Scenario
from qa.scenarios.promotion import confirmed_findings, is_well_handled, promote
from qa.scenarios.prompt_cases import MOST_FROM_PROMPT, prompt_obstacle
from scoring.checks.voice import OVERLAPS
from scoring.rubric import Rubric

FEWEST, MOST = 3, 15
MOST_FAILURES = 3
MOST_WEAKNESSES = 3
RECENT_CALLS = 1_000
_UNFINISHED = ("abandoned", "failed")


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
    holes = [row for row in coverage_of(agent, rubric, user).failures if row.state == "hole"]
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
    return found + _handled_well(agent, rubric, user)[:room]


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
            why=f"Confirmed on {failure.calls} call{'s' * (failure.calls > 1)}",
            call_id=failure.latest_call,
            criterion=failure.criterion,
        )
        found.setdefault(failure.criterion, proposal)
    return list(islice(found.values(), limit))


def _handled_well(agent: Agent, rubric: Rubric, user: User) -> list[Proposal]:
    """The best recent call of each intent and outcome, the commonest first."""
    calls = Call.objects.live().open_to(user).filter(agent=agent, audits_due=0)
    # By score, since a clean call that was only partly checked is not in the top band.
    calls = calls.filter(standing_score__gte=rubric.bands.excellent)
    recent = calls.only("intent", "outcome", "standing_score", "partly_checked")
    groups: dict[tuple[str, str], list[Call]] = {}
    for call in recent.order_by("-occurred_at", "-id")[:RECENT_CALLS]:
        if (
            call.intent in rubric.intents
            and call.outcome not in _UNFINISHED
            and is_well_handled(call)
        ):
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
            why=f"The best of {len(alike)} recent clean call{'s' * (len(alike) > 1)}",
            call_id=max(alike, key=lambda call: (not call.partly_checked, call.standing_score)).pk,
        )
        for (intent, outcome), alike in sorted(groups.items(), key=lambda item: -len(item[1]))
    ]
