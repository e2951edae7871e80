"""The interface that judges share."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Protocol, Self

from scoring.call import Call
from scoring.checks.task import needs_verdict
from scoring.frozen import Frozen
from scoring.llm import Model, ModelError, Usage
from scoring.rubric import Rubric
from scoring.verdict import Verdict

if TYPE_CHECKING:
    from scoring.judges.llm import ModelJudge


class Example(Frozen):
    """A call that people labelled, shown to the judge as a few-shot example."""

    call: Call
    failed: dict[str, tuple[int, ...]]
    """The turns of each criterion that the call fails."""
    passed: tuple[str, ...] = ()


def examples_apart_from(criteria: Collection[str], examples: Iterable[Example]) -> list[Example]:
    """Without their labels on these criteria. One that has no other label goes."""
    kept = (
        Example(
            call=each.call,
            failed={name: turns for name, turns in each.failed.items() if name not in criteria},
            passed=tuple(name for name in each.passed if name not in criteria),
        )
        for each in examples
    )
    return [each for each in kept if each.failed or each.passed]


class JudgeError(ModelError):
    """The call was not judged."""


class Judge(Protocol):
    """A judge that asks no model inherits all but `version` and `observe`."""

    @property
    def model(self) -> Model | None:
        return None

    @property
    def in_batches(self) -> "ModelJudge | None":
        """Itself, if it can judge calls in batches."""
        return None

    def version(self, rubric: Rubric) -> str:
        """`kind@hash` of model, prompt, examples and wording. Prices and weights are not in it."""

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        """Report what happened, with checked citations, or raise `JudgeError`."""

    def estimate(self, calls: Iterable[Call], rubric: Rubric, *, batch: bool = False) -> Usage:
        """Roughly what judging these calls in one run would use. It makes no request."""
        return Usage()

    def for_invented_calls(self) -> Self:
        """The same version, for scenario runs. Only its examples are then masked."""
        return self


def verdict_on(call: Call, rubric: Rubric, judge: Judge) -> Verdict | JudgeError | None:
    """What `build_scorecard` takes: None where records settle the call, or the judge's failure."""
    try:
        return judge.observe(call, rubric) if needs_verdict(call) else None
    except JudgeError as error:
        return error
