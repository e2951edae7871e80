"""The agent file of a hosted agent."""

from typing import Literal

from pydantic import Field, field_validator

from scoring.call import Name
from scoring.domains.home_services.operations import OPERATIONS
from scoring.llm import Connections
from scoring.scenarios.agents.spec import AgentFile, AgentSpec, Driver
from scoring.storable import Text


class ElevenLabsSpec(AgentSpec):
    kind: Literal["elevenlabs"]
    agent_id: Name
    branch_id: Name | None = Field(default=None, description="By default, the main branch.")
    prompt: Text = Field(description="A text file, run in place of the published prompt.")
    operations: dict[Name, Name] = Field(
        default={}, description="The fake CRM's operation for each tool that has another name."
    )
    run_timeout_s: float = Field(default=300, gt=0, le=1800)

    @field_validator("operations")
    @classmethod
    def _exist(cls, operations: dict[str, str]) -> dict[str, str]:
        if unknown := [name for name in operations.values() if name not in OPERATIONS]:
            raise ValueError(f"{unknown[0]} is not one of {', '.join(OPERATIONS)}")
        return operations

    def hosted_digest(self, connections: Connections) -> str:
        from scoring.scenarios.agents.elevenlabs.hosted import open_client, settings_digest

        with open_client(connections) as client:
            return settings_digest(client, self)

    def connect(self, agent: AgentFile) -> Driver:
        # Here, so that reading any agent file does not pay for an HTTP client.
        from scoring.scenarios.agents.elevenlabs.driver import ElevenLabsDriver

        return ElevenLabsDriver(agent, self)
