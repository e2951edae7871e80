"""The agent file of a LiveKit agent."""

from importlib.util import find_spec
from typing import Literal

from pydantic import Field, field_validator

from scoring.errors import InputError
from scoring.llm import PROVIDERS
from scoring.scenarios.agents.model import AskingSpec
from scoring.scenarios.agents.spec import AgentFile, Driver, Function


class LiveKitSpec(AskingSpec):
    kind: Literal["livekit"]
    agent: Function = Field(description="An `Agent` class, or a function that returns one.")
    userdata: Function | None = Field(default=None, description="Makes the session's `userdata`.")
    provider: str = "openai"
    max_tool_rounds: int = Field(default=3, ge=1, le=50, description="Its `max_tool_steps`.")

    @field_validator("provider")
    @classmethod
    def _is_known(cls, provider: str) -> str:
        if provider not in PROVIDERS:
            raise ValueError(f"give one of {', '.join(PROVIDERS)}")
        return provider

    @property
    def model_provider(self) -> str:
        return self.provider

    @property
    def routes(self) -> tuple[str, ...]:
        return (self.agent, *filter(None, [self.userdata]), *super().routes)

    def connect(self, agent: AgentFile) -> Driver:
        if not (find_spec("livekit") and find_spec("livekit.agents")):
            raise InputError("a `livekit` agent needs an extra: pip install 'callqa[livekit]'")
        from scoring.scenarios.agents.livekit.driver import LiveKitDriver

        return LiveKitDriver(agent, self)
