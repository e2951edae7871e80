"""JSON as programs really write it: one value, or many on lines of their own."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

BLANK = " \t\r\n\ufeff"
_SEPARATORS = re.compile(f"[{BLANK},]*")
# pandas and Python write a missing number as NaN, which JSON does not have.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def is_whole(line: str) -> bool:
    try:
        return isinstance(_DECODER.decode(line), dict | list)
    except (ValueError, RecursionError):
        return False


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the number of lines above it."""
    try:
        only = from_json(text, allow_inf_nan=False)  # Quicker, and far less forgiving.
    except (ValueError, TypeError):
        pass
    else:
        yield text.count("\n", 0, len(text) - len(text.lstrip())), only
        return
    lines_above, start, end = 0, 0, 0
    while (gap := _SEPARATORS.match(text, end)) and gap.end() < len(text):
        lines_above += text.count("\n", start, gap.end())
        start = gap.end()
        value, end = _DECODER.raw_decode(text, start)
        yield lines_above, value
