"""An ElevenLabs agent, as its API and its command-line tool give it."""

from typing import Any

from scoring.formats.payload import Payload, under
from scoring.scenarios.agents.elevenlabs.hosted_agent import SYSTEM_TOOLS, fetch_agent
from scoring.scenarios.agents.imports.imported_agent import (
    ImportedAgent,
    Named,
    Platform,
    text_arguments,
)
from scoring.values import Json
from scoring.vendors import elevenlabs
from scoring.vendors.client import path

_TRANSFER_ARGUMENTS = ("transfer_number", "client_message", "agent_message", "reason")


class _Api(Payload):
    path_params_schema: Json = {}
    query_params_schema: Json = {}
    request_body_schema: Json = {}


class _Tool(Named):
    description: str = ""
    api_schema: _Api = _Api()
    parameters: Json = {}
    params: Json = {}
    assignments: list[Any] = []


class _Prompt(Payload):
    prompt: str = ""
    llm: str = ""
    tool_ids: list[str] = []
    tools: list[_Tool] = []
    built_in_tools: dict[str, _Tool | None] = {}
    knowledge_base: list[Named] = []
    mcp_server_ids: list[str] = []
    native_mcp_server_ids: list[str] = []


class _Speaker(Payload):
    first_message: str = ""
    prompt: _Prompt = _Prompt()
    variables: Json | None = under("dynamic_variables.dynamic_variable_placeholders")
    sub_agents: Any = under("subagent_config.agents")


class _Agent(Payload):
    name: str = "ElevenLabs agent"
    speaker: _Speaker = under("conversation_config.agent", default=...)
    nodes: dict[str, Named] | None = under("workflow.nodes")
    procedures: dict[str, Named] = {}


class ElevenLabs(Platform):
    name = "ElevenLabs"
    address = elevenlabs.DEFAULT_URL
    marks = {"conversation_config"}

    def fetch(self, agent_id: str, key: str, address: str) -> Json:
        with elevenlabs.ElevenLabs(key, address) as client:
            agent = fetch_agent(client, agent_id, None)
            if ids := _Agent.model_validate(agent).speaker.prompt.tool_ids:
                saved = [client.request("GET", path("tools", each)) for each in ids]
                prompt = agent["conversation_config"]["agent"]["prompt"]
                configs = (each.get("tool_config") for each in saved)
                prompt["tools"] = [*(prompt.get("tools") or ()), *configs]
        return agent

    def read(self, export: Json) -> ImportedAgent:
        agent = _Agent.model_validate(export)
        speaker, prompt = agent.speaker, agent.speaker.prompt
        found = ImportedAgent(
            self.name,
            agent.name,
            prompt.prompt,
            prompt.llm,
            greeting=speaker.first_message,
            variables=speaker.variables or {},
        )
        whole = {
            # Every agent has a workflow, of a start node at least.
            "a workflow": {node.type for node in (agent.nodes or {}).values()} - {"start"},
            "procedures": agent.procedures,
            "sub-agents": speaker.sub_agents,
            "a custom LLM": prompt.llm == "custom-llm",
        }
        found.essential += [name for name, is_there in whole.items() if is_there]
        found.separable += [f"the knowledge base {each.name}" for each in prompt.knowledge_base]
        servers = (*prompt.mcp_server_ids, *prompt.native_mcp_server_ids)
        found.separable += [f"the MCP server {each}" for each in servers]
        listed = (*prompt.tools, *filter(None, prompt.built_in_tools.values()))
        tools = {tool.name: tool for tool in listed}.values()
        if len(prompt.tool_ids) > sum(not tool.params for tool in tools):
            found.name_unread_tools(prompt.tool_ids)
        for tool in tools:
            _add(found, tool)
        return found


def _add(found: ImportedAgent, tool: _Tool) -> None:
    kind, api = str(tool.params.get("system_tool_type") or tool.type), tool.api_schema
    if tool.assignments:
        found.differences.append(f"{tool.name} sets no variable in the prompt.")
    if kind in ("webhook", "client"):
        in_path = {"properties": api.path_params_schema, "required": [*api.path_params_schema]}
        schemas = (in_path, api.query_params_schema, api.request_body_schema, tool.parameters)
        found.add_tool(tool.name, tool.description, *schemas)
    elif kind == "transfer_to_number":
        found.add_tool(tool.name, tool.description, text_arguments(*_TRANSFER_ARGUMENTS))
    elif kind == "end_call":
        found.add_hang_up(tool.name, tool.description)
    elif kind in SYSTEM_TOOLS:
        found.differences.append(f"The system tool {tool.name} is not offered.")
    else:
        found.separable.append(f"the {kind} tool {tool.name}")
