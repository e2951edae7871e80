"""Partial matching of fields, shared by assertions and canned tools."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator

from scoring.storable import JsonObject

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


def matches(expected: Any, actual: Any) -> bool:
    """Whether `actual` has what `expected` names. An object may hold more; a list may not."""
    if isinstance(expected, dict):
        if not expected:
            return isinstance(actual, dict)
        return all(_has(key, value, actual) for key, value in expected.items())
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(expected) == len(actual)
            and all(map(matches, expected, actual))
        )
    return _same(expected, actual)


def pair_off(candidates: list[list[int]]) -> dict[int, int]:
    """Give as many patterns as possible an item of their own. Returns item to pattern.

    First come, first served would let a loose pattern take the only item that a strict one fits.
    """
    owner: dict[int, int] = {}

    def place(pattern: int, tried: set[int]) -> bool:
        for item in sorted(candidates[pattern], key=owner.__contains__):
            if item not in tried:
                tried.add(item)
                if item not in owner or place(owner[item], tried):
                    owner[item] = pattern
                    return True
        return False

    for pattern in range(len(candidates)):
        place(pattern, set())
    return owner


def _has(key: str, expected: Any, actual: Any) -> bool:
    if operator := _OPERATORS.get(key):
        return operator(expected, actual)
    return isinstance(actual, dict) and matches(expected, actual.get(key))


def _same(expected: Any, actual: Any) -> bool:
    if isinstance(expected, bool) or isinstance(actual, bool) or expected is None or actual is None:
        return expected is actual
    if isinstance(actual, dict | list):
        return False
    # Platforms disagree on whether an id is a number or text, and on a moment's time zone.
    if expected == actual or str(expected) == str(actual):
        return True
    moment = _moment(expected)
    return moment is not None and moment == _moment(actual)


def _moment(value: Any) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if _TIMESTAMP.match(str(value)) else None
    except ValueError:
        return None


def _contains(expected: Any, actual: Any) -> bool:
    if isinstance(actual, list):
        return any(matches(expected, item) for item in actual)
    return isinstance(actual, str) and str(expected).casefold() in actual.casefold()


def _in_any_order(expected: list[Any], actual: Any) -> bool:
    if not isinstance(actual, list) or len(actual) != len(expected):
        return False
    fits = [[i for i, item in enumerate(actual) if matches(wanted, item)] for wanted in expected]
    return len(pair_off(fits)) == len(expected)


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$contains": _contains,
    "$one_of": lambda options, actual: any(matches(option, actual) for option in options),
    "$not": lambda expected, actual: not matches(expected, actual),
    "$any_order": _in_any_order,
}


def _check_operators(pattern: Any) -> Any:
    if isinstance(pattern, list):
        for item in pattern:
            _check_operators(item)
    elif isinstance(pattern, dict):
        for key, value in pattern.items():
            if not isinstance(key, str):
                raise ValueError(f"put the key {key} in quotes")
            if key.startswith("$") and key not in _OPERATORS:
                raise ValueError(f"{key} is not one of {', '.join(_OPERATORS)}")
            if key in ("$one_of", "$any_order") and not isinstance(value, list):
                raise ValueError(f"{key} takes a list")
            _check_operators(value)
    return pattern


Fields = Annotated[JsonObject, AfterValidator(_check_operators)]
