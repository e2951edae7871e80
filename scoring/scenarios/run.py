"""The result of running one scenario once."""

from typing import Any, Literal

from pydantic import Field, computed_field

from scoring.call import Call
from scoring.frozen import Frozen
from scoring.llm import Usage
from scoring.scenarios.assertions import AssertionResult
from scoring.scenarios.ledger import Ledger
from scoring.scorecard import Scorecard

RunStatus = Literal["passed", "failed", "error"]


class Run(Frozen):
    """It has a scorecard or an error, never both. `model_dump(mode="json")` round-trips."""

    scenario: str
    scenario_fingerprint: str
    agent: str
    agent_identity: str
    side: str = "candidate"
    number: int = 1
    seed: int = 0
    caller: str = Field(default="scripted", max_length=20)
    """Or `request`, `plain`, or the provider whose model played it."""
    call: Call | None = None
    """Kept after a judge's error too, with the ledger and its assertions."""
    response: Any = None
    ledger: Ledger = ()
    assertions: tuple[AssertionResult, ...] = ()
    scorecard: Scorecard | None = None
    error: str = ""
    attempts: int = 1
    usage: Usage = Usage()
    """Of the agent, the caller and the judge together, over every attempt."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> RunStatus:
        if self.scorecard is None:
            return "error"
        return "failed" if self.failures or self.scorecard.caps else "passed"

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def failures(self) -> tuple[AssertionResult, ...]:
        return tuple(result for result in self.assertions if result.failed)

    @property
    def unchecked(self) -> tuple[AssertionResult, ...]:
        return tuple(result for result in self.assertions if result.state == "unchecked")

    def explain(self) -> str:
        """Why it did not pass, with expected beside actual. Empty for a pass."""
        lines = [f"error: {self.error}"] if self.error else []
        for result in self.failures:
            lines += [
                result.assertion,
                f"  expected  {result.expected}",
                f"  actual    {result.actual}",
            ]
        if self.scorecard:
            caps = {cap.criterion: cap.max for cap in self.scorecard.caps}
            lines += [
                f"{item.criterion} (cap {caps[item.criterion]:g}): {item.reason}"
                for item in self.scorecard.deductions
                if item.criterion in caps and item.record != "assertion"
            ]
        return "\n".join(lines)
