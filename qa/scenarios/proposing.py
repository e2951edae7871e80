"""Proposing a small suite: what works, what is weak, and what has failed in production."""

from dataclasses import dataclass
from itertools import islice

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.judges import record_spend, spending_limit_reached
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.scenarios.coverage import Cover, coverage_of
from qa.scenarios.editing import create_draft
from qa.scenarios.models import Scenario
from qa.scenarios.promoting import confirmed_findings, is_well_handled, promote
from qa.scenarios.under_test import baseline_of
from scoring.errors import InputError
from scoring.judges import default_model
from scoring.llm import Claude, ModelError, has_key
from scoring.regression.promotion.from_prompt import cases_from_prompt
from scoring.rubric import Rubric

FEWEST, MOST = 3, 15
MOST_FAILURES = 3
MOST_WEAKNESSES = 3
MOST_FROM_PROMPT = 4
RECENT_CALLS = 1_000
DRAFTING_TIMEOUT_S = 90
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


def prompt_obstacle(agent: Agent) -> str:
    """Why no cases can be drawn from the prompt. Empty if they can."""
    if not has_key():
        return "It needs ANTHROPIC_API_KEY on the server."
    baseline = baseline_of(agent)
    if baseline is None or not (baseline.prompt or baseline.rules):
        return "It needs a baseline that has a prompt."
    return "Today's spending limit is reached." if spending_limit_reached(agent) else ""


def draft_from_prompt(*, agent: Agent, user: User) -> tuple[list[Scenario], list[str]]:
    """The drafts, and why any of Claude's other cases could not be used."""
    require_role(user, Role.REVIEWER)
    baseline = baseline_of(agent)
    if (obstacle := prompt_obstacle(agent)) or baseline is None:
        raise InputError(obstacle)
    existing = agent.scenarios.shareable().exclude(state=Scenario.State.RETIRED)
    try:
        cases = cases_from_prompt(
            Claude(agent.judge_model or default_model(), timeout_s=DRAFTING_TIMEOUT_S, retries=0),
            prompt=baseline.prompt or baseline.rules,
            rubric=agent.current_rubric().rubric,
            existing=list(existing.values_list("description", flat=True)[:200]),
            limit=MOST_FROM_PROMPT,
            now=timezone.now(),
        )
    except ModelError as error:
        record_spend(agent=agent, usage=error.usage)
        raise InputError(f"Claude drafted no cases from the prompt: {error}") from error
    record_spend(agent=agent, usage=cases.usage)
    with transaction.atomic():
        drafts = [
            create_draft(Scenario(agent=agent, origin=Scenario.Origin.PROMPT), document, user)
            for document in cases.scenarios
        ]
    return drafts, cases.refused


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
    calls = Call.objects.live().open_to(user).filter(agent=agent, band="excellent", audits_due=0)
    recent = calls.only("intent", "outcome", "score", "reviewed_score", "partly_checked")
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
            why=f"The best of {len(alike)} recent excellent call{'s' * (len(alike) > 1)}",
            call_id=max(alike, key=lambda call: (not call.partly_checked, call.score)).pk,
        )
        for (intent, outcome), alike in sorted(groups.items(), key=lambda item: -len(item[1]))
    ]
