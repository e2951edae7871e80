"""What the agent was given for a call: its instructions, its tools and a language to speak."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from scoring.call import MAX_NAME_LENGTH, BuiltIn
from scoring.formats.cells import snake
from scoring.formats.payload import present
from scoring.tools import decoded

HOSTED_TOOLS: dict[str, BuiltIn] = {
    **dict.fromkeys(("web_search", "web_fetch", "file_search"), "knowledge"),
    **dict.fromkeys(("code_interpreter", "image_generation", "tool_search"), "other"),
}
"""The tools that a model's maker runs, by how their type begins."""

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", re.IGNORECASE)
_NO_ONE_LANGUAGE = frozenset({"und", "mul", "all", "any"})
_LANGUAGE_NAMES = {
    "english": "en",
    "spanish": "es",
    "french": "fr",
    "german": "de",
    "portuguese": "pt",
}


def text_in(value: object) -> str:
    """Instructions, whether they came as text, as typed parts or as messages."""
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(text_in, value)))
    if isinstance(value, dict):
        keys = ("text", "content", "parts", "audio")
        return next(filter(None, (text_in(value.get(key)) for key in keys)), "")
    return value.strip() if isinstance(value, str) else ""


def tools_in(listed: object) -> Iterator[dict[str, Any]]:
    """The tools in a list as any model's API takes it, or in a mapping of name to description."""
    listed = decoded(listed)
    if isinstance(listed, Mapping):
        listed = listed.get("standard_tools") or [
            {"name": name, **(about if isinstance(about, dict) else {"description": about})}
            for name, about in listed.items()
        ]
    for entry in listed if isinstance(listed, list | tuple) else ():
        if isinstance(entry, str):
            yield from _tool({"name": entry})
        elif isinstance(entry, dict):
            group = entry.get("function_declarations") or entry.get("functionDeclarations")
            yield from tools_in(group) if group else _tool(entry)


def _tool(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    inner = entry.get("function") or entry.get("custom")
    about = {**entry, **inner} if isinstance(inner, dict) else entry
    hosted = hosted_tool(str(entry.get("type")))
    name = about.get("name") or hosted
    if isinstance(name, str) and name.strip():
        yield present(
            name=name.strip()[:MAX_NAME_LENGTH],
            description=text_in(about.get("description")),
            built_in=HOSTED_TOOLS[hosted] if hosted else entry.get("built_in"),
        )


def hosted_tool(kind: str) -> str | None:
    return next((name for name in HOSTED_TOOLS if kind.startswith(name)), None)


def language_of(*candidates: object) -> str | None:
    """The first that names one language. A platform's `multi` and `auto` do not."""
    for candidate in candidates:
        text = candidate.strip() if isinstance(candidate, str) else ""
        if text.lower() in _LANGUAGE_NAMES:
            return _LANGUAGE_NAMES[text.lower()]
        if _LANGUAGE_TAG.fullmatch(text[:35]) and text.lower() not in _NO_ONE_LANGUAGE:
            return text[:35].replace("_", "-")
    return None


def direction_of(words: object) -> str | None:
    name = snake(words[:60]) if isinstance(words, str) else ""
    if name.startswith(("inbound", "incoming")):
        return "inbound"
    return "outbound" if name.startswith(("outbound", "outgoing")) else None
