"""Means and rates of a set of calls, worked out from the sums of their counts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from calibration.rates import TWO_SIDED_95, Rate
from qa.insights.conversion import BOOKED
from qa.insights.counts import HUNDREDTHS, TENTHS, dimension_key
from scoring.figures import counted


@dataclass(frozen=True)
class Mean:
    """A mean score with its 95% interval, which takes two calls."""

    calls: int
    value: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def interval(self) -> str:
        return "" if self.low is None else f"{self.low:.1f} to {self.high:.1f}"

    @property
    def detail(self) -> str:
        return "; ".join(filter(None, (counted(self.calls, "call"), self.interval)))

    def __str__(self) -> str:
        return "undefined" if self.value is None else f"{self.value:.1f} ({self.detail})"


@dataclass(frozen=True)
class Prevalence:
    """How common a fault is, where some calls could not be checked for it."""

    found: int
    clear: int
    unchecked: int

    def __str__(self) -> str:
        if self.is_floor:
            return f"at least {self.rate.percent} ({self.found:,} of {self.rate.total:,})"
        return str(self.rate)

    @property
    def is_floor(self) -> bool:
        """A judge that can find a fault but seldom rule it out would otherwise show 100%."""
        return self.unchecked > self.found + self.clear

    @cached_property
    def rate(self) -> Rate:
        """Over the checked calls. A floor is over all, and its interval allows for the worst."""
        if not self.is_floor:
            return Rate.of(self.found, self.found + self.clear)
        calls = self.found + self.clear + self.unchecked
        return replace(Rate.of(self.found, calls), high=Rate.of(calls - self.clear, calls).high)


@dataclass(frozen=True)
class Figures:
    """Of the calls' standing verdicts."""

    counts: Counter[str]

    @classmethod
    def sum(cls, parts: Iterable[Mapping[str, int]]) -> Self:
        counts: dict[str, int] = defaultdict(int)  # Twice as fast here as `Counter.update`.
        for part in parts:
            for name, count in part.items():
                counts[name] += count
        return cls(Counter(counts))

    @property
    def calls(self) -> int:
        return self.counts["calls"]

    @property
    def scored(self) -> int:
        return self.counts["status.scored"]

    def named(self, kind: str) -> dict[str, int]:
        """The counts of one kind, such as `outcome`, by the rest of their name."""
        return self._kinds.get(kind, {})

    @cached_property
    def _kinds(self) -> dict[str, dict[str, int]]:
        kinds: dict[str, dict[str, int]] = defaultdict(dict)
        for name, count in self.counts.items():
            kind, _, rest = name.partition(".")
            kinds[kind][rest] = count
        return kinds

    def mean(self, name: str = "score") -> Mean:
        """Of the score, or of a `dimension_key` over the calls that it applies to."""
        from scipy.special import stdtrit

        calls, lost, squares = (self.counts[f"{name}.{x}"] for x in ("calls", "lost", "squares"))
        if not calls:
            return Mean(0)
        value = 100 - lost / calls / TENTHS
        if calls == 1:
            return Mean(1, value)
        error = math.sqrt((calls * squares - lost**2) / (calls - 1)) / calls / TENTHS
        margin = error * float(stdtrit(calls - 1, 1 - TWO_SIDED_95))
        return Mean(calls, value, max(0, value - margin), min(100, value + margin))

    def coverage(self, name: str = "score") -> str:
        """How much checking lies behind a `mean`. Older scorecards did not count their checks."""
        counts = self.counts
        if name == "score":
            known, words = counts["checks.calls"], "{} of checks made"
            part, whole = counts["checks.made"], counts["checks.applicable"]
        else:
            part, words = counts[f"{name}.fully"], "{} fully checked"
            known = whole = part + counts[f"{name}.partly"]
        if not whole:
            return "checks not counted" if counts[f"{name}.calls"] else ""
        # Rounded down, so that 100% means all.
        text = words.format(f"{100 * part // whole}%")
        unknown = counts[f"{name}.calls"] - known
        return f"{text}, not counted on {counted(unknown, 'call')}" if unknown > 0 else text

    def dimensions(self, listed: Iterable[str]) -> dict[str, str]:
        """Each `dimension_key` by name, with those that only an older rubric had."""
        own = (name.partition(".")[0] for name in self.named("dimension"))
        return {name: dimension_key(name) for name in (*listed, *own)}

    def status(self, name: str) -> Rate:
        return Rate.of(self.counts[f"status.{name}"], self.calls)

    def band(self, name: str) -> Rate:
        return Rate.of(self.counts[f"band.{name}"], self.counts["score.calls"])

    def outcome(self, name: str) -> Rate:
        return Rate.of(self.counts[f"outcome.{name}"], self.scored)

    def partly_checked(self) -> Rate:
        return Rate.of(self.counts["partly_checked"], self.scored)

    def cap_state(self, name: str) -> Rate:
        """A scored call is `capped`, else `undecided` if a cap went unchecked, else `clear`."""
        return Rate.of(self.counts[f"caps.{name}"], self.scored)

    def cap(self, criterion: str) -> Prevalence:
        found, unchecked = (self.counts[f"{kind}.{criterion}"] for kind in ("cap", "cap_unchecked"))
        return Prevalence(found, self.scored - found - unchecked, unchecked)

    def latency_s(self, quantile: float) -> float | None:
        """The time within which this share of the agent's measured replies came."""
        turns = sorted((int(limit), count) for limit, count in self.named("latency_ms").items())
        remaining = quantile * sum(count for _, count in turns)
        for limit_ms, count in turns:
            if (remaining := remaining - count) <= 0:
                return limit_ms / 1000
        return None

    def voice(self, name: str) -> Mean:
        """Of a voice measure or a part of the latency, over the calls on which it was taken."""
        calls, total = (self.counts[f"voice.{name}.{kind}"] for kind in ("calls", "sum"))
        return Mean(calls, total / HUNDREDTHS / calls if calls else None)

    def timed_turns(self) -> int:
        return sum(self.named("latency_ms").values())

    def conversion(self) -> Rate:
        return Rate.of(self.counts[f"booking.{BOOKED}"], sum(self.named("booking").values()))

    def causes(self) -> dict[str, int]:
        """Missed bookings by `dimension.name`, most first. Each miss is under exactly one."""
        missed = Counter(self.named("booking"))
        del missed[BOOKED]
        return dict(missed.most_common())
