"""The words that sources use for who spoke, how a tool call went and how a call ended."""

import re
from functools import lru_cache
from typing import Literal

from scoring.call import EndReason, ToolStatus
from scoring.formats.cells import snake

Role = Literal["agent", "caller", "system"]

ROLES: dict[str, Role] = {
    **dict.fromkeys(
        ("agent", "assistant", "bot", "ai", "model", "ai_agent", "voice_agent", "virtual_agent"),
        "agent",
    ),
    **dict.fromkeys(("caller", "user", "customer", "human", "client"), "caller"),
    **dict.fromkeys(("system", "developer"), "system"),
}

TOOL_STATUSES: dict[str, ToolStatus] = {
    **dict.fromkeys(("ok", "success", "succeeded", "successful", "completed"), "ok"),
    **dict.fromkeys(("error", "failed", "failure", "not_found"), "error"),
    **dict.fromkeys(("unknown", "timeout", "timed_out", "abandoned"), "unknown"),
}

_CALLER = "(caller|user|customer|client|remote_party)"
_AGENT = "(agent|assistant|bot)"
_HUNG_UP = "(hung_?up|hang_?up|ended|stop)"
# The first match wins: a transfer that failed is not a transfer, nor a fault of the line.
_ENDINGS: tuple[tuple[str, EndReason | None], ...] = (
    ("(transfer|forward).*(fail|error|busy|cancel)|(fail|error).*transfer|^dial_|not_joined", None),
    ("dropped|network|connection_(lost|closed|error)|failed_to_connect|_1006", EndReason.DROPPED),
    ("error|crash|(?<!de)fault|failed", EndReason.AGENT_ERROR),
    ("transfer|forwarded", EndReason.TRANSFERRED),
    ("silence|inactivity", EndReason.SILENCE),
    (f"{_CALLER}_({_HUNG_UP}|disconnected)|ended_by_{_CALLER}", EndReason.CALLER_HUNG_UP),
    (f"{_AGENT}_{_HUNG_UP}|ended_by_{_AGENT}|end_call", EndReason.AGENT_HUNG_UP),
)


@lru_cache(maxsize=256)
def role_of(name: str) -> Role | None:
    return ROLES.get(snake(name))


def end_reason_of(words: str) -> str | None:
    """One of our endings where the words tell which, or else the words as they came."""
    return _ending(words[:200]) or words.strip() or None


@lru_cache(maxsize=1024)
def _ending(words: str) -> str | None:
    name = snake(words)
    ending = next((ending for pattern, ending in _ENDINGS if re.search(pattern, name)), None)
    return ending and ending.value
