"""Holding a call, played or recorded, to a scenario's expectations."""

from collections.abc import Sequence

from scoring.call import Call
from scoring.checks.records import Records
from scoring.rubric import Rubric
from scoring.scenarios.assertions import (
    AssertionResult,
    check_scorecard,
    check_speech,
    check_writes,
)
from scoring.scenarios.ledger import Ledger, LedgerEntry, WriteState
from scoring.scenarios.scenario import Scenario
from scoring.score import build_scorecard
from scoring.scorecard import Deduction, Scorecard
from scoring.tools import ToolState
from scoring.verdict import Verdict

ASSERTION_FAILED = "assertion_failed"
RECORDS_ONLY = "records-only"
_STATES: dict[ToolState, WriteState] = {
    "succeeded": "written",
    "failed": "failed",
    "unknown": "unknown",
}


def check_call(
    scenario: Scenario, call: Call, rubric: Rubric, scorecard: Scorecard | None = None
) -> tuple[AssertionResult, ...]:
    """Replay a recorded call against the expectations.

    Give its scorecard to check the outcome and criteria that take a judge. The call must use the
    scenario's ids and names, so replace them in it first if they were replaced in the scenario.
    """
    scenario.check_against(rubric)
    card = scorecard or build_scorecard(call, rubric, None, judge=RECORDS_ONLY)
    records = Records(call, rubric)
    results = check_writes(scenario.expect.writes, _ledger_of(records, scenario))
    if not records.all_kept or set(records.unknown_tools).difference(scenario.signatures):
        # Writes may be missing from this ledger, so only those that are in it prove anything.
        unknown = {"state": "unchecked", "actual": "the records do not show all of its writes"}
        results = [
            result if result.failed and result.tool_calls else result.model_copy(update=unknown)
            for result in results
        ]
    results += check_speech(scenario.expect, call)
    results += check_scorecard(scenario.expect, card, rubric, judged=card.judge != RECORDS_ONLY)
    return tuple(results)


def _ledger_of(records: Records, scenario: Scenario) -> Ledger:
    """The writes of a recorded call."""
    return tuple(
        LedgerEntry(
            operation=operation,
            arguments=use.arguments,
            state=_STATES[use.state],
            after_turn=use.after_turn,
            tool_call=use.number,
        )
        for use in records.uses
        if (operation := scenario.ledger_name(use.name, records.rubric))
    )


def grade(
    scenario: Scenario,
    call: Call,
    results: Sequence[AssertionResult],
    *,
    rubric: Rubric,
    verdict: Verdict | None = None,
    judge: str = RECORDS_ONLY,
) -> tuple[tuple[AssertionResult, ...], Scorecard]:
    """Score a run like a live call, add the assertions on that score, and deduct for failures."""
    card = build_scorecard(call, rubric, verdict, judge=judge)
    judged = verdict is not None
    checked = (*results, *check_scorecard(scenario.expect, card, rubric, judged=judged))
    if verdict and verdict.not_scorable == "language":
        # A live call goes unscored. A run still has its assertions and records to be graded on.
        verdict, judge = None, RECORDS_ONLY
        card = build_scorecard(call, rubric, verdict, judge=judge)
    if failures := [_deduction(result, rubric) for result in checked if result.failed]:
        card = build_scorecard(call, rubric, verdict, judge=judge, extra=failures)
    return checked, card


def _deduction(result: AssertionResult, rubric: Rubric) -> Deduction:
    return rubric.deduction(
        ASSERTION_FAILED,
        source="record",
        record="assertion",
        reason=str(result),
        turns=result.turns,
        tool_calls=result.tool_calls,
    )
