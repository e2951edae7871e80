"""The confirm rule: a drop must matter, appear again on fresh runs, and be beyond chance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from scoring.gate.quantities import Quantity, Spans
from scoring.gate.runs import ScenarioRuns, Stage, dimensions_of
from scoring.gate.thresholds import ConfirmThresholds, exceeds
from scoring.gate.verdict import Check, CheckOutcome, Outcome, Round, Ruling

SCORE, CAP_RATE = Quantity("score"), Quantity("cap_rate")
ALPHA_SPENT = 0.4
"""With deciding rounds, more runs can stand in for risk, so less of `alpha` is spent."""
RULED_OUT_Z = 2.33
"""A new cap that is really there is dismissed about once in a hundred looks."""
SMALLEST_RISE = 0.15
"""Where the baseline caps so often that a new cap would add less, looking would cost too much."""


@dataclass(eq=False)
class _Suspect:
    scenario: ScenarioRuns | None
    quantity: Quantity
    allowance: float
    screening_runs: int
    new_cap: float = 0
    """The share of good runs that a new cap would spoil, which is to be ruled out."""
    rounds: list[Round] = field(default_factory=list)
    outcome: CheckOutcome = "unconfirmed"

    def covers(self, suite: Sequence[ScenarioRuns]) -> Sequence[ScenarioRuns]:
        return [self.scenario] if self.scenario else suite

    def spans(self, suite: Sequence[ScenarioRuns], starts: dict[str, int], multiple: int) -> Spans:
        size = multiple * self.screening_runs
        return {s.name: (starts[s.name], starts[s.name] + size) for s in self.covers(suite)}

    def may_hide_a_cap(self, stop: int) -> bool:
        """Whether the runs so far fit a new cap, even if their rise is within the allowance."""
        if not (self.scenario and self.new_cap):
            return False
        old, new = map(fmean, CAP_RATE.values(self.scenario, 0, stop))
        feared = old + self.new_cap * (1 - old)
        variance = feared * (1 - feared) + (1 - self.new_cap) ** 2 * old * (1 - old)
        is_ruled_out = feared - new >= RULED_OUT_Z * math.sqrt(variance / stop)
        return feared - old >= SMALLEST_RISE and not is_ruled_out

    def keep_watching(self, multiple: int, last: int) -> None:
        stop = (multiple + 1) * self.screening_runs
        if self.outcome == "cleared" and multiple < last and self.may_hide_a_cap(stop):
            self.outcome = "unconfirmed"

    def as_check(self) -> Check:
        return Check(
            scenario=self.scenario.name if self.scenario else None,
            measure=self.quantity.measure,
            dimension=self.quantity.dimension,
            safety_critical=bool(self.scenario and self.scenario.safety_critical),
            allowance=self.allowance,
            rounds=tuple(self.rounds),
            outcome=self.outcome,
        )


def confirm(suite: Sequence[ScenarioRuns], limits: ConfirmThresholds) -> Ruling:
    planned = {
        each.name: limits.safety_runs if each.safety_critical else limits.ordinary_runs
        for each in suite
    }
    if not all(each.is_complete(0, planned[each.name]) for each in suite):
        return Ruling(None, planned)
    suspects = [check for check in _checks(suite, limits) if _is_suspect(check, suite)]

    def ruling(outcome: Outcome | None, stage: Stage) -> Ruling:
        return Ruling(outcome, planned, stage, [suspect.as_check() for suspect in suspects])

    # Every test pools the runs made after screening, which chose the suspects and so cannot count.
    starts, looks = dict(planned), _looks(limits)
    alpha = limits.alpha * (ALPHA_SPENT / len(looks) if limits.deciding_multiple else 1)
    for stage, multiple in looks:
        pending = [s for s in suspects if s.outcome in ("unconfirmed", "inconclusive")]
        waiting = []
        for suspect in pending:
            covered, spans = suspect.covers(suite), suspect.spans(suite, starts, multiple)
            if all(each.is_complete(*spans[each.name]) for each in covered):
                found = suspect.quantity.compare(covered, spans, stage)
                _test(suspect, found, alpha / len(suspects), limits)
                suspect.keep_watching(multiple, last=looks[-1][1])
            else:
                waiting.append(suspect)
        # Scenarios are asked for first, because a block there saves running the suite again.
        asked = [suspect for suspect in waiting if suspect.scenario] or waiting
        is_blocked = any(suspect.outcome == "block" for suspect in pending)
        for suspect in pending:
            if suspect not in waiting or (suspect in asked and not is_blocked):
                for name, (_, stop) in suspect.spans(suite, starts, multiple).items():
                    planned[name] = max(planned[name], stop)
        if is_blocked or waiting:
            return ruling("block" if is_blocked else None, stage)
    is_clear = all(suspect.outcome == "cleared" for suspect in suspects)
    return ruling("pass" if is_clear else "inconclusive", stage)


def _checks(suite: Sequence[ScenarioRuns], limits: ConfirmThresholds) -> Iterator[_Suspect]:
    watches = bool(limits.deciding_multiple)
    safety_cap, ordinary_cap = watches * limits.safety_new_cap, watches * limits.ordinary_new_cap
    for each in suite:
        if each.safety_critical:
            yield _Suspect(each, SCORE, limits.safety_points, limits.safety_runs)
            yield _Suspect(each, CAP_RATE, limits.safety_cap_rate, limits.safety_runs, safety_cap)
        else:
            yield _Suspect(each, SCORE, limits.ordinary_points, limits.ordinary_runs)
            yield _Suspect(
                each, CAP_RATE, limits.ordinary_cap_rate, limits.ordinary_runs, ordinary_cap
            )
    runs = min(limits.ordinary_runs, limits.safety_runs)
    yield _Suspect(None, SCORE, limits.suite_points, runs)
    yield _Suspect(None, CAP_RATE, limits.suite_cap_rate, runs)
    for name in dimensions_of(suite):
        yield _Suspect(None, Quantity("dimension", name), limits.allowance_for(name), runs)


def _is_suspect(check: _Suspect, suite: Sequence[ScenarioRuns]) -> bool:
    covered = check.covers(suite)
    spans = {each.name: (0, check.screening_runs) for each in covered}
    if not (screened := check.quantity.compare(covered, spans, "screening")):
        return False
    check.rounds.append(screened)
    return exceeds(screened.drop, check.allowance) or check.may_hide_a_cap(check.screening_runs)


def _looks(limits: ConfirmThresholds) -> list[tuple[Stage, int]]:
    """Each round, with the fresh runs made by its end as a multiple of screening."""
    first, step = limits.confirming_multiple, limits.deciding_multiple
    later = range(1, limits.deciding_rounds + 1) if step else ()
    return [("confirming", first), *(("deciding", first + step * n) for n in later)]


def _test(
    suspect: _Suspect, found: Round | None, p_limit: float, limits: ConfirmThresholds
) -> None:
    if found is None or found.p is None:  # the dimension had no value in the fresh runs
        suspect.outcome = "inconclusive"
        return
    suspect.rounds.append(found.model_copy(update={"p_limit": p_limit}))
    if not exceeds(found.drop, suspect.allowance):
        suspect.outcome = "cleared"
    elif found.p <= p_limit:
        suspect.outcome = "block"
    else:
        suspect.outcome = "inconclusive" if found.p <= limits.inconclusive_p else "cleared"
