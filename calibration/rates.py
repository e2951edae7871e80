"""A share of calls with its count and interval, from plain counts or from a weighted sample."""

from dataclasses import dataclass
from typing import Self

from scoring.figures import percent

TWO_SIDED_95 = 0.025


@dataclass(frozen=True)
class Sample:
    """Some sampled calls, each standing for 1/probability calls. Three SQL sums can fill it."""

    count: int = 0
    weight: float = 0
    squared_weight: float = 0

    @classmethod
    def of(cls, count: int, probability: float = 1) -> Self:
        return cls(count, count / probability, count / probability**2)

    def __add__(self, other: "Sample") -> "Sample":
        return Sample(
            self.count + other.count,
            self.weight + other.weight,
            self.squared_weight + other.squared_weight,
        )


def upper_bound(hits: Sample, others: Sample, *, alpha: float, heaviest: float = 1) -> float:
    """The one-sided upper bound on hits / (hits + others); Clopper-Pearson if weights are equal.

    The bound allows for one more hit of weight `heaviest`: the largest weight of any call that
    could have been a hit, reviewed or not. Seeing no heavy hit is weak evidence that none exists.
    """
    from scipy.special import fdtri

    if not others.count:
        return 1.0
    weight, squared = hits.weight + heaviest, hits.squared_weight + heaviest**2
    freedom = 2 * weight**2 / squared, 2 * others.weight**2 / others.squared_weight
    odds = weight / others.weight * float(fdtri(*freedom, 1 - alpha))
    return odds / (1 + odds)


@dataclass(frozen=True)
class Rate:
    """`count` of `total` calls. With no calls, the value and both bounds are None.

    In a weighted sample `value` is the weighted share, so it need not equal count / total.
    """

    count: int
    total: int
    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, count: int, total: int, *, alpha: float = TWO_SIDED_95) -> Self:
        """The exact interval, with `alpha` on each side."""
        if not 0 <= count <= total:
            raise ValueError(f"A rate cannot count {count} of {total}.")
        return cls.weighted(Sample.of(count), Sample.of(total - count), alpha=alpha)

    @classmethod
    def weighted(
        cls,
        hits: Sample,
        others: Sample,
        alpha: float = TWO_SIDED_95,
        heaviest_hit: float = 1,
        heaviest_other: float = 1,
    ) -> Self:
        both = hits + others
        if not both.count:
            return cls(0, 0, None, None, None)
        return cls(
            hits.count,
            both.count,
            hits.weight / both.weight,
            1 - upper_bound(others, hits, alpha=alpha, heaviest=heaviest_other),
            upper_bound(hits, others, alpha=alpha, heaviest=heaviest_hit),
        )

    @property
    def percent(self) -> str:
        return percent(self.value)

    @property
    def interval(self) -> str:
        return "" if self.value is None else f"{percent(self.low)} to {percent(self.high)}"

    def __str__(self) -> str:
        if self.value is None:
            return self.percent
        return f"{self.percent} ({self.count:,} of {self.total:,}; {self.interval})"
