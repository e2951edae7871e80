"""Finds ids, times and other values inside tool arguments and results of any shape."""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from scoring.facts import Facts
from scoring.tools import Fields
from scoring.typed_values import time_of_day

Json = dict[str, Any]
Record = TypeVar("Record", bound=BaseModel)

MAX_SHOWN = 80
_DATE_LENGTH = len("2026-07-15")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d)(?::\d\d)? ?([ap])?| ?([ap]))\.?m?\.?", re.I)
_NOT_A_START = re.compile(r"birth|dob|end|out|return|drop|arriv|creat|updat|old|prev|current", re.I)


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def listed_objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def objects(value: Any) -> Iterator[Json]:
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


def with_leaves(
    value: Any, change: Callable[[Any, str], Any], rename: Callable[[str], str] = str, key: str = ""
) -> Any:
    """A copy of the same shape. `change` is given each leaf, and the nearest key above it."""
    if isinstance(value, dict):
        return {rename(name): with_leaves(it, change, rename, name) for name, it in value.items()}
    if isinstance(value, list):
        return [with_leaves(item, change, rename, key) for item in value]
    return change(value, key)


def with_contents(tool_call: Record, change: Callable[[Any], Any]) -> Record:
    """A copy with its arguments and its result changed."""
    contents = {part: change(getattr(tool_call, part)) for part in ("arguments", "result")}
    return tool_call.model_copy(update=contents)


def text_at(item: Json, keys: Collection[str]) -> str | None:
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


def clock_of(value: Any) -> tuple[int, int] | None:
    """The hour and minute of a time with no date, such as `17:15` or `5:15 PM`."""
    if not isinstance(value, str) or not (found := _CLOCK.fullmatch(value)):
        return None
    clock = time_of_day(found[1], found[2], (found[3] or found[4] or "").lower())
    return (clock.hour, clock.minute) if clock else None


def typed_start(item: Json, fields: Fields) -> str | None:
    """When a record starts, as the system wrote it: in one value, or as one date and one time."""
    whole = text_at(item, fields.start)
    if whole and not clock_of(whole):
        return whole
    texts = [v for key, v in item.items() if isinstance(v, str) and not _NOT_A_START.search(key)]
    dates, clocks = list(filter(_DATE.fullmatch, texts)), list(filter(None, map(clock_of, texts)))
    if len(dates) == len(clocks) == 1:
        return f"{dates[0]}T{clocks[0][0]:02}:{clocks[0][1]:02}"
    return None


class Window(NamedTuple):
    start: datetime
    end: datetime | None = None


def window_of(item: Json, fields: Fields, facts: Facts) -> Window | None:
    start = moment(typed_start(item, fields), facts)
    return Window(start, moment(text_at(item, fields.end), facts)) if start else None


def slots_in(result: Any, fields: Fields, facts: Facts) -> list[Window]:
    """What an availability tool offers: windows, or else bare start times."""
    windows = [window for item in objects(result) if (window := window_of(item, fields, facts))]
    return windows or [Window(at) for _, value in leaves(result) if (at := moment(value, facts))]


def spell_moment(when: datetime) -> str:
    return f"{when:%a} {when.day} {when:%b} at {when:%H:%M}"


def shorten(text: object) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= MAX_SHOWN else f"{line[: MAX_SHOWN - 1]}…"
