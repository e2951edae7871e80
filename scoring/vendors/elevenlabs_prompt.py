"""Reading and replacing the prompt of an agent that ElevenLabs hosts."""

from pydantic import AliasPath, BaseModel, Field

from scoring.vendors.client import VendorError
from scoring.vendors.elevenlabs import ElevenLabs, path
from scoring.vendors.prompts import PromptChangedError, same_prompt


class LivePrompt(BaseModel):
    text: str = Field(
        validation_alias=AliasPath("conversation_config", "agent", "prompt", "prompt")
    )
    version_id: str | None = None


def read_prompt(client: ElevenLabs, agent_id: str) -> LivePrompt:
    return client.fetch(LivePrompt, "GET", path("agents", agent_id))


def replace_prompt(
    client: ElevenLabs, agent_id: str, *, old: str, new: str, description: str
) -> LivePrompt:
    """Only a read-back counts as success. Repeating it after a lost answer writes nothing.

    The API has no conditional write, so an edit made between the read and the write is lost. It
    stays in the agent's versions at ElevenLabs.
    """
    live = read_prompt(client, agent_id)
    if same_prompt(live.text, new):
        return live
    if not same_prompt(live.text, old):
        raise PromptChangedError(
            "Someone has changed the prompt at ElevenLabs, so it was left as it is."
        )
    change = {
        "conversation_config": {"agent": {"prompt": {"prompt": new}}},
        "version_description": description,
    }
    client.request("PATCH", path("agents", agent_id), json=change)
    live = read_prompt(client, agent_id)
    if not same_prompt(live.text, new):
        message = "ElevenLabs accepted the prompt, but gave another back."
        raise VendorError(message, retryable=True)
    return live
