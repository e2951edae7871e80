"""One run in progress: its world, and the call as it takes shape."""

import secrets
from copy import deepcopy
from datetime import UTC, tzinfo
from typing import Any, Self

from scoring.call import Call, EndReason, Speaker, ToolCall, ToolSpec, Turn
from scoring.llm import Model, Usage
from scoring.regression.agents.protocol import Context
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.pool import Watch
from scoring.scenarios.scenario import Scenario


class Stage:
    def __init__(
        self,
        scenario: Scenario,
        agent: AgentFile,
        *,
        seed: int = 0,
        caller_seed: int = 0,
        zone: tzinfo = UTC,
        caller: Model | None = None,
        watch: Watch | None = None,
    ) -> None:
        self.scenario = scenario
        self.agent = agent
        self.caller = caller
        self.caller_seed = caller_seed
        """Unlike the agent's seed, it is the same on both sides of a comparison."""
        self.world = scenario.new_world(zone)
        self.context = Context(
            run_id=f"run-{secrets.token_hex(8)}",
            crm=self.world,
            now=scenario.clock.astimezone(zone),
            caller_phone=scenario.caller_phone,
            seed=seed,
            prompt=agent.prompt,
            rules=agent.rules,
            settings=deepcopy(agent.spec.settings),
            watch=watch or Watch(),
        )
        self.turns: list[Turn] = []
        self.reported: list[ToolCall] | None = None
        """The agent's own log of tool calls, if it keeps one."""
        self.response: Any = None
        self.end_reason = EndReason.CALLER_HUNG_UP
        self.usage: list[Usage] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.context.close()

    def say(self, speaker: Speaker, text: str, latency_ms: int | None = None) -> None:
        self.add(Turn(speaker=speaker, text=text, latency_ms=latency_ms))

    def add(self, turn: Turn) -> None:
        self.turns.append(turn)
        self.world.turn = len(self.turns)

    @property
    def was_transferred(self) -> bool:
        written = (entry.operation for entry in self.world.ledger if entry.state == "written")
        return any(map(self.world.transfers, written))

    def report(self, *tool_calls: ToolCall) -> None:
        placed = (call.model_copy(update={"after_turn": len(self.turns)}) for call in tool_calls)
        self.reported = [*(self.reported or ()), *placed]

    def call(self) -> Call:
        return Call(
            id=self.context.run_id,
            turns=tuple(self.turns),
            tool_calls=self.world.tool_calls if self.reported is None else tuple(self.reported),
            started_at=self.scenario.clock,
            agent_version=self.agent.name,
            caller=self.scenario.caller_phone,
            end_reason=self.end_reason.value,
            instructions=self.agent.prompt or None,
            tools=tuple(
                ToolSpec(name=tool.name, description=tool.description)
                for tool in self.scenario.own_tools
            ),
            metadata={"scenario": self.scenario.name},
        )
