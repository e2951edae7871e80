"""The rubric that comes with a folder of scenarios."""

from pathlib import Path

from qa.agents.models import Agent, RubricVersion
from qa.agents.services import lock_agent, save_rubric
from scoring.rubric_text import RubricText


def adopt_rubric(*, agent: Agent, path: Path) -> RubricVersion | None:
    """Only for an agent that nobody has begun to use, so that no rubric or call is affected.

    Call it in the transaction that stores the scenarios, and before they are stored.
    """
    lock_agent(agent)
    is_in_use = (
        agent.rubric_versions.exclude(text=RubricText.extending().text).exists()
        or agent.calls.exists()
        or agent.scenarios.exists()
        or agent.secrets.exists()
    )
    if is_in_use:
        return None
    text = RubricText.load(str(path))
    return save_rubric(agent=agent, text=text, user=None, note="Came with the scenarios")
