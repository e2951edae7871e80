"""Which gold calls may be shown to the judge or tuned on, and which are kept to test it."""

import hashlib
import re
from typing import Literal

Split = Literal["examples", "development", "test"]

# Most go to test, because acceptance is what a small team is short of labels for.
EXAMPLES_SHARE = 0.1
DEVELOPMENT_SHARE = 0.2

_WITHHELD = frozenset(
    {"", "anonymous", "blocked", "private", "restricted", "unavailable", "unknown"}
)
_PHONE = re.compile(r"(tel:)?\+?[\d\s().-]{7,}")


def assign_split(*, caller: str | None, call_id: str) -> Split:
    """One caller's calls share a split, so that tuning on one never flatters a test on another.

    For a call derived from another, pass the source call's caller and id.
    """
    digest = hashlib.sha256(_identity(caller or "", call_id).encode(errors="replace")).digest()
    draw = int.from_bytes(digest[:8]) / 2**64
    if draw < EXAMPLES_SHARE:
        return "examples"
    return "development" if draw < EXAMPLES_SHARE + DEVELOPMENT_SHARE else "test"


def _identity(caller: str, call_id: str) -> str:
    caller = caller.strip().casefold()
    if caller in _WITHHELD:
        return f"call {call_id}"
    if _PHONE.fullmatch(caller):
        # The last nine digits are the same with or without a country code or trunk zero.
        return "phone " + re.sub(r"\D", "", caller)[-9:]
    return f"caller {caller}"
