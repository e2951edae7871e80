"""Reading and replacing the prompt of an agent that ElevenLabs hosts."""

from itertools import count

from pydantic import BaseModel

from scoring.formats.payload import under
from scoring.vendors.client import VendorError, path
from scoring.vendors.elevenlabs import ElevenLabs
from scoring.vendors.prompts import PromptChangedError, same_prompt


class Procedure(BaseModel):
    procedure_id: str
    version_id: str | None = None
    name: str | None = None


class Branch(BaseModel):
    id: str
    name: str
    current_live_percentage: float | None = None


class _Procedures(BaseModel):
    procedures: list[Procedure]


class _BranchPage(BaseModel):
    results: list[Branch]
    total: int | None = under("meta.total")


class LivePrompt(BaseModel):
    text: str = under("conversation_config.agent.prompt.prompt", default=...)
    version_id: str | None = None
    branch_id: str | None = None
    procedures: dict[str, Procedure] | None = None


def read_prompt(client: ElevenLabs, agent_id: str, branch_id: str | None = None) -> LivePrompt:
    """Of the main branch, unless another is named."""
    params = {"branch_id": branch_id}
    return client.fetch(LivePrompt, "GET", path("agents", agent_id), params=params)


def read_branches(client: ElevenLabs, agent_id: str) -> dict[str, Branch]:
    """Those that are not archived, by id."""
    branches: dict[str, Branch] = {}
    for number in count(1):
        address, known = path("agents", agent_id, "branches"), len(branches)
        page = client.fetch(_BranchPage, "GET", address, params={"page": number})
        branches |= {branch.id: branch for branch in page.results}
        if len(branches) in (known, page.total):
            break
    return branches


def replace_prompt(
    client: ElevenLabs,
    agent_id: str,
    *,
    branch_id: str | None = None,
    old: str,
    new: str,
    description: str,
) -> LivePrompt:
    """Only a read-back counts as success. Repeating it after a lost answer writes nothing.

    The API has no conditional write, so an edit made between the read and the write is lost. It
    stays in the agent's versions at ElevenLabs.
    """
    live = read_prompt(client, agent_id, branch_id)
    if same_prompt(live.text, new):
        return live
    if not same_prompt(live.text, old):
        raise PromptChangedError(
            "Someone has changed the prompt at ElevenLabs, so it was left as it is."
        )
    change = {
        "conversation_config": {"agent": {"prompt": {"prompt": new}}},
        "procedures": _published_procedures(client, agent_id, live),
        "version_description": description,
    }
    client.request("PATCH", path("agents", agent_id), params={"branch_id": branch_id}, json=change)
    live = read_prompt(client, agent_id, branch_id)
    if not same_prompt(live.text, new):
        message = "ElevenLabs accepted the prompt, but gave another back."
        raise VendorError(message, retryable=True)
    return live


def _published_procedures(
    client: ElevenLabs, agent_id: str, live: LivePrompt
) -> dict[str, dict[str, str | None]]:
    """A write that does not name these publishes whatever edits of them are in draft."""
    procedures = live.procedures or {}
    unpublished = [each for each in procedures.values() if not each.version_id]
    if live.procedures is None and live.branch_id:
        # An empty map removes every procedure, so silence is not taken to mean that it has none.
        address = path("agents", agent_id, "branches", live.branch_id, "procedures")
        unpublished = client.fetch(_Procedures, "GET", address).procedures
    if unpublished:
        name = unpublished[0].name or unpublished[0].procedure_id
        raise VendorError(
            f"ElevenLabs gave no published version of the procedure {name}, which could go live "
            "with the prompt, so nothing was written. Publish or delete it there, and try again."
        )
    return {
        key: each.model_dump(include={"procedure_id", "version_id"})
        for key, each in procedures.items()
    }
