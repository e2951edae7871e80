"""From a plan and the runs made so far, to the runs still wanted or the report.

Nothing here keeps state, so an interrupted run, a stored one and one posted from CI are all
assessed alike.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scoring.figures import counted
from scoring.gate import evidence
from scoring.gate.evaluation import conclude, evaluate
from scoring.gate.plan import Plan, Runs, Slot
from scoring.gate.report import Report, TargetResult
from scoring.gate.runs import SIDES, RunsNeeded, ScenarioRuns
from scoring.gate.runs import Run as Scores
from scoring.gate.summary import scenario_result
from scoring.gate.thresholds import Thresholds
from scoring.gate.verdict import GateVerdict, Ruling, ScenarioResult
from scoring.gate.wording import describe
from scoring.rubric import Rubric
from scoring.scenarios.grades import grade
from scoring.scenarios.report import left_out
from scoring.scenarios.run import Run
from scoring.scenarios.scenario import Scenario
from scoring.scenarios.stability import STABILITY_RUNS, check_stability
from scoring.scorecard import Scorecard

MAX_ERRORS_NAMED = 3
JUDGED_ASSERTIONS = ("outcome", "never_fires")
RECORDS_ONLY_NOTE = "Records only: no judge was asked, so only assertions and record checks count."


def assess(
    plan: Plan,
    runs: Runs,
    rubric: Rubric,
    *,
    judge_obstacle: str = "",
    watched: Iterable[str] = (),
) -> tuple[Report, list[Slot]]:
    """The report as things stand, and the runs to make next. With none left, it is final.

    `judge_obstacle` says why the judge cannot be relied on. `watched` criteria are counted even
    if they never fire.
    """
    table = _Table(plan, runs, rubric, judge_obstacle)
    main = table.compare("baseline", plan.protected)
    pinned = None
    if "pinned" in plan.versions and plan.protected:
        # What the older release could not do yet would only hide the candidate's losses.
        known = [each for each in plan.protected if not table.mostly_fails(each, "pinned")]
        pinned = table.compare("pinned", known) if known else None
    targets = [
        TargetResult(**dict(table.head_to_head(each)), fixed=table.is_fixed(each))
        for each in plan.targets
    ]
    quarantined = [table.head_to_head(each) for each in plan.quarantined]

    outcome, reasons, notes = main.verdict, list(main.reasons), list(main.notes)
    if outcome != "pass":
        reasons += evidence.dimension_changes(main)
    if pinned and pinned.verdict != "pass":
        against = f"Against the pinned release {plan.versions['pinned'].name}"
        found = [f"{against}: {reason}" for reason in pinned.reasons if reason not in reasons]
        reasons = found if outcome == "pass" else reasons + found
        outcome = "block" if "block" in (outcome, pinned.verdict) else "inconclusive"
    gating = {slot: run for slot, run in runs.items() if slot.scenario in table.protected}
    others = [run for slot, run in runs.items() if slot not in gating]
    if outcome == "inconclusive":
        reasons, notes = [*_errors(gating.values()), *reasons], [*notes, *_errors(others)]
    else:
        notes += _errors(runs.values())
    if outcome != "pass" and (breakdowns := evidence.breakdowns(gating)):
        reasons, notes = _led_by(breakdowns, main, reasons, notes)
    varied = (each for each in plan.protected if each.is_variation)
    if unmet := [each.name for each in varied if table.mostly_fails(each, "baseline")]:
        notes.append(f"The baseline mostly fails these variations too: {', '.join(unmet)}.")
    if plan.judge is None:
        skipped = left_out(runs.values())
        notes.append(RECORDS_ONLY_NOTE + f" Left out: {'; '.join(skipped)}." * bool(skipped))
    report = Report(
        **dict(main) | {"verdict": outcome, "reasons": reasons, "notes": notes},
        candidate=plan.versions["candidate"],
        baseline=plan.versions["baseline"],
        records_only=plan.judge is None,
        rubric=plan.rubric,
        judge=plan.judge,
        targets=targets,
        quarantined=quarantined,
        pinned=pinned,
        criteria=evidence.count_criteria(runs, watched),
        evidence=evidence.cite(main, runs, "baseline")
        + (evidence.cite(pinned, runs, "pinned") if pinned else []),
    )
    return report, table.wanted()


@dataclass
class _Table:
    """The runs, laid out as the rules read them. It notes each slot that a rule asks for."""

    plan: Plan
    runs: Runs
    rubric: Rubric
    judge_obstacle: str
    _last: dict[tuple[str, str], int] = field(default_factory=dict)
    _asked: dict[tuple[str, str], int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, side, number in self.runs:
            self._last[name, side] = max(number, self._last.get((name, side), 0))

    @cached_property
    def protected(self) -> set[str]:
        return {each.name for each in self.plan.protected}

    def wanted(self) -> list[Slot]:
        """In rounds, with the sides taking turns to go first so that drift falls on all alike."""
        slots = [
            slot
            for key in {*self._last, *self._asked}
            for number in range(max(self._last.get(key, 0), self._asked.get(key, 0)))
            if (slot := Slot(*key, number + 1)) not in self.runs
        ]
        turn = {"baseline": 0, "candidate": 1, "pinned": 2}
        return sorted(slots, key=lambda s: (s.number, s.scenario, turn[s.side] * (-1) ** s.number))

    def compare(self, against: str, scenarios: Sequence[Scenario]) -> GateVerdict:
        """A judge that is unproven or failed can neither pass nor block; the records still can."""
        obstacles = [self.judge_obstacle] if self.judge_obstacle else []
        plain = (each for each in scenarios if not each.is_variation)
        if failing := [each.name for each in plain if self.mostly_fails(each, against)]:
            obstacles.append(
                f"The baseline itself mostly fails {', '.join(failing)}, so nothing is protected "
                "there. Repair the scenario, or quarantine it under Scenarios."
            )
        passed_unseen = left_out(
            run for run in self.runs.values() if run.scenario in self.protected
        )
        if self.plan.judge and passed_unseen:
            obstacles.append(f"Some expectations were not checked: {'; '.join(passed_unseen)}.")
        judged, is_final = self._apply(against, scenarios, lambda run: run.scorecard, obstacles)
        if judged.verdict == "block":
            is_in_doubt = bool(self.judge_obstacle)
        else:
            is_in_doubt = any(run.error and run.call for run in self.runs.values())
        if not (self.plan.judge and is_final and is_in_doubt):
            return judged

        by_records, _ = self._apply(against, scenarios, self._on_records, obstacles)
        if by_records.verdict == "block":
            shown = judged if judged.verdict == "block" else by_records
            note = "The records alone block it, whatever the judge says."
            return shown.model_copy(update={"notes": (*shown.notes, note)})
        if judged.verdict != "block":
            return judged
        doubt = "This would block, but it rests on the judge and the records alone do not show it."
        return judged.model_copy(
            update={
                "verdict": "inconclusive",
                "reasons": (*judged.reasons, doubt, self.judge_obstacle),
                "notes": tuple(note for note in judged.notes if note != self.judge_obstacle),
            }
        )

    def head_to_head(self, scenario: Scenario) -> ScenarioResult:
        for side in SIDES:
            self._ask(scenario.name, side, STABILITY_RUNS)
        laid_out = self._lay_out(scenario, "baseline", lambda run: run.scorecard)
        planned = max(len(laid_out.baseline), len(laid_out.candidate))
        return scenario_result(laid_out, "final_score", Ruling(None, {scenario.name: planned}))

    def is_fixed(self, scenario: Scenario) -> bool:
        cards = [run.scorecard for run in self._column(scenario.name, "candidate") if run]
        return check_stability(cards).verdict == "stable"

    def mostly_fails(self, scenario: Scenario, side: str) -> bool:
        runs = [run for run in self._column(scenario.name, side) if run and run.scorecard]
        return 2 * sum(not run.passed for run in runs) > len(runs)

    def _apply(
        self,
        against: str,
        scenarios: Sequence[Scenario],
        card_of: Callable[[Run], Scorecard | None],
        obstacles: Sequence[str],
    ) -> tuple[GateVerdict, bool]:
        suite = [self._lay_out(each, against, card_of) for each in scenarios]
        rule, limits = self.plan.rule, self._thresholds()
        result = evaluate(suite, rule, limits, obstacles=obstacles)
        if not isinstance(result, RunsNeeded):
            return result, True
        for name, sides in result.runs.items():
            for side, more in ((against, sides["baseline"]), ("candidate", sides["candidate"])):
                self._ask(name, side, self._last.get((name, side), 0) + more)
        return conclude(suite, rule, limits, obstacles=obstacles), False

    def _thresholds(self) -> Thresholds:
        """Two comparisons share the budget for blocking an unchanged agent."""
        limits = self.plan.thresholds
        if "pinned" not in self.plan.versions:
            return limits
        halved = limits.confirm.model_copy(update={"alpha": limits.confirm.alpha / 2})
        return limits.model_copy(update={"confirm": halved})

    def _lay_out(
        self, scenario: Scenario, against: str, card_of: Callable[[Run], Scorecard | None]
    ) -> ScenarioRuns:
        def scores(side: str) -> tuple[Scores | None, ...]:
            cards = (card_of(run) if run else None for run in self._column(scenario.name, side))
            return tuple(Scores.from_scorecard(card) if card else None for card in cards)

        return ScenarioRuns(
            scenario.name, scenario.safety_critical, scores(against), scores("candidate")
        )

    def _on_records(self, run: Run) -> Scorecard | None:
        scenario = self.plan.scenarios[run.scenario]
        if run.call is None:
            return None
        own = [each for each in run.assertions if each.assertion not in JUDGED_ASSERTIONS]
        return grade(scenario, run.call, own, rubric=self.rubric)[1]

    def _column(self, name: str, side: str) -> list[Run | None]:
        last = self._last.get((name, side), 0)
        return [self.runs.get(Slot(name, side, number + 1)) for number in range(last)]

    def _ask(self, name: str, side: str, count: int) -> None:
        self._asked[name, side] = max(count, self._asked.get((name, side), 0))


def _led_by(
    breakdowns: list[evidence.Breakdown], main: GateVerdict, reasons: list[str], notes: list[str]
) -> tuple[list[str], list[str]]:
    """A crash comes first. If it is widespread, the drops that it causes are left to the tables."""
    lead = [str(each) for each in breakdowns[:MAX_ERRORS_NAMED]]
    broken = {name for each in breakdowns for name in each.scenarios}
    if len(broken) <= MAX_ERRORS_NAMED:
        return [*lead, *reasons], notes
    results = {describe(check) for check in main.suspects if check.scenario in (None, *broken)}
    return (
        [*lead, *(reason for reason in reasons if reason not in results)],
        [note for note in notes if note not in results],
    )


def _errors(runs: Iterable[Run]) -> list[str]:
    errors = Counter(run.error for run in runs if run.error)
    return [
        f"{counted(count, 'run')} ended in an error: {error.rstrip('.')}. "
        "Running the gate again repeats only those."
        for error, count in errors.most_common(MAX_ERRORS_NAMED)
    ]
