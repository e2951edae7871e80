"""Vendors' keys that were encrypted under another secret key, and so must be entered again."""

from collections.abc import Iterator
from typing import NamedTuple

from qa.agents.cipher import decrypt
from qa.agents.models import Agent
from qa.alerts.models import Channel

ALERT_ADDRESS = "alert_address"


class LostKey(NamedTuple):
    name: str
    owner: str

    def __str__(self) -> str:
        return f"{self.name.replace('_', ' ')} of {self.owner}"


def lost_keys(agent: Agent) -> Iterator[LostKey]:
    """Its own, and the addresses of the channels that hear about it."""
    for secret in agent.secrets.filter(expires_at=None).order_by("name"):
        if not decrypt(secret.encrypted):
            yield LostKey(secret.name, agent.slug)
    for channel in Channel.objects.exclude(encrypted_url=""):
        if channel.agent_id in (None, agent.pk) and not decrypt(channel.encrypted_url):
            yield LostKey(ALERT_ADDRESS, channel.name)
