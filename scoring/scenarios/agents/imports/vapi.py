"""A Vapi assistant, which its dashboard and its API give in the same form."""

from typing import Any

from scoring.formats.briefing import text_in
from scoring.formats.payload import CamelPayload, under
from scoring.scenarios.agents.imports.imported_agent import (
    ImportedAgent,
    Named,
    Platform,
    text_arguments,
)
from scoring.values import Json
from scoring.vendors.client import path

_OF_THE_LINE = {"dtmf", "voicemail", "sipRequest"}


class _Tool(CamelPayload):
    type: str = "function"
    name: str = under("name", "function.name", default="")
    description: str = under("description", "function.description", default="")
    schema_: Json | None = under("body", "function.parameters")
    fixed: list[Json] = under("parameters", default=[])
    destinations: list[Named] = []
    variable_extraction_plan: Json = {}


class _Reference(CamelPayload):
    tool_id: str


class _Model(CamelPayload):
    provider: str = ""
    model: str = ""
    messages: list[Json] = []
    tools: list[_Tool] = []
    tool_ids: list[str] = []
    tool_refs: list[_Reference] = []
    knowledge_base: Json = {}
    knowledge_base_id: str = ""


class _Assistant(CamelPayload):
    name: str = "Vapi assistant"
    model: _Model = _Model()
    first_message: str = ""
    first_message_mode: str = "assistant-speaks-first"
    forwarding_phone_number: str = ""
    hooks: list[Any] = []
    members: list[Any] = []
    nodes: list[Any] = []


class Vapi(Platform):
    name = "Vapi"
    address = "https://api.vapi.ai"
    marks = {"firstMessage", "firstMessageMode", "transcriber", "orgId", "members", "voice"}

    def fetch(self, agent_id: str, key: str, address: str) -> Json:
        with self.client(key, address) as client:
            assistant = client.request("GET", path("assistant", agent_id))
            model = assistant.get("model")
            if isinstance(model, dict):
                ids = model.pop("toolIds", None) or ()
                saved = [client.request("GET", path("tool", str(each))) for each in ids]
                model["tools"] = [*(model.get("tools") or ()), *saved]
        return assistant

    def read(self, export: Json) -> ImportedAgent:
        assistant = _Assistant.model_validate(export)
        model = assistant.model
        system = [each for each in model.messages if each.get("role") == "system"]
        speaks_first = assistant.first_message_mode == "assistant-speaks-first"
        found = ImportedAgent(
            self.name,
            assistant.name,
            text_in(system),
            model.model,
            seller=model.provider,
            greeting=assistant.first_message if speaks_first else "",
        )
        whole = {
            "a squad of assistants": assistant.members,
            "a workflow": assistant.nodes,
            "a custom LLM": model.provider == "custom-llm",
        }
        parts = {
            "a knowledge base": model.knowledge_base or model.knowledge_base_id,
            "the messages that follow its system prompt": len(system) < len(model.messages),
            "its forwarding phone number": assistant.forwarding_phone_number,
        }
        found.essential += [name for name, is_there in whole.items() if is_there]
        found.separable += [name for name, is_there in parts.items() if is_there]
        if assistant.hooks:
            found.differences.append("Its hooks do not fire.")
        if ids := [*model.tool_ids, *(each.tool_id for each in model.tool_refs)]:
            found.name_unread_tools(ids)
        for tool in model.tools:
            _add(found, tool)
        return found


def _add(found: ImportedAgent, tool: _Tool) -> None:
    name = tool.name or tool.type
    if tool.variable_extraction_plan:
        found.differences.append(f"{name} sets no variable in the prompt.")
    if tool.type == "handoff" or any(to.type == "assistant" for to in tool.destinations):
        found.separable.append(f"the hand-off to another assistant by {name}")
    elif tool.type == "query":
        found.separable.append(f"the knowledge base behind {name}")
    elif tool.type == "endCall":
        found.add_hang_up(name, tool.description)
    elif tool.type in _OF_THE_LINE:
        found.differences.append(f"{name} needs a phone line, and is not offered.")
    elif tool.type == "transferCall":
        found.add_tool(name, tool.description, tool.schema_ or text_arguments("destination"))
    elif tool.type in ("function", "apiRequest") or (tool.schema_ and tool.type != "mcp"):
        fixed = {str(each.get("key")): {"value": each.get("value")} for each in tool.fixed}
        found.add_tool(name, tool.description, tool.schema_ or {}, {"properties": fixed})
    else:
        found.separable.append(f"the {tool.type} tool {name}")
