"""An agent's counterpart at ElevenLabs."""

import re

from django.conf import settings
from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.models import Agent
from qa.agents.secrets import ELEVENLABS_KEY, get_secret, set_secret
from scoring.errors import InputError
from scoring.vendors.elevenlabs import ElevenLabs
from scoring.vendors.elevenlabs_prompt import read_prompt


@transaction.atomic
def link_elevenlabs(*, agent: Agent, agent_id: str, api_key: str, user: User | None) -> None:
    """A blank `api_key` keeps the one that is saved."""
    require_role_if_user(user, Role.ADMIN)
    agent_id = agent_id.strip()
    if not re.fullmatch(r"[\w-]{1,100}", agent_id, re.ASCII):
        raise InputError("An ElevenLabs agent id looks like agent_01jx…, without the address.")
    if api_key:
        set_secret(agent=agent, name=ELEVENLABS_KEY, value=api_key, user=user)
    if agent_id != agent.elevenlabs_agent_id:
        agent.elevenlabs_agent_id = agent_id
        agent.save(update_fields=["elevenlabs_agent_id"])
        record_event(user=user, action="elevenlabs.linked", subject=agent.slug, agent_id=agent_id)


def elevenlabs_client(agent: Agent) -> ElevenLabs:
    if not (key := get_secret(agent, ELEVENLABS_KEY)):
        raise InputError(f"{agent} has no ElevenLabs API key. Save one on the Connections page.")
    return ElevenLabs(key, settings.CALLQA_ELEVENLABS_URL)


def live_instructions(agent: Agent) -> str:
    if not agent.elevenlabs_agent_id:
        raise InputError(f"{agent} is not linked to ElevenLabs. Link it on the Connections page.")
    return read_prompt(elevenlabs_client(agent), agent.elevenlabs_agent_id).text
