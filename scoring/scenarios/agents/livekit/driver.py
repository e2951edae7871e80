"""Playing a scenario on a LiveKit agent."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from livekit.agents import Agent, AgentSession, ConversationItemAddedEvent, ToolError

from scoring.errors import InputError
from scoring.llm import Model
from scoring.regression.agents.protocol import Reply
from scoring.regression.crm.errors import CrmError
from scoring.scenarios.agents.dialogue import BaseDriver, converse
from scoring.scenarios.agents.livekit.bridge import Bridge
from scoring.scenarios.agents.livekit.session import TextSession
from scoring.scenarios.agents.model import END_CALL
from scoring.scenarios.agents.routes import crashed, load_function
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.errors import RunError, no_reply
from scoring.scenarios.ledger import spell

if TYPE_CHECKING:
    from scoring.scenarios.agents.livekit.spec import LiveKitSpec


class LiveKitDriver(BaseDriver):
    def __init__(self, agent: AgentFile, spec: "LiveKitSpec") -> None:
        if not hasattr(AgentSession, "_update_activity"):
            raise InputError("callqa cannot mock the tools of this version of livekit-agents")
        self._spec, self._model = spec, spec.asked_model(agent.connections)
        if self._model.obstacle:
            raise InputError(self._model.obstacle)
        self._make_agent = load_function(spec.agent, agent)
        self._make_userdata = load_function(spec.userdata, agent) if spec.userdata else None
        super().__init__(agent)

    def talk(self, stage: Stage) -> None:
        with asyncio.Runner() as loop:
            call = _Call(stage, self._spec, self._model)
            try:
                opening = loop.run(call.turn(call.start(self._make_agent, self._make_userdata)))
                if opening.text:
                    stage.say("agent", opening.text)
                converse(stage, lambda: loop.run(call.turn(call.hear(stage.turns[-1].text))))
            finally:
                loop.run(call.close())


class _Call:
    def __init__(self, stage: Stage, spec: "LiveKitSpec", model: Model) -> None:
        self._stage, self._spec = stage, spec
        self._bridge = Bridge(model, stage)
        self._session: TextSession | None = None
        self._said: list[str] = []
        self._has_hung_up = False

    async def start(
        self, make_agent: Callable[..., Any], make_userdata: Callable[..., Any] | None
    ) -> None:
        agent, context = make_agent(**self._stage.context.settings), self._stage.context
        if not isinstance(agent, Agent):
            raise RunError(f"{self._spec.agent} did not give a LiveKit Agent")
        options = {"userdata": make_userdata()} if make_userdata else {}
        steps = self._spec.max_tool_rounds
        self._session = TextSession(self._bridge, self._answer, max_tool_steps=steps, **options)
        self._session.on("conversation_item_added", self._note)
        self._session.disarm(agent)
        if context.prompt:
            await agent.update_instructions(context.prompt)
        await self._session.start(agent, capture_run=True, record=False)

    async def hear(self, line: str) -> None:
        assert self._session
        await self._session.run(user_input=line)

    async def turn(self, work: Coroutine[Any, Any, None]) -> Reply:
        # The limit is on one reply of the model, and a turn may take several.
        limit_s = self._spec.turn_timeout_s * (self._spec.max_tool_rounds + 1)
        crash = None
        try:
            await asyncio.wait_for(work, limit_s)
        except TimeoutError:
            raise self._bridge.failure or no_reply(limit_s) from None
        except Exception as error:
            crash = error
        if self._bridge.failure:
            raise self._bridge.failure
        if crash := (self._session and self._session.crash) or crash:
            raise crash if isinstance(crash, RunError) else crashed(crash)
        said, self._said = self._said, []
        return Reply(text=" ".join(said), hang_up=self._has_hung_up)

    async def close(self) -> None:
        if self._session:
            await self._session.aclose()

    def _note(self, event: ConversationItemAddedEvent) -> None:
        item = event.item
        if item.type == "message" and item.role == "assistant" and item.text_content:
            self._said.append(item.text_content)

    def _answer(self, name: str, arguments: dict[str, Any]) -> str | None:
        if name == END_CALL:
            self._has_hung_up = True
            # As LiveKit's own tool does, it lets an agent that has not said goodbye say it.
            return None if self._bridge.last_words else "Say goodbye to the caller."
        try:
            result = self._stage.world.call(name, arguments)
        except CrmError as error:
            raise ToolError(str(error)) from error
        return result if isinstance(result, str) else spell(result)
