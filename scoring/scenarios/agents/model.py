"""A prompt, a provider's model and tools, with tool calls sent to the user's handlers."""

import time
from dataclasses import replace
from typing import Any

from pydantic import Field

from scoring.call import Name, ToolCall
from scoring.errors import InputError
from scoring.llm import (
    Connection,
    Connections,
    Message,
    Model,
    Request,
    Tool,
    ToolResult,
    ToolUse,
    make_model,
)
from scoring.regression.agents.protocol import Reply
from scoring.regression.crm.errors import CrmError, CrmTimeoutError
from scoring.scenarios.agents.dialogue import BaseDriver, converse
from scoring.scenarios.agents.prompt import filled, filled_prompt
from scoring.scenarios.agents.spec import Address, AgentFile, AgentSpec, Driver, expand
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.errors import AgentFailureError
from scoring.scenarios.ledger import spell
from scoring.section import Section
from scoring.storable import JsonObject, Text

END_CALL = "end_call"
CALL_CONNECTS = "(The call connects.)"
HANG_UP = "Hang up, after saying goodbye."
TOOL_NAME = r"^[A-Za-z0-9_-]{1,64}$"
MAX_TOKENS = 4_000


class ToolDefinition(Section):
    name: str = Field(pattern=TOOL_NAME)
    description: Text = ""
    parameters: JsonObject = Field(default={}, description="The arguments, as a JSON Schema.")
    given: dict[Name, Text] = Field(default={}, description="Arguments that the model never sees.")
    hangs_up: bool = Field(default=False, description="It takes the place of `end_call`.")

    def for_model(self) -> Tool:
        return Tool(self.name, self.description, {"type": "object"} | self.parameters)


class AskingSpec(AgentSpec):
    """An agent whose model callqa asks."""

    model: Name
    base_url: Address | None = Field(default=None, description="By default, the provider's.")
    api_key: str | None = Field(
        default=None, pattern=r"^\$\{\w+\}$", description="Such as `${GEMINI_API_KEY}`."
    )

    @property
    def model_provider(self) -> str:
        return self.kind

    def asked_model(self, connections: Connections) -> Model:
        # A key that the file names must not follow an address that was typed in the browser.
        saved = None if self.api_key and not self.base_url else connections
        # The SDK's own retries would count as the agent's latency; the runner plays again instead.
        model = make_model(
            self.model_provider, self.model, saved, timeout_s=self.turn_timeout_s, retries=0
        )
        usual = model.connection
        address = expand(self.base_url or "").rstrip("/") or usual.address
        # The usual key is for the usual address only.
        own = (
            usual
            if address == usual.address.rstrip("/") or not self.base_url
            else Connection(address)
        )
        own = replace(own, key=expand(self.api_key)) if self.api_key else own
        return model if own == usual else replace(model, saved=own)


class ModelSpec(AskingSpec):
    """Its `kind` is the provider."""

    prompt: Text
    tools: tuple[ToolDefinition, ...] | None = Field(
        default=None, description="By default, those of the scenario's world."
    )
    max_tool_rounds: int = Field(default=8, ge=1, le=50, description="In one turn.")

    def connect(self, agent: AgentFile) -> Driver:
        return ModelDriver(agent, self)


class ModelDriver(BaseDriver):
    def __init__(self, agent: AgentFile, spec: ModelSpec) -> None:
        self._rounds = spec.max_tool_rounds
        self._model = spec.asked_model(agent.connections)
        if self._model.obstacle:
            raise InputError(self._model.obstacle)
        super().__init__(agent)
        self._tools = spec.tools
        self._hang_ups = [tool.name for tool in spec.tools or () if tool.hangs_up] or [END_CALL]
        self._given = {tool.name: tool.given for tool in spec.tools or ()}

    def talk(self, stage: Stage) -> None:
        messages: list[Message] = []
        if greeting := filled(self._agent.spec.greeting, stage.context):
            messages += [Message(CALL_CONNECTS), Message(greeting, "assistant")]
        stage.report()
        converse(stage, lambda: self._reply(stage, messages))

    def _reply(self, stage: Stage, messages: list[Message]) -> Reply:
        messages.append(Message(stage.turns[-1].text))
        system, tools, said = filled_prompt(stage.context), self._tools_for(stage), []
        for _ in range(self._rounds + 1):
            answer = self._model.ask(Request(messages, [system], None, tools, MAX_TOKENS))
            stage.usage.append(answer.usage)
            said.append(answer.text)
            # The API refuses an empty message, which a model may give after a tool result.
            messages += [answer] if answer.text or answer.tool_uses else []
            uses = (use for use in answer.tool_uses if use.name not in self._hang_ups)
            results = [self._use(stage, use) for use in uses]
            hang_up = len(results) < len(answer.tool_uses)
            if hang_up or not results:
                return Reply(text=" ".join(filter(None, said)), hang_up=hang_up)
            messages.append(Message(results=results))
        raise AgentFailureError(f"it was still calling tools after {self._rounds} rounds")

    def _tools_for(self, stage: Stage) -> list[Tool]:
        hang_ups = [ToolDefinition(name=name, description=HANG_UP) for name in self._hang_ups]
        world = stage.world
        # A scenario's own tools join those of the agent file only if they are canned extras.
        names = world.signatures if self._tools is None else [t.name for t in stage.scenario.tools]
        of_world = (
            ToolDefinition.model_construct(
                **world.signatures[name].model_dump(include=set(ToolDefinition.model_fields))
            )
            for name in names
        )
        by_name = {tool.name: tool for tool in (*hang_ups, *of_world, *(self._tools or ()))}
        return [tool.for_model() for tool in by_name.values()]

    def _use(self, stage: Stage, use: ToolUse) -> ToolResult:
        given = self._given.get(use.name, {})
        fixed = {name: filled(text, stage.context) for name, text in given.items()}
        use = use._replace(arguments=use.arguments | fixed)
        started, status = time.perf_counter(), "ok"
        try:
            result = self._dispatch(stage, use)
        except CrmError as error:
            result = str(error)
            status = "unknown" if isinstance(error, CrmTimeoutError) else "error"
        elapsed_ms = round((time.perf_counter() - started) * 1000)
        record = {"name": use.name, "arguments": use.arguments, "result": result, "status": status}
        stage.report(ToolCall.model_validate(record | {"latency_ms": elapsed_ms}))
        text = result if isinstance(result, str) else spell(result)
        return ToolResult(use.id, text, is_error=status != "ok")

    def _dispatch(self, stage: Stage, use: ToolUse) -> Any:
        if all(tool.name != use.name for tool in self._tools_for(stage)):
            raise CrmError(f"Tool with name {use.name} not found", 404)
        if self._handlers is None or stage.world.has_no_handler(use.name):
            return stage.world.call(use.name, use.arguments)
        return self._handlers.handle(use.name, use.arguments, stage.context)
