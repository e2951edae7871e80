"""What the steps that load the demo share."""

from dataclasses import dataclass
from datetime import datetime

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.demo.calls import DemoCall


@dataclass(frozen=True)
class Demo:
    admin: User
    author: User
    """Signs the constructed reviews and labels. Nobody can log in as it."""
    agent: Agent
    now: datetime
    calls: dict[str, DemoCall]
    """By the call's own id, oldest first."""
    released_at: dict[str, datetime]
    """When each agent version began to take calls."""
