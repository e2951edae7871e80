"""Applying a rule to the runs so far."""

from collections.abc import Sequence

from scoring.errors import InputError
from scoring.figures import counted
from scoring.gate.baseline import baseline
from scoring.gate.confirm import confirm
from scoring.gate.paired_median import paired_median
from scoring.gate.runs import SIDES, RunsNeeded, ScenarioRuns, dimensions_of
from scoring.gate.summary import dimension_results, overall_result, scenario_result
from scoring.gate.thresholds import RuleName, Thresholds, exceeds
from scoring.gate.verdict import DimensionResult, GateVerdict, Measure, Ruling
from scoring.gate.wording import describe, describe_gaps
from scoring.scorecard import Dimension

_MEASURES: dict[RuleName, Measure] = {
    "confirm": "score",
    "baseline": "final_score",
    "paired-median": "median",
}
_EMPTY_SUITE = "There are no scenarios, so nothing was compared. Add one and run the gate again."


def evaluate(
    suite: Sequence[ScenarioRuns],
    rule: RuleName = "confirm",
    thresholds: Thresholds | None = None,
    *,
    obstacles: Sequence[str] = (),
) -> GateVerdict | RunsNeeded:
    """The verdict, or the runs to make before asking again. Start with no runs at all.

    `obstacles` are the caller's own reasons why this cannot be a pass, such as a judge that is not
    accepted. They make it inconclusive, and leave a block standing.
    """
    thresholds = thresholds or Thresholds()
    ruling = _apply(suite, rule, thresholds)
    needed = {
        each.name: {
            side: max(ruling.planned[each.name] - len(each.side(side)), 0) for side in SIDES
        }
        for each in suite
    }
    needed = {name: sides for name, sides in needed.items() if any(sides.values())}
    if ruling.outcome is None and needed:
        return RunsNeeded(ruling.stage, needed)
    return _verdict(suite, rule, thresholds, ruling, obstacles)


def conclude(
    suite: Sequence[ScenarioRuns],
    rule: RuleName = "confirm",
    thresholds: Thresholds | None = None,
    *,
    obstacles: Sequence[str] = (),
) -> GateVerdict:
    """As `evaluate`, when no more runs will come: any still needed make it inconclusive."""
    thresholds = thresholds or Thresholds()
    return _verdict(suite, rule, thresholds, _apply(suite, rule, thresholds), obstacles)


def _apply(suite: Sequence[ScenarioRuns], rule: RuleName, thresholds: Thresholds) -> Ruling:
    if len({each.name for each in suite}) < len(suite):
        raise InputError("Two scenarios have the same name. Give each its own.")
    if not suite:
        return Ruling("inconclusive", {}, reasons=[_EMPTY_SUITE])
    match rule:
        case "confirm":
            return confirm(suite, thresholds.confirm)
        case "baseline":
            return baseline(suite, thresholds.baseline)
        case "paired-median":
            return paired_median(suite, thresholds.paired_median)


def _verdict(
    suite: Sequence[ScenarioRuns],
    rule: RuleName,
    thresholds: Thresholds,
    ruling: Ruling,
    obstacles: Sequence[str],
) -> GateVerdict:
    limits = {"confirm": thresholds.confirm, "baseline": thresholds.baseline}.get(rule)
    allowances = {name: limits.allowance_for(name) for name in dimensions_of(suite) if limits}
    dimensions = dimension_results(suite, ruling.planned, allowances)
    scenarios = [scenario_result(each, _MEASURES[rule], ruling) for each in suite]
    runs = sum(len(s.scored(side, 0, ruling.planned[s.name])) for s in suite for side in SIDES)

    gaps = _unmeasured(dimensions) if ruling.outcome else describe_gaps(suite, ruling)
    doubts = [*gaps, *obstacles]
    outcome = ruling.outcome or "inconclusive"
    if outcome == "pass" and doubts:
        outcome = "inconclusive"

    # A failed scenario leads even a passing verdict, so that nobody overlooks it.
    deciding = (
        {"block", "failed"} if outcome == "block" else {"inconclusive", "unconfirmed", "failed"}
    )
    reasons = ruling.reasons + [describe(c) for c in ruling.checks if c.outcome in deciding]
    notes = [describe(check) for check in ruling.checks if check.outcome not in deciding]
    (notes if outcome == "block" else reasons).extend(doubts)
    if outcome == "pass":
        reasons.append(
            f"Nothing blocks in {counted(runs, 'run')} of {counted(len(suite), 'scenario')}."
        )
    return GateVerdict(
        verdict=outcome,
        rule=rule,
        reasons=tuple(reasons),
        notes=(*notes, *_gains(dimensions)),
        measure=_MEASURES[rule],
        overall=overall_result(scenarios),
        scenarios=tuple(scenarios),
        dimensions=dimensions,
        suspects=tuple(ruling.checks),
        runs=runs,
        thresholds=thresholds,
    )


def _unmeasured(dimensions: dict[Dimension, DimensionResult]) -> list[str]:
    return [
        f"The {name} dimension was measured for the baseline but not for the candidate. "
        "Find out why the candidate's runs have no value for it."
        for name, result in dimensions.items()
        if result.baseline is not None and result.difference is None
    ]


def _gains(dimensions: dict[Dimension, DimensionResult]) -> list[str]:
    return [
        f"The {name} dimension rose from {result.baseline:.1f} to {result.candidate:.1f}."
        for name, result in dimensions.items()
        if result.difference and exceeds(result.difference, result.allowance or 0)
    ]
