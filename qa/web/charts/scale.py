"""The upright axis."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

from scoring.figures import percent

Unit = Literal["share", "score", "seconds", "number"]

MOST_STEPS = 4
_LEAST_SPANS = {"share": 0.04, "score": 20.0, "seconds": 1.0, "number": 4.0}


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, values: Collection[float], unit: Unit) -> Self:
        """Round steps that hold every value. Only scores may start above zero."""
        low, high = min((0, *values)), max((0, *values))
        if unit == "score" and low == 0:
            low, high = min((100 - _LEAST_SPANS[unit], *values)), 100
        high = max(high, low + _LEAST_SPANS[unit])
        rough = (high - low) / MOST_STEPS
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 2.5, 5, 10) if size * power >= rough * 0.999)
        return cls(math.floor(low / step) * step, math.ceil(round(high / step, 9)) * step, step)

    @property
    def ticks(self) -> list[float]:
        steps = round((self.high - self.low) / self.step)
        return [self.low + self.step * index for index in range(steps + 1)]

    def y(self, value: float) -> float:
        """Percent of the plot's height, from the top."""
        return round(100 * (self.high - value) / (self.high - self.low), 2)


def spell(value: float, unit: Unit) -> str:
    if unit == "share":
        return percent(value)
    return f"{round(value, 2):,.10g}{' s' if unit == 'seconds' else ''}"
