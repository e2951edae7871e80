"""Making the runs that a plan wants, round by round, within a spending limit."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from scoring.coverage import REMEDIES
from scoring.errors import InputError
from scoring.figures import counted
from scoring.gate.plan import Plan, Slot
from scoring.judges.base import Judge
from scoring.llm import Model
from scoring.rubric import Rubric
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.attempt import Job
from scoring.scenarios.grades import RECORDS_ONLY
from scoring.scenarios.run import Run
from scoring.scenarios.runner import DEFAULT_WORKERS, run_many

BATCH_RUNS = 200
BATCH_S = 1.0


class Keeper(Protocol):
    """Where runs are kept, and who decides which are wanted: a database, or a server."""

    def wanted(self) -> Sequence[Slot]:
        """The runs of the next round, in order. None are left once there is a verdict."""

    def keep(self, runs: Sequence[Run]) -> None: ...

    def stop(self, problem: str) -> None:
        """No more runs will come for now, for this reason."""


@dataclass
class Runner:
    plan: Plan
    agents: Mapping[str, AgentFile]
    rubric: Rubric
    judge: Judge | None
    limit_usd: float
    model: Model | None = None
    """Plays the callers where the judge has no model."""
    workers: int = DEFAULT_WORKERS
    on_round: Callable[[Sequence[Slot]], object] = lambda slots: None
    on_run: Callable[[Run], object] = lambda run: None
    stop: Callable[[], bool] = lambda: False
    spent_usd: float = field(default=0, init=False)

    @property
    def is_over_limit(self) -> bool:
        """Runs under way when the limit is met still finish, so it can be passed by those few."""
        return self.spent_usd > 0 and self.spent_usd >= self.limit_usd

    def run(self, keeper: Keeper) -> bool:
        """False if `stop` ended it before a verdict. Runs that finished are kept in any case."""
        try:
            while slots := keeper.wanted():
                if self.is_over_limit:
                    keeper.stop(
                        f"It stopped at its spending limit of ${self.limit_usd:.2f}, with "
                        f"{counted(len(slots), 'run')} to go in this round. To resume, raise the "
                        "limit (--spending-limit, or the agent's settings) and run the gate again."
                    )
                    break
                if self.stop():
                    return False
                self.on_round(slots)
                self._run_round(slots, keeper)
        except InputError as refusal:
            keeper.stop(str(refusal))
            raise
        except (KeyboardInterrupt, SystemExit):
            keeper.stop("It was interrupted. Run the gate again to resume.")
            raise
        return True

    def _must_stop(self) -> bool:
        return self.is_over_limit or self.stop()

    def _run_round(self, slots: Sequence[Slot], keeper: Keeper) -> None:
        scenarios, agents = self.plan.scenarios, self.agents
        batch: list[Run] = []
        kept_at = time.monotonic()

        def hand_over() -> None:
            nonlocal batch, kept_at
            runs, batch, kept_at = batch, [], time.monotonic()
            if runs:
                keeper.keep(runs)

        def finished(run: Run) -> None:
            batch.append(_if_fully_judged(run))
            self.spent_usd += run.usage.cost_usd
            self.on_run(run)
            # A run that cost money is not left in memory, where a crash would lose it.
            is_due = len(batch) >= BATCH_RUNS or time.monotonic() - kept_at >= BATCH_S
            if run.usage.cost_usd or is_due:
                hand_over()

        try:
            run_many(
                (Job(scenarios[name], agents[side], side, number) for name, side, number in slots),
                rubric=self.rubric,
                judge=self.judge,
                workers=self.workers,
                caller="plain" if self.plan.plain_caller else None,
                model=self.model,
                on_run=finished,
                stop=self._must_stop,
            )
        finally:
            hand_over()


def _if_fully_judged(run: Run) -> Run:
    """An error in place of half a judgement, so that it is made again once the judge is whole."""
    if (
        run.scorecard
        and run.scorecard.judge != RECORDS_ONLY
        and "no_model" in run.scorecard.gaps.values()
    ):
        remedy = REMEDIES["no_model"]
        error = f"the judge could not read it. {remedy.cause}. {remedy.step}"
        return run.model_copy(update={"scorecard": None, "error": error})
    return run
