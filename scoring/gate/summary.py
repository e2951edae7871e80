"""The figures shown beside a verdict, over every run that its rule used."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import get_args

from scoring.gate.quantities import Quantity, pass_k, sample_sd
from scoring.gate.runs import Run, ScenarioRuns, dimensions_of
from scoring.gate.verdict import (
    CheckOutcome,
    Comparison,
    DimensionResult,
    Measure,
    Ruling,
    ScenarioResult,
    SideSummary,
)
from scoring.scorecard import Dimension

SHOWN_K = (1, 3, 5)


def scenario_result(scenario: ScenarioRuns, measure: Measure, ruling: Ruling) -> ScenarioResult:
    runs = ruling.planned[scenario.name]
    centre = median if measure == "median" else fmean
    sides = Quantity(measure).values(scenario, 0, runs)
    figures = _comparison(*(centre(values) if values else None for values in sides))
    outcomes = {check.outcome for check in ruling.checks if check.scenario == scenario.name}
    return ScenarioResult(
        **dict(figures),
        name=scenario.name,
        safety_critical=scenario.safety_critical,
        outcome=min(outcomes, key=get_args(CheckOutcome).index, default=None),
        baseline_runs=_side_summary(scenario.baseline[:runs]),
        candidate_runs=_side_summary(scenario.candidate[:runs]),
    )


def overall_result(scenarios: Sequence[ScenarioResult]) -> Comparison:
    pairs = [
        (each.baseline, each.candidate)
        for each in scenarios
        if each.baseline is not None and each.candidate is not None
    ]
    return _comparison(_mean([b for b, _ in pairs]), _mean([c for _, c in pairs]))


def dimension_results(
    suite: Sequence[ScenarioRuns], planned: Mapping[str, int], allowances: Mapping[Dimension, float]
) -> dict[Dimension, DimensionResult]:
    """Where no scenario has values on both sides, each side's own mean and no difference."""
    results = {}
    for name in dimensions_of(suite):
        pairs = [Quantity("dimension", name).values(each, 0, planned[each.name]) for each in suite]
        shared = [pair for pair in pairs if all(pair)]
        baseline, candidate = (
            _mean([fmean(pair[side]) for pair in shared or pairs if pair[side]]) for side in (0, 1)
        )
        figures = dict(_comparison(baseline, candidate))
        if not shared:
            figures["difference"] = None
        if baseline is not None or candidate is not None:
            results[name] = DimensionResult(**figures, allowance=allowances.get(name))
    return results


def _side_summary(runs: Sequence[Run | None]) -> SideSummary | None:
    scored = {position: run for position, run in enumerate(runs, 1) if run}
    if not scored:
        return None
    scores = [run.final_score for run in scored.values()]
    passes = sum(not run.capped for run in scored.values())
    caps: dict[str, list[int]] = {}
    for position, run in scored.items():
        for cap in run.caps or ([] if run.cap is None else [f"cap {run.cap:g}"]):
            caps.setdefault(cap, []).append(position)
    return SideSummary(
        runs=len(scores),
        mean=fmean(scores),
        sd=sample_sd(scores) if len(scores) > 1 else None,
        lowest=min(scores),
        highest=max(scores),
        passes=passes,
        cap_rate=(len(scores) - passes) / len(scores),
        caps={cap: tuple(positions) for cap, positions in caps.items()},
        pass_k={k: pass_k(passes, len(scores), k) for k in SHOWN_K if k <= len(scores)},
    )


def _comparison(baseline: float | None, candidate: float | None) -> Comparison:
    if baseline is None or candidate is None:
        return Comparison(baseline=baseline, candidate=candidate, difference=None)
    return Comparison(
        baseline=round(baseline, 9),
        candidate=round(candidate, 9),
        difference=round(candidate - baseline, 9),
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
