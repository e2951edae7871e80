"""The error for anything that a user gave us and can put right."""

import re
from collections.abc import Iterable

from pydantic import ValidationError

MAX_CAUSES_SHOWN = 5
_TYPE_NAME = re.compile(r"[a-z-]+\[.*\]|constrained-\w+|\[key\]")
_INTERNALS = re.compile(r" or instance of \w+| after validation")


class InputError(ValueError):
    """Bad input. The message says where it is and what is wrong, and is shown as it stands."""


def field_path(location: Iterable[int | str]) -> str:
    """Spell a place in a document, counting list items from 1 as turns are counted."""
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location)
    return path.removeprefix(".")


def explain(error: ValidationError) -> str:
    """Name each bad field and its cause, without echoing values that may be personal."""
    causes = []
    for item in error.errors(include_url=False, include_input=False):
        # pydantic names the member of a union that it tried as if it were a field.
        path = field_path(part for part in item["loc"] if not _TYPE_NAME.fullmatch(str(part)))
        message = item["msg"].removeprefix("Value error, ")
        if item["type"] != "value_error":
            message = _INTERNALS.sub("", message).replace("tuple", "list").replace("Tuple", "List")
        causes.append(f"{path}: {message}" if path else message)
    return some_of(causes)


def some_of(causes: list[str], most: int = MAX_CAUSES_SHOWN) -> str:
    rest = len(causes) - most
    return "; ".join(causes[:most]) + (f"; and {rest} more" if rest > 0 else "")


def printable(text: str) -> str:
    """One line that is safe in a terminal: no control character can move or recolour it."""
    return "".join(character if character.isprintable() else " " for character in text)
