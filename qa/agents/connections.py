"""An agent's own address and key for a model's provider, saved in place of the server's."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import SAVED_CONNECTION, Agent
from qa.agents.secrets import ELEVENLABS_KEY, get_secret, remove_secret, set_secret
from qa.agents.services import lock_agent
from scoring.errors import InputError
from scoring.llm import PROVIDERS, Connection, Connections, make_model
from scoring.llm.prices import Price


@transaction.atomic
def save_connection(
    *, agent: Agent, provider: str, address: str, key: str, price: Price | None, user: User
) -> Connection:
    """A blank `key` keeps the saved one, but only for the address that it was saved with."""
    require_role(user, Role.ADMIN)
    lock_agent(agent)
    address, key = _base_address(address or PROVIDERS[provider].default_address), key.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("A key is one line of plain characters. Copy it again.")
    before = agent.connections().get(provider, Connection())
    saved = Connection(address, key or (before.key if before.address == address else ""), price)
    if make_model(provider, connections={provider: saved}).obstacle:
        raise InputError("Enter the key. A saved one is never sent to another address.")
    value = SAVED_CONNECTION.dump_json(saved).decode()
    set_secret(agent=agent, name=f"{provider}_connection", value=value, user=user)
    record_event(user=user, action="model.connected", subject=agent.slug, address=address)
    return saved


def remove_connection(*, agent: Agent, provider: str, user: User) -> None:
    remove_secret(agent=agent, name=f"{provider}_connection", user=user)


def scenario_connections(agent: Agent) -> Connections:
    """All that an agent under test may need of what the Connections page holds."""
    key = get_secret(agent, ELEVENLABS_KEY)
    hosted = {"elevenlabs": Connection(settings.CALLQA_ELEVENLABS_URL, key)} if key else {}
    return {**agent.connections(), **hosted}


def _base_address(address: str) -> str:
    try:
        parts = urlsplit(address)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not (is_web and address.isascii() and address.isprintable()) or set(address) & set(" @?#"):
        raise InputError("Give an address that starts with https:// or http://, with no key in it.")
    return address.rstrip("/").removesuffix("/chat/completions")
