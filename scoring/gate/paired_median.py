"""The paired-median rule: block a safety-critical failure, many failures, or a broad decline."""

from collections.abc import Sequence
from statistics import fmean, median

from scoring.gate.quantities import Quantity, sample_sd
from scoring.gate.runs import ScenarioRuns
from scoring.gate.thresholds import PairedMedianThresholds, exceeds
from scoring.gate.verdict import Check, Round, Ruling

MEDIAN = Quantity("median")


def paired_median(suite: Sequence[ScenarioRuns], limits: PairedMedianThresholds) -> Ruling:
    planned = {each.name: _runs_for(each, limits) for each in suite}
    complete = [each for each in suite if each.is_complete(0, planned[each.name])]
    checks = [_check(each, planned[each.name], limits) for each in complete]
    failed = [check for check in checks if check.is_over_allowance]
    drops = [check.rounds[0].drop for check in checks if exceeds(check.rounds[0].drop, 0)]
    is_complete = len(complete) == len(suite)

    reasons = []
    if len(failed) > limits.failures_allowed:
        reasons.append(f"{len(failed)} scenarios failed, and {limits.failures_allowed} may.")
        failed = [check.model_copy(update={"outcome": "block"}) for check in failed]
    is_broad = is_complete and drops and len(drops) / len(suite) >= limits.broad_share
    if is_broad and exceeds(fmean(drops), limits.broad_points):
        reasons.append(
            f"The decline is broad: {len(drops)} of {len(suite)} medians fell, by "
            f"{fmean(drops):.1f} points on average against {limits.broad_points:g} allowed."
        )
    if reasons or any(check.outcome == "block" for check in failed):
        return Ruling("block", planned, checks=failed, reasons=reasons)
    if is_complete:
        return Ruling("pass", planned, checks=failed)
    has_begun = all(each.is_complete(0, limits.runs) for each in suite)
    return Ruling(None, planned, "confirming" if has_begun else "screening", failed)


def _runs_for(scenario: ScenarioRuns, limits: PairedMedianThresholds) -> int:
    """More pairs when the baseline is noisy, and more again when a failure is not unanimous."""
    runs = limits.runs
    if not scenario.is_complete(0, runs):
        return runs
    if exceeds(sample_sd(MEDIAN.values(scenario, 0, runs)[0]), limits.noisy_sd):
        runs = max(runs, limits.noisy_runs)
    if not scenario.is_complete(0, runs):
        return runs
    pairs = zip(*MEDIAN.values(scenario, 0, runs), strict=True)
    is_mixed = any(candidate >= baseline for baseline, candidate in pairs)
    if is_mixed and _check(scenario, runs, limits).is_over_allowance:
        return runs + limits.mixed_runs
    return runs


def _check(scenario: ScenarioRuns, runs: int, limits: PairedMedianThresholds) -> Check:
    baseline, candidate = MEDIAN.values(scenario, 0, runs)
    is_critical = scenario.safety_critical
    found = Round(
        stage="screening",
        baseline=median(baseline),
        candidate=median(candidate),
        drop=median(baseline) - median(candidate),
        positions={scenario.name: (1, runs)},
    )
    return Check(
        scenario=scenario.name,
        measure="median",
        safety_critical=is_critical,
        allowance=limits.safety_points
        if is_critical
        else max(limits.ordinary_points, sample_sd(baseline)),
        rounds=(found,),
        outcome="block" if is_critical else "failed",
    )
