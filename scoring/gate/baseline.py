"""The baseline rule: block any overall decline, or a dimension that falls past its allowance."""

from collections.abc import Sequence

from scoring.gate.quantities import Quantity
from scoring.gate.runs import ScenarioRuns, dimensions_of
from scoring.gate.thresholds import BaselineThresholds, exceeds
from scoring.gate.verdict import Check, Ruling


def baseline(suite: Sequence[ScenarioRuns], limits: BaselineThresholds) -> Ruling:
    """The rule has no rounds, so it asks for `limits.runs` and uses every run it is given."""
    planned = {s.name: max(limits.runs, len(s.baseline), len(s.candidate)) for s in suite}
    if any(
        len(runs) < limits.runs or None in runs for s in suite for runs in (s.baseline, s.candidate)
    ):
        return Ruling(None, planned)
    spans = {name: (0, runs) for name, runs in planned.items()}
    allowances = {Quantity("final_score"): limits.overall_points} | {
        Quantity("dimension", name): limits.allowance_for(name) for name in dimensions_of(suite)
    }
    checks = [
        Check(
            measure=quantity.measure,
            dimension=quantity.dimension,
            allowance=allowance,
            rounds=(found,),
            outcome="block",
        )
        for quantity, allowance in allowances.items()
        if (found := quantity.compare(suite, spans, "screening")) and exceeds(found.drop, allowance)
    ]
    return Ruling("block" if checks else "pass", planned, checks=checks)
