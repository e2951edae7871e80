"""What the readers of other people's JSON share."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic.alias_generators import to_camel

from scoring.call import (
    MAX_SECONDS,
    MAX_TOOL_CALLS,
    MAX_TURNS,
    SHORTEST_PAUSE_S,
    Span,
    speech_spans,
)
from scoring.errors import InputError
from scoring.formats import cells
from scoring.storable import storable

MAX_ENTRIES = MAX_TURNS + 3 * MAX_TOOL_CALLS
"""Of a log's messages, spoken or not, so that an endless one is refused before it is read."""
_NOTHING: tuple[object, ...] = (None, "", {}, [])
EARLIEST_EPOCH = 1e8
"""In seconds. A smaller number is a time into the call."""


class NotACallError(InputError):
    """A well-formed message from a vendor that holds no finished conversation."""


class Payload(BaseModel):
    """Part of a vendor's body. Vendors write "nothing" as null, as empty or by leaving it out."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _nulls_are_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            key: storable(value) if type(value) is str and not value.isascii() else value
            for key, value in data.items()
            if value is not None and value != ""
        }


class CamelPayload(Payload):
    model_config = ConfigDict(alias_generator=to_camel)


def under(*paths: str, default: Any = None, **limits: Any) -> Any:
    """A field kept at the first of these dotted paths. With a default of `...` it is required."""
    steps = ([int(p) if p.lstrip("-").isdecimal() else p for p in it.split(".")] for it in paths)
    choices = (AliasPath(str(first), *rest) if rest else str(first) for first, *rest in steps)
    return Field(default, validation_alias=AliasChoices(*choices), **limits)


def read_moment(value: object) -> datetime:
    """A date in any usual spelling, or epoch seconds or milliseconds. UTC unless it says."""
    text = str(value).strip()[:100]
    try:
        moment = cells.moment(text)
    except ValueError as error:
        raise ValueError(f"{text!r} {error}") from None
    if not 1970 <= moment.year < 3000:
        raise ValueError(f"{text!r} is not the time of a call. Leave it out if it is not known")
    return moment.astimezone(UTC)


Moment = Annotated[datetime, BeforeValidator(read_moment)]


def epoch_of(value: object) -> float | None:
    """Seconds, from a date or from a count of any unit down to nanoseconds, or else None."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    try:
        seconds = float(value)
    except (ValueError, OverflowError):
        try:
            return read_moment(value).timestamp()
        except ValueError:
            return None
    if not 0 <= seconds < 1e19:
        return None
    while seconds >= 1e10:
        seconds /= 1000
    return seconds


Epoch = Annotated[float | None, BeforeValidator(epoch_of)]


def present(**values: Any) -> dict[str, Any]:
    """The values that say something."""
    return {key: value for key, value in values.items() if value not in _NOTHING}


def spans_in(words: object, *, per_second: int = 1) -> tuple[Span, ...] | None:
    """From a list of objects with a `start` and an `end`. Those that lack one are passed over."""
    if not isinstance(words, list):
        return None
    # Joining as they come leaves a few spans to sort and round, and a large import is mostly words.
    runs: list[list[float]] = []
    pause, latest = SHORTEST_PAUSE_S * per_second, MAX_SECONDS * per_second
    for word in words:
        try:
            start, end = word["start"], word["end"]
            if not 0 <= start < end <= latest:
                continue
        except (KeyError, TypeError):
            continue
        if runs and 0 <= start - runs[-1][1] < pause:
            runs[-1][1] = end
        else:
            runs.append([start, end])
    return speech_spans((start / per_second, end / per_second) for start, end in runs)


def span_of(start_s: float | None, end_s: float | None) -> tuple[Span, ...] | None:
    return None if start_s is None or end_s is None else speech_spans([(start_s, end_s)])


def wait_ms(since_s: float | None, until_s: float | None) -> int | None:
    """The time between two instants, if both are known and the second is not the earlier."""
    if since_s is None or until_s is None or not 0 <= until_s - since_s <= MAX_SECONDS:
        return None
    return round((until_s - since_s) * 1000)
