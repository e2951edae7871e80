"""What the gate is given, and what it asks for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, Self

from scoring.frozen import Frozen
from scoring.gate.thresholds import Points
from scoring.scorecard import DIMENSIONS, Dimension, Scorecard

Side = Literal["baseline", "candidate"]
Stage = Literal["screening", "confirming", "deciding"]

SIDES: tuple[Side, ...] = ("baseline", "candidate")


class Run(Frozen):
    score: Points
    """Before caps."""
    dimensions: dict[Dimension, Points | None] = {}
    cap: Points | None = None
    """The level of the lowest cap that fired."""
    caps: tuple[str, ...] = ()
    """The criteria whose caps fired."""

    @classmethod
    def from_scorecard(cls, scorecard: Scorecard) -> Self | None:
        """None when there is no score, which the gate treats as an error and never as a number."""
        if scorecard.status != "scored" or scorecard.uncapped_score is None:
            return None
        return cls(
            score=scorecard.uncapped_score,
            dimensions=scorecard.dimensions,
            cap=min((cap.max for cap in scorecard.caps), default=None),
            caps=tuple(cap.criterion for cap in scorecard.caps),
        )

    @property
    def capped(self) -> bool:
        return self.cap is not None or bool(self.caps)

    @property
    def final_score(self) -> float:
        return self.score if self.cap is None else min(self.score, self.cap)


@dataclass(frozen=True)
class ScenarioRuns:
    """Runs in the order they were planned. None holds the place of one that ended in an error."""

    name: str
    safety_critical: bool = False
    baseline: tuple[Run | None, ...] = ()
    candidate: tuple[Run | None, ...] = ()

    def side(self, side: Side) -> tuple[Run | None, ...]:
        return self.baseline if side == "baseline" else self.candidate

    def scored(self, side: Side, start: int, stop: int) -> list[Run]:
        return [run for run in self.side(side)[start:stop] if run is not None]

    def is_complete(self, start: int, stop: int) -> bool:
        return all(len(self.scored(side, start, stop)) == stop - start for side in SIDES)


@dataclass(frozen=True)
class RunsNeeded:
    stage: Stage
    runs: dict[str, dict[Side, int]]
    """How many more runs to append, by scenario and side."""


def dimensions_of(suite: Iterable[ScenarioRuns]) -> tuple[Dimension, ...]:
    """The usual dimensions, and then any of the rubric's own that the runs have."""
    runs = (run for each in suite for run in (*each.baseline, *each.candidate) if run)
    return in_order({*DIMENSIONS, *(name for run in runs for name in run.dimensions)})


def in_order(names: Collection[Dimension]) -> tuple[Dimension, ...]:
    return (*(name for name in DIMENSIONS if name in names), *sorted({*names} - {*DIMENSIONS}))
