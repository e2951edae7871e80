"""What an admin changes about an agent, and what a change would do to its judge."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role, require_role_if_user
from qa.agents.judges import current_judge
from qa.agents.models import Agent, JudgeVersion
from qa.agents.services import create_agent
from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.rubric_text import RubricText


@dataclass(frozen=True)
class JudgeChange:
    before: JudgeVersion
    is_accepted: bool
    """True when the change goes back to an earlier version whose acceptance still stands."""


@transaction.atomic
def add_agent(*, slug: str, name: str, rubric_text: RubricText, user: User | None) -> Agent:
    """`user` is None for a command."""
    require_role_if_user(user, Role.ADMIN)
    try:
        agent = create_agent(slug=slug, name=name, rubric_text=rubric_text, user=user)
    except ValidationError as error:
        causes = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
        raise InputError(" ".join(causes)) from error
    record_event(user=user, action="agent.created", subject=slug)
    return agent


@transaction.atomic
def update_agent(*, agent: Agent, user: User, **wanted: object) -> Agent:
    """Calls that have already arrived keep their audit draw and their scorecard."""
    require_role(user, Role.ADMIN)
    agent = Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    changed = {field: value for field, value in wanted.items() if getattr(agent, field) != value}
    if changed:
        for field, value in changed.items():
            setattr(agent, field, value)
        agent.save(update_fields=changed)
        record_event(user=user, action="agent.changed", subject=agent.slug, **changed)
    return agent


def judge_change(agent: Agent, rubric: Rubric) -> JudgeChange | None:
    """None if the agent would keep its judge version under this rubric. Nothing is saved."""
    before = current_judge(agent)
    version = before.version_under(rubric)
    if version == before.version:
        return None
    earlier = agent.judge_versions.filter(version=version).first()
    return JudgeChange(before, is_accepted=earlier is not None and earlier.is_accepted)
