"""The confirm rule: a drop must matter, appear again on fresh runs, and be beyond chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scoring.gate.compare import Quantity, Spans
from scoring.gate.runs import ScenarioRuns, Stage, dimensions_of
from scoring.gate.thresholds import ConfirmThresholds, exceeds
from scoring.gate.verdict import Check, CheckOutcome, Outcome, Round, Ruling

SCORE, CAP_RATE = Quantity("score"), Quantity("cap_rate")


@dataclass(eq=False)
class _Suspect:
    scenario: ScenarioRuns | None
    quantity: Quantity
    allowance: float
    screening_runs: int
    rounds: list[Round] = field(default_factory=list)
    outcome: CheckOutcome = "unconfirmed"

    def covers(self, suite: Sequence[ScenarioRuns]) -> Sequence[ScenarioRuns]:
        return [self.scenario] if self.scenario else suite

    def spans(self, suite: Sequence[ScenarioRuns], starts: dict[str, int], multiple: int) -> Spans:
        size = multiple * self.screening_runs
        return {s.name: (starts[s.name], starts[s.name] + size) for s in self.covers(suite)}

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

    for stage, multiple, alpha in _rounds(limits):
        # A round starts after every run of the rounds before it, so its runs are always fresh.
        starts = dict(planned)
        pending = [s for s in suspects if s.outcome in ("unconfirmed", "inconclusive")]
        waiting = []
        for suspect in pending:
            covered, spans = suspect.covers(suite), suspect.spans(suite, starts, multiple)
            if all(each.is_complete(*spans[each.name]) for each in covered):
                found = suspect.quantity.compare(covered, spans, stage)
                _test(suspect, found, alpha / len(suspects), limits)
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
    for each in suite:
        if each.safety_critical:
            yield _Suspect(each, SCORE, limits.safety_points, limits.safety_runs)
            yield _Suspect(each, CAP_RATE, limits.safety_cap_rate, limits.safety_runs)
        else:
            yield _Suspect(each, SCORE, limits.ordinary_points, limits.ordinary_runs)
            yield _Suspect(each, CAP_RATE, limits.ordinary_cap_rate, limits.ordinary_runs)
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
    return exceeds(screened.drop, check.allowance)


def _rounds(limits: ConfirmThresholds) -> list[tuple[Stage, int, float]]:
    """Each round's size, as a multiple of screening, and the error rate that it tests at."""
    if not limits.deciding_multiple:
        return [("confirming", limits.confirming_multiple, limits.alpha)]
    # An unchanged agent reaches the deciding round with a chance of at most inconclusive_p, so
    # that round spends inconclusive_p * alpha of the budget, and confirming gets the rest.
    return [
        ("confirming", limits.confirming_multiple, limits.alpha * (1 - limits.inconclusive_p)),
        ("deciding", limits.deciding_multiple, limits.alpha),
    ]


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
