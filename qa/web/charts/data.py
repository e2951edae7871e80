"""What a chart is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from calibration.rates import Rate

Colour = Literal[
    "blue", "teal", "purple", "pink", "grey", "green", "lime", "yellow", "orange", "red"
]


@dataclass(frozen=True)
class Point:
    """A value of None is a gap in the line, never a zero."""

    value: float | None
    low: float | None = None
    high: float | None = None
    text: str = ""
    """What the table and the tooltip say, if more than the value."""
    url: str = ""

    @classmethod
    def of_rate(cls, rate: Rate, url: str = "") -> Self:
        return cls(rate.value, rate.low, rate.high, str(rate), url)


@dataclass(frozen=True)
class Series:
    """One point for each of the chart's labels."""

    name: str
    points: Sequence[Point]
    colour: Colour = "blue"


@dataclass(frozen=True)
class Marker:
    """An upright line, such as a release. The first label spans `at` 0 to 1, the second 1 to 2."""

    at: float
    label: str
    url: str = ""


@dataclass(frozen=True)
class Limit:
    """A level line, such as a threshold."""

    value: float
    label: str
