"""What a hosted agent can reach, and whether a test can mock all of it.

ElevenLabs never mocks system tools or a workflow's tool nodes. What is not known to be harmless
is refused, so that a kind of tool added after this was written does not run either.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from scoring.environment import key_and_address
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.llm import Connections
from scoring.scenarios.agents.elevenlabs.settings import HostedSettings
from scoring.scenarios.errors import WiringError
from scoring.values import Json
from scoring.vendors.client import path
from scoring.vendors.elevenlabs import DEFAULT_URL, ElevenLabs

_MOCKED_TYPES = {"webhook", "client", "api_integration_webhook"}
_HARMLESS_NODES = {"start", "end", "say", "override_agent", "update_state", "phone_number"}
SYSTEM_TOOLS = {
    "end_call",
    "end_procedure",
    "knowledge_base",
    "knowledge_base_rag",
    "language_detection",
    "play_keypad_touch_tone",
    "skip_turn",
    "start_procedure",
    "transfer_to_number",
    "update_state",
    "voicemail_detection",
}
"""These act only on the conversation, and a simulated one has no phone line."""


@dataclass(frozen=True)
class HostedAgent:
    tool_names: dict[str, str]
    """Of the tools that can be mocked, by id."""
    tells_the_time: bool
    """The platform adds the real time to its prompt."""
    fingerprint: str


def open_client(connections: Connections) -> ElevenLabs:
    if saved := connections.get("elevenlabs"):
        return ElevenLabs(saved.key, saved.address)
    key, address = key_and_address("ELEVENLABS", DEFAULT_URL)
    if not key:
        raise InputError(
            "an `elevenlabs` agent needs CALLQA_ELEVENLABS_API_KEY or ELEVENLABS_API_KEY"
        )
    return ElevenLabs(key, address)


def settings_digest(client: ElevenLabs, spec: HostedSettings) -> str:
    """Leaves out what a run overrides, so that deploying a prompt does not change the baseline."""
    agent = fetch_agent(client, spec.agent_id, spec.branch_id)
    speaker = _at(agent, "conversation_config", "agent")
    _at(speaker, "prompt").pop("prompt", None)
    if spec.model:
        _at(speaker, "prompt").pop("llm", None)
    if spec.greeting:
        speaker.pop("first_message", None)
    return fingerprint(fingerprint_of(agent), _tools(client, agent))


def fetch_agent(client: ElevenLabs, agent_id: str, branch_id: str | None) -> Json:
    return client.request("GET", path("agents", agent_id), params={"branch_id": branch_id})


def fingerprint_of(agent: Json) -> str:
    return fingerprint(
        [agent.get(key) for key in ("conversation_config", "workflow", "procedures")]
    )


def inspect_agent(client: ElevenLabs, agent: Json) -> HostedAgent:
    """Raises `WiringError` if anything that the agent can call would be carried out for real."""
    if not _at(agent, "conversation_config", "agent", "prompt"):
        raise WiringError("ElevenLabs did not say which tools the agent has. No scenario was run.")
    nodes, speakers = _at(agent, "workflow", "nodes"), _speakers(agent)
    prompts = [_at(speaker, "prompt") for speaker in speakers]
    procedures = _at(agent, "procedures")
    tools = _tools(client, agent)
    mocked = {
        tool_id: str(tool.get("name"))
        for tool_id, tool in tools.items()
        if tool.get("type") in _MOCKED_TYPES
    }
    every_tool = [*tools.values(), *(tool for prompt in prompts for tool in _listed(prompt))]
    hazards = [
        *_unmocked_tools(every_tool, set(mocked.values())),
        *_unmocked_steps(nodes, procedures),
        *(hazard for speaker in speakers for hazard in _other_systems(speaker)),
    ]
    if hazards:
        raise WiringError(
            f"ElevenLabs cannot mock {'; '.join(dict.fromkeys(hazards))}. That could act on your "
            "real systems, so no scenario was run. Give `branch_id` a branch without it."
        )
    tells_the_time = bool(prompts[0].get("timezone"))
    return HostedAgent(mocked, tells_the_time, fingerprint_of(agent))


def _speakers(agent: Json) -> list[Json]:
    """A workflow's node can replace any of the agent's settings, its tools included."""
    owners = (agent, *_at(agent, "workflow", "nodes").values())
    return [_at(owner, "conversation_config", "agent") for owner in owners]


def _tools(client: ElevenLabs, agent: Json) -> dict[str, Json]:
    """The settings of each tool that it refers to, by id."""
    owners = (
        *(_at(speaker, "prompt") for speaker in _speakers(agent)),
        *_at(agent, "workflow", "nodes").values(),
        *_at(agent, "procedures").values(),
    )
    ids = [
        tool_id
        for owner in owners
        for key in ("tool_ids", "additional_tool_ids", "referenced_tool_ids")
        for tool_id in owner.get(key) or ()
    ]
    return {
        tool_id: _at(client.request("GET", path("tools", tool_id)), "tool_config")
        for tool_id in dict.fromkeys(ids)
    }


def _listed(prompt: Json) -> list[Json]:
    return [*(prompt.get("tools") or ()), *filter(None, _at(prompt, "built_in_tools").values())]


def _unmocked_tools(tools: list[Json], mocked: set[str]) -> Iterator[str]:
    for tool in tools:
        is_mocked = tool.get("type") in _MOCKED_TYPES and tool.get("name") in mocked
        if not is_mocked and _at(tool, "params").get("system_tool_type") not in SYSTEM_TOOLS:
            yield f"the {tool.get('type', 'system')} tool {tool.get('name')}"


def _unmocked_steps(nodes: Json, procedures: Json) -> Iterator[str]:
    for name, node in nodes.items():
        # Such a node does only what its procedure does, and each procedure is looked at below.
        starts_known = (
            node.get("type") == "start_procedure" and node.get("procedure_id") in procedures
        )
        if node.get("type") not in _HARMLESS_NODES and not starts_known:
            yield f"the workflow's {node.get('type')} node {name}"
    for procedure in procedures.values():
        if procedure.get("referenced_tool_ids") and procedure.get("type") != "free_form":
            yield f"the tool steps of the procedure {procedure.get('name')}"


def _other_systems(speaker: Json) -> Iterator[str]:
    prompt = _at(speaker, "prompt")
    for key in ("mcp_server_ids", "native_mcp_server_ids"):
        for server in prompt.get(key) or ():
            yield f"the MCP server {server}"
    if prompt.get("custom_llm"):
        yield "what a custom LLM's own server does"
    if _at(speaker, "subagent_config").get("agents"):
        yield "the tools of sub-agents"


def _at(data: Json, *keys: str) -> Json:
    """The object at a place, or an empty one: the API writes "none" as null or leaves it out."""
    for key in keys:
        data = data.get(key) or {}
    return data
