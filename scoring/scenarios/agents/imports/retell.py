"""A Retell agent as its dashboard exports it, or a Retell LLM as its API gives it."""

from typing import Any

from scoring.formats.payload import Payload, under
from scoring.scenarios.agents.imports.imported_agent import (
    ImportedAgent,
    Named,
    Platform,
    text_arguments,
)
from scoring.values import Json
from scoring.vendors.client import path

_ENGINES = {"conversation-flow": "a conversation flow", "custom-llm": "a custom LLM"}
_WITHOUT_ARGUMENTS = {"transfer_call", "send_sms", "code"}
_OF_THE_LINE = {"press_digit", "bridge_transfer", "cancel_transfer"}


class _Variable(Named):
    description: str = ""


class _Tool(_Variable):
    type: str = "custom"
    parameters: Json | list[Json] = {}
    """An integration's tool has a list of schemas."""
    variables: list[_Variable] = []
    response_variables: Json = {}


class _Llm(Payload):
    general_prompt: str = ""
    begin_message: str = ""
    start_speaker: str = "agent"
    model: str = ""
    s2s_model: str = ""
    general_tools: list[_Tool] = []
    states: list[Named] = []
    knowledge_base_ids: list[str] = []
    mcps: list[Named] = []
    default_dynamic_variables: Json = {}


class _Engine(Payload):
    type: str = "retell-llm"
    llm_id: str = ""
    version: int | None = None


class _Agent(Payload):
    agent_name: str = "Retell agent"
    response_engine: _Engine = _Engine()
    llm: _Llm | None = under("retellLlmData")
    pre_session_tools: list[Any] = []


class Retell(Platform):
    name = "Retell"
    address = "https://api.retellai.com"
    marks = {"response_engine", "retellLlmData", "general_prompt", "conversation_flow_id"}

    def fetch(self, agent_id: str, key: str, address: str) -> Json:
        with self.client(key, address) as client:
            # With no version, the API gives the draft.
            live = {"version": "latest_published"}
            agent = client.request("GET", path("get-agent", agent_id), params=live)
            engine = agent.get("response_engine")
            if isinstance(engine, dict) and (llm_id := engine.get("llm_id")):
                version = {"version": engine.get("version")}
                llm = client.request("GET", path("get-retell-llm", str(llm_id)), params=version)
                return agent | {"retellLlmData": llm}
        return agent

    def read(self, export: Json) -> ImportedAgent:
        agent = _Agent.model_validate(export)
        llm = agent.llm or _Llm.model_validate(export)
        found = ImportedAgent(
            self.name,
            agent.agent_name,
            llm.general_prompt,
            llm.s2s_model or llm.model,
            greeting="" if llm.start_speaker == "user" else llm.begin_message,
            variables=llm.default_dynamic_variables,
        )
        is_flow = "conversation_flow_id" in export
        engine = "conversation-flow" if is_flow else agent.response_engine.type
        if engine != "retell-llm":
            found.essential.append(_ENGINES.get(engine, f"the response engine {engine}"))
        if llm.states:
            names = ", ".join(state.name for state in llm.states)
            found.essential.append(f"a prompt for each of its states ({names})")
        found.separable += [f"the knowledge base {each}" for each in llm.knowledge_base_ids]
        found.separable += [f"the MCP server {each.name}" for each in llm.mcps]
        if agent.pre_session_tools:
            found.separable.append("the tools that run before a call")
        for tool in llm.general_tools:
            _add(found, tool)
        return found


def _add(found: ImportedAgent, tool: _Tool) -> None:
    if tool.response_variables or tool.variables:
        found.differences.append(f"{tool.name} sets no variable in the prompt.")
    if tool.type in ("custom", "integration_app", *_WITHOUT_ARGUMENTS):
        schemas = tool.parameters if isinstance(tool.parameters, list) else [tool.parameters]
        found.add_tool(tool.name, tool.description, *schemas)
    elif tool.type == "extract_dynamic_variable":
        arguments = text_arguments(*(each.name for each in tool.variables))
        found.add_tool(tool.name, tool.description, arguments)
    elif tool.type == "end_call":
        found.add_hang_up(tool.name, tool.description)
    elif tool.type in _OF_THE_LINE:
        found.differences.append(f"{tool.name} needs a phone line, and is not offered.")
    else:
        found.separable.append(f"the {tool.type} tool {tool.name}")
