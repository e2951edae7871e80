"""Playing a scenario: one request to the handlers, or a conversation turn by turn."""

import time
from abc import abstractmethod
from collections.abc import Callable

from scoring.call import EndReason
from scoring.regression.agents.protocol import Reply
from scoring.scenarios.agents.prompt import filled
from scoring.scenarios.agents.routes import open_route
from scoring.scenarios.agents.spec import AgentFile, Driver
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.agents.wiring import Probe
from scoring.scenarios.callers import make_caller, turns_allowed
from scoring.scenarios.errors import AgentFailureError, RunError
from scoring.scenarios.ledger import spell, spell_write


class _Stopwatch:
    def __init__(self, stage: Stage) -> None:
        self._world = stage.world
        self._started = time.perf_counter()
        self._skipped_ms = stage.world.skipped_ms

    def latency_ms(self, reported: int | None = None) -> int:
        measured = round((time.perf_counter() - self._started) * 1000)
        return (
            (measured if reported is None else reported) + self._world.skipped_ms - self._skipped_ms
        )


class BaseDriver(Driver):
    """Every kind of agent reaches its handlers alike. The kinds differ in how they talk."""

    def __init__(self, agent: AgentFile) -> None:
        self._agent = agent
        self._handlers = open_route(agent.spec.handlers, agent) if agent.spec.handlers else None

    @abstractmethod
    def talk(self, stage: Stage) -> None:
        """Play a scenario that is a conversation."""

    def check_wiring(self, probe: Probe) -> None:
        # With no handlers, tool calls go straight to the fake and can reach nothing else.
        if self._handlers:
            probe.check_handlers(self._handlers)

    def play(self, stage: Stage) -> None:
        """A request to the handlers is kept as two turns, so that it scores like any call."""
        if not (request := stage.scenario.request):
            self.talk(stage)
            return
        if self._handlers is None:
            raise RunError(f"this scenario needs `handlers` in {stage.agent.path.name}")
        stage.say("caller", spell_write(request.tool, request.arguments))
        stopwatch = _Stopwatch(stage)
        stage.response = self._handlers.handle(request.tool, request.arguments, stage.context)
        stage.say("agent", spell(stage.response), stopwatch.latency_ms())


def converse(stage: Stage, respond: Callable[[], Reply]) -> None:
    conversation = stage.scenario.conversation
    assert conversation is not None
    caller = make_caller(conversation, stage.caller, stage.usage, stage.caller_seed)
    limit = turns_allowed(conversation)
    if stage.agent.spec.greeting:
        stage.say("agent", filled(stage.agent.spec.greeting, stage.context))

    taken = 0
    while (line := caller.next_line(stage.turns)) is not None:
        if taken == limit:
            if caller.is_satisfied():
                return
            raise AgentFailureError(f"the call was not finished after {limit} turns")
        taken += 1
        stage.say("caller", line)
        reply = _agent_turn(stage, respond)
        if stage.was_transferred:
            stage.end_reason = EndReason.TRANSFERRED
            return
        if reply.hang_up:
            stage.end_reason = EndReason.AGENT_HUNG_UP
            if not caller.accepts_hang_up(stage.turns):
                raise AgentFailureError("it hung up before the caller had finished")
            return
        if stage.turns[-1].speaker == "caller" and not stage.turns[-1].is_silence:
            raise AgentFailureError(f"it said nothing in reply to turn {len(stage.turns)}")


def _agent_turn(stage: Stage, respond: Callable[[], Reply]) -> Reply:
    stopwatch = _Stopwatch(stage)
    reply = respond()
    latency_ms = stopwatch.latency_ms(reply.latency_ms)
    if reply.tool_calls is not None:
        stage.report(*reply.tool_calls)
    if reply.text.strip(" .…\t\r\n"):
        stage.say("agent", reply.text, latency_ms)
    return reply
