"""Placeholders in a tool's `reply` and `set`, such as `$record.status`."""

import re
from collections.abc import Mapping
from typing import Any

from scoring.tools import at
from scoring.values import leaves

SPREAD = "$with"
"""A key whose value's own fields take its place."""
_PLACEHOLDER = re.compile(r"\$((?:records?|count|arguments|now)\b(?:\.\w+)*)")


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(template, list):
        return [filled(item, values) for item in template]
    if isinstance(template, dict):
        fields: dict[str, Any] = {}
        for key, item in template.items():
            value = filled(item, values)
            fields |= value if key == SPREAD and isinstance(value, dict) else {key: value}
        return fields
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return at(values, whole[1])
    return _PLACEHOLDER.sub(lambda found: str(at(values, found[1])), template)


def arguments_in(template: Any) -> set[str]:
    paths = (path for _, leaf in leaves(template) for path in _PLACEHOLDER.findall(str(leaf)))
    return {path.split(".")[1] for path in paths if path.startswith("arguments.")}
