"""A gate's verdict and its evidence. The JSON form of `GateVerdict` is the public report."""

from dataclasses import dataclass, field
from typing import Literal

from scoring.frozen import Frozen
from scoring.gate.runs import Stage
from scoring.gate.thresholds import RuleName, Thresholds, exceeds
from scoring.scorecard import Dimension

Outcome = Literal["pass", "block", "inconclusive"]
Measure = Literal["score", "cap_rate", "final_score", "median", "dimension"]
CheckOutcome = Literal["block", "inconclusive", "failed", "unconfirmed", "cleared"]
"""`failed` is too little to block alone; `unconfirmed` never got its fresh runs."""

EXIT_CODES: dict[Outcome, int] = {"pass": 0, "block": 1, "inconclusive": 3}


class Round(Frozen):
    """One comparison of the two sides. A positive `drop` means that the candidate is worse."""

    stage: Stage
    baseline: float
    candidate: float
    drop: float
    p: float | None = None
    p_limit: float | None = None
    positions: dict[str, tuple[int, int]]
    """Each scenario's first and last run in this round, counted from 1 on both sides."""


class Check(Frozen):
    """A drop over its allowance, and what became of it. No scenario means the whole suite."""

    scenario: str | None = None
    measure: Measure
    dimension: Dimension | None = None
    safety_critical: bool = False
    allowance: float
    rounds: tuple[Round, ...]
    outcome: CheckOutcome

    @property
    def is_over_allowance(self) -> bool:
        return exceeds(self.rounds[-1].drop, self.allowance)


class SideSummary(Frozen):
    runs: int
    mean: float
    """Of final scores, as are `sd`, `lowest` and `highest`."""
    sd: float | None
    lowest: float
    highest: float
    passes: int
    """Runs in which no cap fired."""
    cap_rate: float
    caps: dict[str, tuple[int, ...]]
    """Each cap that fired, with the positions of its runs."""
    pass_k: dict[int, float]
    """The chance that k runs all pass."""


class Comparison(Frozen):
    baseline: float | None
    candidate: float | None
    difference: float | None
    """The candidate less the baseline."""


class DimensionResult(Comparison):
    allowance: float | None


class ScenarioResult(Comparison):
    name: str
    safety_critical: bool
    outcome: CheckOutcome | None
    """That of its gravest check, if any was over its allowance."""
    baseline_runs: SideSummary | None
    candidate_runs: SideSummary | None


class GateVerdict(Frozen):
    verdict: Outcome
    rule: RuleName
    reasons: tuple[str, ...]
    notes: tuple[str, ...]
    """Suspects that did not decide the verdict, and gains."""
    measure: Measure
    """What `overall` and `scenarios` compare, which is what the rule compares."""
    overall: Comparison
    scenarios: tuple[ScenarioResult, ...]
    dimensions: dict[Dimension, DimensionResult]
    suspects: tuple[Check, ...]
    runs: int
    """The scored runs that the rule used, on both sides."""
    thresholds: Thresholds

    @property
    def blocks_on_safety(self) -> bool:
        """A block ends the runs, so a safety-critical drop that was never cleared counts too."""
        if "block" not in (self.verdict, *(check.outcome for check in self.suspects)):
            return False
        if self.rule == "confirm":
            return any(each.safety_critical and each.outcome != "cleared" for each in self.suspects)
        # `baseline` has no checks on single scenarios, and choosing it must not open an override.
        limits = (
            self.thresholds.confirm if self.rule == "baseline" else self.thresholds.paired_median
        )
        return any(
            each.difference is None or exceeds(-each.difference, limits.safety_points)
            for each in self.scenarios
            if each.safety_critical
        )


@dataclass(frozen=True)
class Ruling:
    """What a rule makes of the runs so far. With no outcome, it lacks some of `planned`."""

    outcome: Outcome | None
    planned: dict[str, int]
    """The runs on each side that the rule has called for, by scenario."""
    stage: Stage = "screening"
    checks: list[Check] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    """Causes that no single check gives."""
