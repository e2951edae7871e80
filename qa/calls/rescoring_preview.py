"""Which calls a rubric would score differently. Nothing is stored, and no paid judge is asked."""

from dataclasses import dataclass

from qa.accounts.models import User
from qa.agents.judges import judge_kind
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.rows import load_calls
from scoring.judges import make_judge
from scoring.rubric import Rubric
from scoring.score import score_call
from scoring.scorecard import Scorecard

SAMPLE_SIZE = 100


@dataclass(frozen=True)
class Change:
    call: Call
    before: Scorecard
    after: Scorecard

    @property
    def found(self) -> list[str]:
        return sorted(_findings(self.after) - _findings(self.before))

    @property
    def cleared(self) -> list[str]:
        return sorted(_findings(self.before) - _findings(self.after))

    @property
    def is_in_verdict(self) -> bool:
        before, after = (
            (it.score, it.band, it.outcome, it.intent) for it in (self.before, self.after)
        )
        return before != after or bool(self.found or self.cleared)

    @property
    def checks_gained(self) -> int:
        return len(self.before.unchecked) - len(self.after.unchecked)

    @property
    def points(self) -> float:
        return (self.after.score or 0) - (self.before.score or 0)


@dataclass(frozen=True)
class Preview:
    sampled: int
    changes: list[Change]
    """The largest first."""
    better_checked: int
    less_checked: int
    stands_in: bool
    """The agent has a paid judge, so the local one scored both sides."""
    lacks_model: bool


def preview_rescore(*, agent: Agent, rubric: Rubric, user: User) -> Preview:
    """On the latest calls whose verdict `user` may see."""
    calls = agent.calls.live().open_to(user).filter(scorecard__isnull=False)
    rows = list(calls.order_by("-pk")[:SAMPLE_SIZE])
    judge, current = make_judge("local"), agent.current_rubric().rubric
    pairs = [
        Change(row, score_call(call, current, judge), score_call(call, rubric, judge))
        for row, call in zip(rows, load_calls(rows), strict=True)
    ]
    changes = [pair for pair in pairs if pair.is_in_verdict]
    return Preview(
        sampled=len(rows),
        changes=sorted(changes, key=lambda it: (-abs(it.points), not (it.found or it.cleared))),
        better_checked=sum(pair.checks_gained > 0 for pair in pairs),
        less_checked=sum(pair.checks_gained < 0 for pair in pairs),
        stands_in=judge_kind(agent) != "local",
        lacks_model=any("no_model" in pair.after.gaps.values() for pair in pairs),
    )


def _findings(scorecard: Scorecard) -> set[str]:
    return {deduction.criterion for deduction in scorecard.deductions}
