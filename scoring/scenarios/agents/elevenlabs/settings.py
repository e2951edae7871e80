"""The keys of a hosted agent's file."""

from abc import ABC
from typing import Literal

from pydantic import Field

from scoring.call import Name
from scoring.scenarios.agents.spec import AgentSpec
from scoring.storable import Text


class HostedSettings(AgentSpec, ABC):
    kind: Literal["elevenlabs"]
    agent_id: Name
    branch_id: Name | None = Field(default=None, description="By default, the main branch.")
    prompt: Text = Field(description="A text file, run in place of the published prompt.")
    operations: dict[Name, Name] = Field(
        default={}, description="The world's name for each tool that has another."
    )
    run_timeout_s: float = Field(
        default=300, gt=0, le=1800, description="The limit on one simulation."
    )
