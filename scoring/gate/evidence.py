"""What lies behind a verdict: criterion counts, and the runs in which the two sides differ."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import NamedTuple

from scoring.figures import counted
from scoring.gate.plan import Runs
from scoring.gate.report import Citation, CitedDeduction, Count, CriterionCounts
from scoring.gate.runs import SIDES
from scoring.gate.thresholds import exceeds
from scoring.gate.verdict import GateVerdict
from scoring.scenarios.run import Run
from scoring.scorecard import Scorecard

MAX_CITED = 5

_Scored = tuple[Run, Scorecard]


class Breakdown(NamedTuple):
    """One way in which the candidate crashed, fell silent or hung up."""

    cause: str
    scenarios: list[str]
    """One name for each run."""

    def __str__(self) -> str:
        names = sorted(set(self.scenarios))
        where = ", ".join(names) if len(names) <= MAX_CITED else counted(len(names), "scenario")
        runs = counted(len(self.scenarios), "run")
        return f"The candidate broke down in {runs} of {where}: {self.cause.rstrip('.')}."


def breakdowns(runs: Runs) -> list[Breakdown]:
    """Those in scenarios that the baseline always saw through, the commonest first."""
    failures = [
        (run, it.actual) for run in runs.values() for it in run.failures if it.assertion == "agent"
    ]
    shared = {run.scenario for run, _ in failures if run.side == "baseline"}
    found: dict[str, list[str]] = {}
    for run, cause in failures:
        if run.side == "candidate" and run.scenario not in shared:
            found.setdefault(cause, []).append(run.scenario)
    return sorted(starmap(Breakdown, found.items()), key=lambda it: (-len(it.scenarios), it.cause))


def count_criteria(runs: Runs, always: Iterable[str] = ()) -> dict[str, CriterionCounts]:
    """Each criterion that fired, counted once a run as it is once a live call.

    Only runs made on both sides count, so that extra runs on one side cannot tilt the rates.
    """
    pairs = list(_pairs(runs, "baseline"))
    fired: dict[str, Counter[str]] = {side: Counter() for side in SIDES}
    unchecked: dict[str, Counter[str]] = {side: Counter() for side in SIDES}
    for run, card in chain.from_iterable(pairs):
        names = {item.criterion for item in card.deductions}
        fired[run.side].update(names)
        unchecked[run.side].update(set(card.unchecked) - names)

    def count(side: str, name: str) -> Count:
        return Count(fired=fired[side][name], checked=len(pairs) - unchecked[side][name])

    return {
        name: CriterionCounts(baseline=count("baseline", name), candidate=count("candidate", name))
        for name in sorted({*fired["baseline"], *fired["candidate"], *always})
    }


def cite(verdict: GateVerdict, runs: Runs, against: str) -> list[Citation]:
    """The worst pair of each scenario in doubt or, if only the suite is, of those that fell."""
    doubts = [check for check in verdict.suspects if check.outcome != "cleared"]
    named = [check.scenario for check in doubts if check.scenario]
    worst: dict[str, tuple[float, _Scored, _Scored]] = {}
    dimensions = [check.dimension for check in doubts if check.dimension]
    for pair in _pairs(runs, against) if doubts or verdict.verdict == "block" else ():
        (_, before), (candidate, after) = pair
        drops = [(before.score or 0) - (after.score or 0)] + [
            was - now
            for name in dimensions
            if (was := before.dimensions.get(name)) is not None
            and (now := after.dimensions.get(name)) is not None
        ]
        if max(drops) > worst.get(candidate.scenario, (0,))[0]:
            worst[candidate.scenario] = (max(drops), *pair)
    gating = {each.name for each in verdict.scenarios} & worst.keys()
    largest = sorted(gating, key=lambda name: (-worst[name][0], name))[:MAX_CITED]
    chosen = [name for name in dict.fromkeys(named) if name in worst][:MAX_CITED] or largest
    return [_difference(*worst[name][1], *worst[name][2]) for name in chosen]


def dimension_changes(verdict: GateVerdict) -> list[str]:
    """One sentence that sets what was lost beside what was gained, or none without a loss."""
    fell, rose = [], []
    for name, each in verdict.dimensions.items():
        allowance = each.allowance or 0
        if each.difference and exceeds(abs(each.difference), allowance):
            change = f"from {each.baseline:.1f} to {each.candidate:.1f}"
            if each.difference > 0:
                rose.append(f"{name} rose {change}")
            else:
                allowed = f" (allowance {allowance:g})" if each.allowance is not None else ""
                fell.append(f"{name} fell {change}{allowed}")
    gains = f", while {' and '.join(rose)}" if rose else ""
    return [f"Over all runs, {' and '.join(fell)}{gains}."] if fell else []


def _pairs(runs: Runs, against: str) -> Iterator[tuple[_Scored, _Scored]]:
    for slot in sorted(slot for slot in runs if slot.side == against):
        other, candidate = runs[slot], runs.get(slot._replace(side="candidate"))
        if candidate and other.scorecard and candidate.scorecard:
            yield (other, other.scorecard), (candidate, candidate.scorecard)


def _difference(other: Run, before: Scorecard, candidate: Run, after: Scorecard) -> Citation:
    shared = Counter(item.criterion for item in before.deductions)
    own = Counter(item.criterion for item in after.deductions) - shared
    return Citation(
        scenario=candidate.scenario,
        against=other.side,
        run=candidate.number,
        scores=(before.score or 0, after.score or 0),
        deductions=tuple(
            CitedDeduction(**dict(item)) for item in after.deductions if item.criterion in own
        ),
        writes_lost=writes_only_in(other, candidate),
        writes_added=writes_only_in(candidate, other),
    )


def writes_only_in(run: Run, other: Run) -> tuple[str, ...]:
    """Compared as values, since a stored run has its arguments in another order."""
    unmatched = [(entry.operation, entry.arguments, entry.state) for entry in other.ledger]
    own = []
    for entry in run.ledger:
        if (write := (entry.operation, entry.arguments, entry.state)) in unmatched:
            unmatched.remove(write)
        else:
            own.append(str(entry))
    return tuple(own)
