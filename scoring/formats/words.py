"""The words that sources use for who spoke and how a tool call went."""

from functools import lru_cache
from typing import Literal

from scoring.call import ToolStatus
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


@lru_cache(maxsize=256)
def role_of(name: str) -> Role | None:
    return ROLES.get(snake(name))
