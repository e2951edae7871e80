"""Comparing two sides' runs, scenario by scenario."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from scoring.gate.runs import Run, ScenarioRuns, Stage
from scoring.gate.verdict import Measure, Round
from scoring.scorecard import Dimension

Values = tuple[Sequence[float], Sequence[float]]
"""One scenario's baseline and candidate values."""
Spans = Mapping[str, tuple[int, int]]
"""A slice of each scenario's runs."""


@dataclass(frozen=True)
class Quantity:
    measure: Measure
    dimension: Dimension | None = None

    def of(self, runs: Iterable[Run]) -> list[float]:
        if self.dimension:
            return [v for run in runs if (v := run.dimensions.get(self.dimension)) is not None]
        if self.measure == "cap_rate":
            return [float(run.capped) for run in runs]
        return [run.score if self.measure == "score" else run.final_score for run in runs]

    def values(self, scenario: ScenarioRuns, start: int, stop: int) -> Values:
        return (
            self.of(scenario.scored("baseline", start, stop)),
            self.of(scenario.scored("candidate", start, stop)),
        )

    def compare(self, suite: Iterable[ScenarioRuns], spans: Spans, stage: Stage) -> Round | None:
        """Means with scenarios weighted equally, or None if none has values on both sides."""
        found = {each.name: self.values(each, *spans[each.name]) for each in suite}
        pairs = {name: pair for name, pair in found.items() if all(pair)}
        if not pairs:
            return None
        baseline = fmean([fmean(values) for values, _ in pairs.values()])
        candidate = fmean([fmean(values) for _, values in pairs.values()])
        higher_is_worse = self.measure == "cap_rate"
        p = None
        if stage != "screening":
            p = rank_test(pair[::-1] if higher_is_worse else pair for pair in pairs.values())
        return Round(
            stage=stage,
            baseline=baseline,
            candidate=candidate,
            drop=candidate - baseline if higher_is_worse else baseline - candidate,
            p=p,
            positions={name: (spans[name][0] + 1, spans[name][1]) for name in pairs},
        )


def rank_test(scenarios: Iterable[Values]) -> float:
    """One-sided p that the second side is lower: Mann-Whitney, stratified by scenario.

    Written out because importing scipy.stats would take half of the gate's time budget.
    """
    difference = variance = 0.0
    for baseline, candidate in scenarios:
        ordered = sorted([*baseline, *candidate])
        ranks = {v: (bisect_left(ordered, v) + 1 + bisect_right(ordered, v)) / 2 for v in ordered}
        spread = sample_variance([ranks[value] for value in ordered])
        difference += fmean([ranks[v] for v in baseline]) - fmean([ranks[v] for v in candidate])
        variance += spread * (1 / len(baseline) + 1 / len(candidate))
    return NormalDist().cdf(-difference / math.sqrt(variance)) if variance else 1.0


def sample_variance(values: Sequence[float]) -> float:
    """0 for a single value. `statistics.variance` works in fractions, and is far slower."""
    mean = fmean(values)
    return math.fsum((value - mean) ** 2 for value in values) / max(len(values) - 1, 1)


def sample_sd(values: Sequence[float]) -> float:
    return math.sqrt(sample_variance(values))


def pass_k(passes: int, runs: int, k: int) -> float:
    """The chance that k runs, drawn from these, all pass."""
    return math.comb(passes, k) / math.comb(runs, k)
