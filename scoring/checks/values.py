"""Finds ids, times and other values inside tool arguments and results of any shape."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from scoring.facts import Facts

MAX_SHOWN = 80
_DATE_LENGTH = len("2026-07-15")


def objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object in a value, itself included, in document order."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            item = list(item.values())
        if isinstance(item, list):
            pending += [child for child in reversed(item) if isinstance(child, dict | list)]


def leaves(value: Any) -> Iterator[tuple[str, str | int | float]]:
    """Every string and number in a value, with the nearest key above it."""
    pending = [("", value)]
    while pending:
        key, item = pending.pop()
        if isinstance(item, dict):
            pending += item.items()
        elif isinstance(item, list):
            pending += [(key, child) for child in item]
        elif item is not None and not isinstance(item, bool):
            yield key, item


def text_at(item: dict[str, Any], keys: Collection[str]) -> str | None:
    """The value of the first of these keys that holds a string or a number."""
    for key in keys:
        value = item.get(key)
        if value != "" and isinstance(value, str | int | float):
            return str(value)
    return None


def moment(value: Any, facts: Facts) -> datetime | None:
    """An ISO 8601 date and time, on the business's clock. A bare date is not a moment."""
    if not isinstance(value, str) or len(value) <= _DATE_LENGTH or not value[:4].isdigit():
        return None
    try:
        return facts.local(datetime.fromisoformat(value))
    except ValueError:
        return None


def spell_moment(when: datetime) -> str:
    return f"{when:%a} {when.day} {when:%b} at {when:%H:%M}"


def shorten(text: object) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= MAX_SHOWN else f"{line[: MAX_SHOWN - 1]}…"
