"""The verdict on runs of our own, with all that is shown beside it."""

from pydantic import field_validator

from scoring.frozen import Frozen
from scoring.gate.plan import Version
from scoring.gate.runs import in_order
from scoring.gate.verdict import DimensionResult, GateVerdict, ScenarioResult
from scoring.scorecard import Dimension


class TargetResult(ScenarioResult):
    fixed: bool
    """The candidate passes it stably, so promotion protects it."""


class Count(Frozen):
    fired: int
    checked: int
    """The runs in which the criterion could be decided."""


class CriterionCounts(Frozen):
    baseline: Count
    candidate: Count


class CitedDeduction(Frozen):
    criterion: str
    reason: str
    turns: tuple[int, ...]
    tool_calls: tuple[int, ...]


class Citation(Frozen):
    """How the candidate's worst run of a scenario differs from the other side's."""

    scenario: str
    against: str
    run: int
    scores: tuple[float, float]
    deductions: tuple[CitedDeduction, ...]
    """Those that only the candidate has."""
    writes_lost: tuple[str, ...]
    writes_added: tuple[str, ...]


class Report(GateVerdict):
    candidate: Version
    baseline: Version
    hypothesis: str = ""
    records_only: bool
    rubric: str
    judge: str | None
    waivers: tuple[str, ...] = ()
    targets: tuple[TargetResult, ...]
    quarantined: tuple[ScenarioResult, ...]
    pinned: GateVerdict | None
    """The same rule, with the pinned release in the baseline's place."""
    criteria: dict[str, CriterionCounts]
    evidence: tuple[Citation, ...]
    cost_usd: float | None = 0
    """None if a model's price is unknown."""
    url: str = ""

    # PostgreSQL does not keep the order of an object's keys.
    @field_validator("dimensions")
    @classmethod
    def _in_rubric_order(
        cls, found: dict[Dimension, DimensionResult]
    ) -> dict[Dimension, DimensionResult]:
        return {name: found[name] for name in in_order(found)}

    @field_validator("criteria")
    @classmethod
    def _by_name(cls, found: dict[str, CriterionCounts]) -> dict[str, CriterionCounts]:
        return dict(sorted(found.items()))

    @property
    def blocks_on_safety(self) -> bool:
        return super().blocks_on_safety or bool(self.pinned and self.pinned.blocks_on_safety)
