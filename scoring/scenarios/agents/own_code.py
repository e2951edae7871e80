"""The `python` and `http` kinds, where the user's own code does the talking."""

from typing import Literal

from pydantic import Field, ValidationError

from scoring.errors import explain
from scoring.regression.agents.protocol import Reply
from scoring.scenarios.agents.dialogue import BaseDriver, converse
from scoring.scenarios.agents.routes import open_route
from scoring.scenarios.agents.spec import Address, AgentFile, AgentSpec, Driver, Function
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.agents.wiring import Probe
from scoring.scenarios.errors import AgentFailureError


class PythonSpec(AgentSpec):
    kind: Literal["python"]
    respond: Function = Field(description="`module:function`, called for each turn.")

    @property
    def routes(self) -> tuple[str, ...]:
        return (self.respond, *super().routes)

    def connect(self, agent: AgentFile) -> Driver:
        return OwnDriver(agent, self.respond)


class HttpSpec(AgentSpec):
    kind: Literal["http"]
    url: Address = Field(description="Where each turn is posted.")

    @property
    def routes(self) -> tuple[str, ...]:
        return (self.url, *super().routes)

    def connect(self, agent: AgentFile) -> Driver:
        return OwnDriver(agent, self.url)


class OwnDriver(BaseDriver):
    def __init__(self, agent: AgentFile, route: str) -> None:
        self._speaker = open_route(route, agent)
        super().__init__(agent)

    def check_wiring(self, probe: Probe) -> None:
        if self._handlers:
            probe.check_handlers(self._handlers)
        else:
            probe.check_by_conversation(self)

    def talk(self, stage: Stage) -> None:
        converse(stage, lambda: self._reply(stage))

    def _reply(self, stage: Stage) -> Reply:
        answer = self._speaker.respond(tuple(stage.turns), stage.context)
        if answer is None or isinstance(answer, str):
            answer = {"text": answer or ""}
        try:
            return Reply.model_validate(answer)
        except ValidationError as error:
            raise AgentFailureError(f"its reply could not be read: {explain(error)}") from error
