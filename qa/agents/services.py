"""Creating agents and saving their rubrics."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.models import DEFAULT_AGENT, Agent, RubricVersion
from scoring.errors import InputError
from scoring.rubric_text import RubricText


def get_agent(slug: str) -> Agent:
    try:
        return Agent.objects.get(slug=slug)
    except Agent.DoesNotExist:
        known = ", ".join(Agent.objects.values_list("slug", flat=True))
        raise InputError(f"There is no agent {slug!r}. The agents are: {known}.") from None


def ensure_default_agent() -> None:
    if not Agent.objects.filter(slug=DEFAULT_AGENT).exists():
        create_agent(slug=DEFAULT_AGENT, name="Default")


@transaction.atomic
def create_agent(
    *, slug: str, name: str, rubric_text: RubricText | str | None = None, user: User | None = None
) -> Agent:
    """Add an agent, with the general rubric unless another is given."""
    agent = Agent(slug=slug, name=name)
    agent.full_clean()
    agent.save()
    save_rubric(agent=agent, text=rubric_text or RubricText.extending(), user=user)
    return agent


@transaction.atomic
def save_rubric(
    *,
    agent: Agent,
    text: RubricText | str,
    user: User | None,
    note: str = "",
    based_on: int | None = None,
) -> RubricVersion:
    """Make `text` the agent's rubric. Calls that are already scored keep their scorecards.

    A plain string is an edit of the current version. `based_on` is the number of the version that
    was edited, so that two admins cannot silently overwrite each other. `user` is None for a
    command.
    """
    require_role_if_user(user, Role.ADMIN)
    lock_agent(agent)
    current = agent.rubric_versions.first()
    if isinstance(text, str):
        text = current.source.with_text(text) if current else RubricText.read(text)
    if current and current.source == text:
        return current
    if current and based_on not in (None, current.number):
        raise InputError(
            f"Version {current.number} was saved while you were editing. "
            "Compare your text with it, then save again."
        )
    saved = agent.rubric_versions.create(
        number=current.number + 1 if current else 1,
        text=text.text,
        base=text.base,
        version=text.rubric.version,
        note=note,
        author=user,
    )
    if current:
        record_event(user=user, action="rubric.saved", subject=agent.slug, number=saved.number)
    return saved


def lock_agent(agent: Agent) -> None:
    """Take turns with other writers for this agent until the transaction ends."""
    Agent.objects.select_for_update(no_key=True).values("pk").get(pk=agent.pk)
