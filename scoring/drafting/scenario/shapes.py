"""What another caller's call may lend a scenario: the shape of a reply, and none of its values."""

import re
from collections.abc import Mapping
from typing import Any

from scoring.checks.records import ToolUse
from scoring.values import Json

FIELD = re.compile(r"[a-z][A-Za-z_]*\d?")
"""A key of any other form may be a value, such as a name or an id."""
_VERDICT_KEYS = ("result", "outcome", "error", "error_type", "code")
_WORD = re.compile(r"[a-z]+(?:_[a-z]+){0,3}")
_NUMBERED = re.compile(r"(#?[A-Z]{0,3}[-_]?)(\d+)")
_TIME = re.compile(r"(?i)\d{4}-\d\d-\d\d|\d:\d\d|\d ?[ap]\.?m\b|\b\w+day\b|\btomorrow\b")
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def schema_of(uses: list[ToolUse]) -> Json:
    properties: Json = {
        key: {"type": _JSON_TYPES.get(type(value), "string")}
        | ({"items": {}} if isinstance(value, list) else {})
        for use in uses
        for key, value in use.arguments.items()
        if key and value is not None
    }
    return {"type": "object", "properties": properties} if properties else {}


def template_of(
    value: Any, use: ToolUse, *, is_own: bool, fields: Mapping[str, str] = {}, key: str = ""
) -> Any:
    """A reply that fits any call of the tool. `fields` gives the placeholder for some keys.

    Of another call's reply, all that is kept is flags, and one word under a key such as `status`.
    """
    if key in fields:
        return fields[key]
    if isinstance(value, dict):
        parts = {
            name: template_of(item, use, is_own=is_own, fields=fields, key=name)
            for name, item in value.items()
            if is_own or FIELD.fullmatch(name)
        }
        if is_own:
            return {k: v for k, v in parts.items() if v is not None or value[k] is None}
        return {k: v for k, v in parts.items() if v not in (None, {}, [])}
    if isinstance(value, list):
        items = value if is_own else value[:1]
        made = [template_of(item, use, is_own=is_own, fields=fields) for item in items]
        return made if is_own else [item for item in made if item]
    if value is None or isinstance(value, bool):
        return value
    echoed = [name for name, it in use.arguments.items() if it == value and name.isidentifier()]
    # A small number may equal an argument by chance.
    if key in echoed or (echoed and len(str(value)) > 3):
        return f"$arguments.{key if key in echoed else echoed[0]}"
    if is_own:
        return _for_any_call(value, use, fields, key) if isinstance(value, str) else value
    word = str(value).lower() if key == "status" else str(value) if key in _VERDICT_KEYS else ""
    return value if _WORD.fullmatch(word) else None


def _for_any_call(text: str, use: ToolUse, fields: Mapping[str, str], key: str) -> str | None:
    """None if it tells of the time that was asked for, which an agent would pass on wrongly."""
    made = use.result if isinstance(use.result, dict) else {}
    echoes = {str(it): f"$arguments.{k}" for k, it in use.arguments.items() if k.isidentifier()}
    echoes |= {str(made[k]): it for k, it in fields.items() if k in made and k.isidentifier()}
    if long := sorted((it for it in echoes if len(it) > 3), key=len, reverse=True):
        whole = rf"(?<!\w)(?:{'|'.join(map(re.escape, long))})(?!\.?\w)"
        text = re.sub(whole, lambda found: echoes[found[0]], text)
    if _TIME.search(text) and _TIME.search(str([*use.arguments.values()])):
        return f"$arguments.{key}" if key in use.arguments and key.isidentifier() else None
    return text


def id_like(value: object) -> int | str:
    """An id of the same form, with nothing of this one in it but a prefix such as `A-`."""
    found = _NUMBERED.fullmatch(str(value))
    prefix, digits = found.groups() if found else ("NEW", "000")
    number = 7 * 10 ** (min(len(digits), 15) - 1) + 1
    return number if isinstance(value, int) else f"{prefix}{number}"
