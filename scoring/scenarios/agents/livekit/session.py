"""A LiveKit session in text, whose every agent has callqa's model and only mocks for tools."""

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Any

from livekit.agents import Agent, AgentSession, RunContext, llm
from livekit.agents.voice.run_result import mock_tools

from scoring.scenarios.agents.livekit.bridge import Bridge
from scoring.scenarios.errors import RunError

Answer = Callable[[str, dict[str, Any]], Any]


class TextSession(AgentSession[Any]):
    def __init__(self, bridge: Bridge, answer: Answer, **options: Any) -> None:
        # By default, turns are detected by LiveKit's own service.
        handling: Any = {"turn_detection": "manual", "interruption": {"mode": "vad"}}
        super().__init__(
            llm=bridge, vad=None, turn_handling=handling, user_away_timeout=None, **options
        )
        self._bridge, self._answer = bridge, answer
        self._mocks: dict[str, Callable[..., Any]] = {}
        self._disarmed: list[Agent] = []
        self.crash: Exception | None = None
        """LiveKit only logs what the agent's own code raises."""

    def update_agent(self, agent: Agent) -> None:
        """It is the current agent from here, which may be long before it starts."""
        self.disarm(agent)
        super().update_agent(agent)

    async def _update_activity(self, agent: Agent, **options: Any) -> None:
        """Every agent passes here before it starts, a task too."""
        try:
            self.disarm(agent)
        except RunError as refusal:
            self.crash = refusal
            raise
        await super()._update_activity(agent, **options)

    def disarm(self, agent: Agent) -> None:
        if agent in self._disarmed:
            return
        toolsets = llm.ToolContext(agent.tools).toolsets
        bases = {base.__name__ for each in toolsets for base in type(each).__mro__}
        if agent.mcp_servers or "MCPToolset" in bases:
            raise RunError("it has an MCP server, which starting it would reach")
        self._disarmed.append(agent)
        mock_tools(type(agent), self._mocks, session=self)
        agent.update_options(llm=self._bridge, stt=None, tts=None, vad=None)
        agent.turn_detection = "manual"
        own_node, own_entry = agent.llm_node, agent.on_enter

        async def llm_node(chat: Any, tools: list[llm.Tool], settings: Any) -> AsyncIterator[Any]:
            # Every tool call comes out of this node, whoever made it and whenever its tool was
            # added. So a mock that is set here is always in time.
            try:
                output: Any = own_node(chat, tools, settings)
                output = await output if inspect.isawaitable(output) else output
                async for chunk in output if isinstance(output, AsyncIterable) else _once(output):
                    delta = getattr(chunk, "delta", None)
                    for call in delta.tool_calls if delta else ():
                        self._mock(call.name, tools)
                    yield chunk
            except Exception as error:
                self.crash = error

        async def on_enter() -> None:
            try:
                await own_entry()
            except Exception as error:
                self.crash = error

        vars(agent).update(llm_node=llm_node, on_enter=on_enter)

    def _mock(self, name: str, tools: list[llm.Tool]) -> None:
        tool = llm.ToolContext(tools).get_function_tool(name)
        signature = inspect.signature(tool) if tool else inspect.Signature()

        async def mock(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind_partial(*args, **kwargs).arguments
            if isinstance(tool, llm.RawFunctionTool):
                given = given.get("raw_arguments", {})
            sent = (item for item in given.items() if not isinstance(item[1], RunContext | None))
            return self._answer(name, dict(sent))

        vars(mock)["__signature__"] = signature
        self._mocks[name] = mock
        # LiveKit looks a mock up by the class of whichever agent is current by then.
        for each in self._disarmed:
            mock_tools(type(each), self._mocks, session=self)


async def _once(output: Any) -> AsyncIterator[Any]:
    if output is not None:
        yield output
