"""The errors for what a user can put right, and for what another try may."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass

from pydantic import ValidationError

from scoring.storable import TOO_DEEP

MAX_CAUSES_SHOWN = 5
_TYPE_NAME = re.compile(r"[a-z-]+\[.*\]|constrained-\w+|\[key\]")
_INTERNALS = re.compile(r" or instance of \w+| after validation")


class InputError(ValueError):
    """Bad input. The message says where it is and what is wrong, and is shown as it stands."""


@dataclass(eq=False)
class AttemptError(Exception):
    """Work that depends on another system failed. `retryable` says if a later try could help."""

    message: str
    _: KW_ONLY
    retryable: bool = False
    retry_after_s: float | None = None

    def __str__(self) -> str:
        return self.message


@contextmanager
def explained(lead: str = "") -> Iterator[None]:
    """Makes an `InputError` of what a model refuses, with `lead` before the causes."""
    try:
        yield
    except ValidationError as error:
        raise InputError(lead + explain(error)) from error
    except RecursionError:
        raise InputError(lead + TOO_DEEP) from None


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
