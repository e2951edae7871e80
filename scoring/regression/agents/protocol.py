"""What passes between the runner and the code under test."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from pydantic import Field

from scoring.call import Milliseconds, ToolCall
from scoring.frozen import Frozen
from scoring.scenarios.pool import Watch
from scoring.scenarios.world.world import World
from scoring.storable import Text

MAX_REPLY_CHARACTERS = 50_000


class Reply(Frozen):
    """One turn of the agent."""

    text: Text = Field(max_length=MAX_REPLY_CHARACTERS)
    hang_up: bool = False
    latency_ms: Milliseconds | None = None
    """Recorded in place of the measured time: for an agent that knows its time to first audio."""
    tool_calls: tuple[ToolCall, ...] | None = Field(default=None, max_length=50)
    """The turn's tool calls as production logs them. By default the world's own log is used."""


@dataclass
class Context:
    """What a Python agent or handler is given. Each run has its own."""

    run_id: str
    crm: Any
    """The same as `world`. It is a `FakeCrm` unless the scenario declares a world."""
    now: datetime
    caller_phone: str | None
    seed: int
    prompt: str
    rules: str
    settings: dict[str, Any]
    state: dict[str, Any] = field(default_factory=dict)
    """The agent's memory between turns."""
    watch: Watch = field(default_factory=Watch, repr=False)
    _resources: ExitStack = field(default_factory=ExitStack, repr=False)

    @property
    def world(self) -> World:
        world: World = self.crm
        return world

    @cached_property
    def crm_url(self) -> str:
        """The base address of this run's world on the loopback server."""
        from scoring.scenarios.world.server import serving

        return self._resources.enter_context(serving(self.crm))

    def close(self) -> None:
        self._resources.close()
