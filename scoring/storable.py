"""Text and JSON that PostgreSQL and UTF-8 can hold, so one stray character never loses a call."""

import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

MAX_DEPTH = 64
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: Any, depth: int = 0) -> Any:
    """Replace NULs and lone surrogates with U+FFFD, and NaN and infinity with null."""
    if isinstance(value, str):
        is_plain = value.isascii() and "\x00" not in value  # Far quicker than the pattern.
        return value if is_plain else _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, dict | list | tuple):
        return value
    if depth >= MAX_DEPTH:
        raise ValueError(f"nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {storable(key): storable(item, depth + 1) for key, item in value.items()}
    return [storable(item, depth + 1) for item in value]


Text = Annotated[str, BeforeValidator(storable)]
JsonValue = Annotated[Any, BeforeValidator(storable)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(storable)]
