"""What a source's words for how a call ended tell: who ended it, and what became of a transfer."""

import re
from functools import lru_cache
from typing import Any

from scoring.call import EndReason
from scoring.formats.cells import snake

_CALLER = "(caller|user|customer|client|remote_party|participant)"
_AGENT = "(agent|assistant|bot)"
_HUNG_UP = "(hung_?up|hang_?up|ended|stop)"
_TRANSFER = "(transfer|forward)"
_GAVE_UP = f"{_CALLER}_{_HUNG_UP}.*(before|during)_(warm_)?transfer|transfer_attempt"

# In Twilio's words. In each table the first match wins.
_FAILED_TRANSFERS = (
    (f"{_TRANSFER}.*busy", "busy"),
    (f"{_TRANSFER}.*(no_answer|not_answer|unanswered|timeout|voicemail)", "no-answer"),
    (f"{_TRANSFER}.*cancel|{_GAVE_UP}", "canceled"),
    (f"{_TRANSFER}.*(fail|error)|(fail|error).*transfer", "failed"),
)
_ENDINGS: tuple[tuple[str, EndReason | None], ...] = (
    (_GAVE_UP, EndReason.CALLER_HUNG_UP),
    # A transfer that failed is not a transfer, nor a fault of the line.
    *((pattern, None) for pattern, _ in _FAILED_TRANSFERS),
    ("^dial_|not_joined", None),
    (
        "dropped|network|connection_(lost|closed|error)|failed_to_connect|_1006|closed_websocket"
        "|worker_shutdown|vonage_disconnected|carrier_released|provider_unavailable",
        EndReason.DROPPED,
    ),
    (
        "error|crash|(?<!de)fault|failed|assistant_(not_|join_timed|request_returned_(no|inv))"
        "|concurrency|no_valid_payment|credit_exhausted|budget_reached|quota",
        EndReason.AGENT_ERROR,
    ),
    ("transfer|forward(ed|ing)", EndReason.TRANSFERRED),
    ("silence|inactivity", EndReason.SILENCE),
    (f"{_CALLER}_({_HUNG_UP}|disconnected)|ended_by_{_CALLER}", EndReason.CALLER_HUNG_UP),
    (f"{_AGENT}_{_HUNG_UP}|ended_by_{_AGENT}|end_call", EndReason.AGENT_HUNG_UP),
)


def end_reason_of(words: str) -> str | None:
    """One of our endings where the words tell which, or else the words as they came."""
    return _ending(words[:200]) or words.strip() or None


def transfers_with(words: str, events: list[Any]) -> list[Any]:
    """The carrier's events, and last a transfer that the ending says reached nobody."""
    status = _failed_transfer(words[:200])
    if status is None:
        return events
    transfers = [e for e in events if isinstance(e, dict) and e.get("kind") == "transfer"]
    if transfers and transfers[-1].get("status") not in ("answered", "completed", "in-progress"):
        return events
    return [*events, {"kind": "transfer", "status": status}]


@lru_cache(maxsize=1024)
def _ending(words: str) -> str | None:
    name = snake(words)
    ending = next((ending for pattern, ending in _ENDINGS if re.search(pattern, name)), None)
    return ending and ending.value


@lru_cache(maxsize=1024)
def _failed_transfer(words: str) -> str | None:
    name = snake(words)
    return next((status for pattern, status in _FAILED_TRANSFERS if re.search(pattern, name)), None)
