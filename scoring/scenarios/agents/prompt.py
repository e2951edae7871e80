"""The system prompt of one run, with callqa's variables and the voice platforms' own filled in."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from scoring.regression.agents.protocol import Context

_VARIABLE = re.compile(r"\{\{([^{}]{1,200})\}\}")
_CALLER = ("caller_phone", "user_number", "customer.number", "system__caller_id")
_NOW = ("now", "system__time", "system__time_utc")
_VAPI_IN_UTC = {"date": "%b %d, %Y", "time": "%I:%M %p", "month": "%B", "day": "%d", "year": "%Y"}
_VAPI_FORMATTED = re.compile(
    r"""["']?now["']?\s*\|\s*date:\s*(["'])(?P<format>.*?)\1(\s*,\s*["'](?P<zone>.*?)["'])?"""
)
_RETELL = re.compile(r"current_(?P<what>time|hour|calendar)(_(?P<zone>.+))?")
_CALENDAR_DAYS = 14


def filled_prompt(context: Context) -> str:
    text = "\n\n".join(filter(None, [context.prompt, context.rules]))
    if not tells_the_time(text):
        text += "\n\nIt is now {{now}}. The caller's number is {{caller_phone}}."
    return filled(text, context)


def filled(text: str, context: Context) -> str:
    """A variable with no value stays as it is written, as it does on the platforms."""

    def value(found: re.Match[str]) -> str:
        name = found[1].strip()
        if name in _CALLER:
            return context.caller_phone or "withheld"
        if name in context.settings and name not in _NOW:
            return str(context.settings[name])
        return _time(name, context.now) or found[0]

    return _VARIABLE.sub(value, text)


def variables_in(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in _VARIABLE.findall(text)))


def unfilled(text: str, settings: Mapping[str, Any]) -> list[str]:
    names = (name for name in variables_in(text) if name not in (*_CALLER, *settings))
    return [name for name in names if not _time(name, datetime.now(UTC))]


def tells_the_time(text: str) -> bool:
    return any(_time(name, datetime.now(UTC)) for name in variables_in(text))


def _time(name: str, now: datetime) -> str | None:
    if name in _NOW:
        return f"{now:%A} {now.isoformat(timespec='minutes')}"
    if name in _VAPI_IN_UTC:
        return now.astimezone(UTC).strftime(_VAPI_IN_UTC[name])
    if not (found := _VAPI_FORMATTED.fullmatch(name) or _RETELL.fullmatch(name)):
        return None
    try:
        now = now.astimezone(ZoneInfo(found["zone"])) if found["zone"] else now
    except (KeyError, ValueError, OSError):
        return None
    if found.re is _VAPI_FORMATTED:
        # One directive at a time, and with no width: a width can ask for any amount of memory.
        now = now if found["zone"] else now.astimezone(UTC)
        return re.sub(r"%-?[A-Za-z]", lambda part: now.strftime(part[0]), found["format"])
    if found["what"] == "hour":
        return f"{now.hour + now.minute / 60:.3g}"
    if found["what"] == "time":
        return f"{now:%A, %B %d, %Y at %I:%M %p %Z}"
    today, *later = (f"{now + timedelta(days):%A, %B %d, %Y}" for days in range(_CALENDAR_DAYS))
    return "\n".join([f"{today} (Today)", *later])
