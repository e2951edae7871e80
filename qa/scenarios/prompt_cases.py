"""Having a model draft cases for the rules of the baseline's prompt.

The worker asks, since an answer can take a minute. The audit log holds each request and its
outcome, and is all the state that there is: a request that is lost is simply made again.
"""

from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import AuditEvent, Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import agent_model, drafting_model, spending_limit_reached
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.scenarios.edits import create_draft
from qa.scenarios.models import Scenario
from qa.scenarios.tool_samples import tool_samples
from qa.scenarios.under_test import baseline_of
from scoring.drafting.prompt_cases import cases_from_prompt
from scoring.errors import InputError
from scoring.llm import ModelError

MOST_FROM_PROMPT = 4
DRAFTING_TIMEOUT_S = 90
AWAITED_FOR = timedelta(minutes=10)
SHOWN_FOR = timedelta(hours=1)
ASKED, ANSWERED = "scenarios.cases_requested", "scenarios.cases_drafted"


class Progress(NamedTuple):
    is_waiting: bool = False
    problems: tuple[str, ...] = ()


def prompt_obstacle(agent: Agent) -> str:
    """Why no cases can be drawn from the prompt. Empty if they can."""
    if obstacle := agent_model(agent).obstacle:
        return obstacle
    baseline = baseline_of(agent)
    if baseline is None or not (baseline.prompt or baseline.rules):
        return "It needs a baseline that has a prompt."
    return "Today's spending limit is reached." if spending_limit_reached(agent) else ""


@transaction.atomic
def request_cases(*, agent: Agent, user: User) -> None:
    """Asked twice, it asks the model once."""
    from qa.scenarios.tasks import ask_for_cases

    require_role(user, Role.REVIEWER)
    if obstacle := prompt_obstacle(agent):
        raise InputError(obstacle)
    lock_agent(agent)
    if not latest_request(agent).is_waiting:
        record_event(user=user, action=ASKED, subject=agent.slug)
        transaction.on_commit(lambda: ask_for_cases.delay(agent.pk, user.pk), robust=True)


def latest_request(agent: Agent) -> Progress:
    now = timezone.now()
    event = AuditEvent.objects.filter(
        action__in=[ASKED, ANSWERED], subject=agent.slug, created_at__gt=now - SHOWN_FOR
    ).first()
    if event is None:
        return Progress()
    if event.action == ANSWERED:
        return Progress(problems=tuple(event.details["problems"]))
    if event.created_at > now - AWAITED_FOR:
        return Progress(is_waiting=True)
    return Progress(problems=("No cases came from the prompt. Check the worker, and ask again.",))


def draft_cases(*, agent: Agent, user: User) -> None:
    try:
        drafted, problems = _draft(agent, user)
    except InputError as error:
        drafted, problems = 0, [str(error)]
    record_event(user=user, action=ANSWERED, subject=agent.slug, drafted=drafted, problems=problems)


def _draft(agent: Agent, user: User) -> tuple[int, list[str]]:
    baseline = baseline_of(agent)
    if (obstacle := prompt_obstacle(agent)) or baseline is None:
        raise InputError(obstacle)
    existing = agent.scenarios.shareable().exclude(state=Scenario.State.RETIRED)
    try:
        cases = cases_from_prompt(
            replace(drafting_model(agent), timeout_s=DRAFTING_TIMEOUT_S, retries=0),
            prompt=baseline.prompt or baseline.rules,
            rubric=agent.current_rubric().rubric,
            existing=list(existing.values_list("description", flat=True)[:200]),
            limit=MOST_FROM_PROMPT,
            now=timezone.now(),
            calls=tool_samples(agent),
        )
    except ModelError as error:
        raise InputError(f"The model drafted no cases from the prompt: {error}") from error
    with transaction.atomic():
        drafts = [
            create_draft(Scenario(agent=agent, origin=Scenario.Origin.PROMPT), document, user)
            for document in cases.scenarios
        ]
    return len(drafts), [f"Left out {why}." for why in cases.refused]
