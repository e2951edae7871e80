"""Having a model draft cases for the rules of the baseline's prompt, which can take a minute."""

from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import agent_model, drafting_model, spending_limit_reached
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Job, Queue
from qa.scenarios.edits import create_draft
from qa.scenarios.models import Scenario
from qa.scenarios.tool_samples import tool_samples
from qa.scenarios.under_test import baseline_of, prompt_of
from scoring.drafting.prompt_cases import cases_from_prompt
from scoring.errors import InputError
from scoring.llm import ModelError

MOST_FROM_PROMPT = 4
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
    if baseline is None or not prompt_of(baseline):
        return "It needs a baseline that has a prompt."
    return "Today's spending limit is reached." if spending_limit_reached(agent) else ""


@transaction.atomic
def request_cases(*, agent: Agent, user: User) -> None:
    """Asked twice, it asks the model once."""
    require_role(user, Role.REVIEWER)
    if obstacle := prompt_obstacle(agent):
        raise InputError(obstacle)
    lock_agent(agent)
    if not latest_request(agent).is_waiting:
        record_event(user=user, action=ASKED, subject=agent.slug)
        _requests(agent).delete()
        draft_cases.enqueue(agent.pk, user.pk)


def latest_request(agent: Agent) -> Progress:
    if (request := _requests(agent).first()) is None:
        return Progress()
    is_recent = request.created_at > timezone.now() - SHOWN_FOR
    problems = (request.problem,) if request.problem and is_recent else ()
    return Progress(request.due_at is not None, problems)


def _requests(agent: Agent) -> QuerySet[Job]:
    return Job.objects.filter(kind=draft_cases.name, args__0=agent.pk)


@job("Draft scenarios from the prompt", Queue.JUDGE)
def draft_cases(attempt: Attempt, agent_id: int, user_id: int) -> None:
    agent, user = Agent.objects.get(pk=agent_id), User.objects.get(pk=user_id)
    baseline = baseline_of(agent)
    if (obstacle := prompt_obstacle(agent)) or baseline is None:
        raise InputError(obstacle)
    existing = agent.scenarios.shareable().exclude(state=Scenario.State.RETIRED)
    try:
        cases = cases_from_prompt(
            drafting_model(agent),
            prompt=prompt_of(baseline),
            rubric=agent.current_rubric().rubric,
            existing=list(existing.values_list("description", flat=True)[:200]),
            limit=MOST_FROM_PROMPT,
            now=timezone.now(),
            calls=tool_samples(agent),
        )
    except ModelError as error:
        raise InputError(f"The model drafted no cases from the prompt: {error}") from error
    problems = [f"Left out {why}." for why in cases.refused]
    with attempt.finish(remark=" ".join(problems)):
        for document in cases.scenarios:
            create_draft(Scenario(agent=agent, origin=Scenario.Origin.PROMPT), document, user)
        outcome = {"drafted": len(cases.scenarios), "problems": problems}
        record_event(user=user, action=ANSWERED, subject=agent.slug, **outcome)
