"""Scores a call: the judge observes, records decide what they can, and the rubric prices it."""

from collections.abc import Sequence

from scoring.call import Call, EndReason
from scoring.checks.claims import check_claims
from scoring.checks.findings import Finding, Findings
from scoring.checks.outcome import Ending, ending_of, supplied_outcome
from scoring.checks.records import Records
from scoring.checks.steps import check_steps
from scoring.checks.systems import check_latency, check_systems
from scoring.checks.task import check_task, is_settled, spoke
from scoring.checks.writes import check_writes
from scoring.fingerprint import fingerprint
from scoring.judges.base import Judge, JudgeError, Verdict
from scoring.rubric import Rubric
from scoring.scorecard import DIMENSIONS, Deduction, Dimension, Scorecard
from scoring.tally import tally

NOT_SCORABLE = {
    "spam": "The call was spam.",
    "wrong_number": "The caller had the wrong number.",
    "silent_caller": "The caller never spoke.",
    "withheld": "The transcript was withheld.",
}
# A judge reports these as claims and steps, so that records have the last word on them.
NOT_EVENTS = ("false_confirmation", "step_missed")


def score_call(call: Call, rubric: Rubric, judge: Judge) -> Scorecard:
    """Judge and score one call. If the judge fails, the scorecard is `incomplete`."""
    verdict: Verdict | JudgeError | None
    try:
        verdict = judge.observe(call, rubric) if needs_verdict(call) else None
    except JudgeError as error:
        verdict = error
    return build_scorecard(call, rubric, verdict, judge=judge.version(rubric))


def needs_verdict(call: Call) -> bool:
    """False where records settle the call: it was withheld, or one side never spoke."""
    return not call.transcript_withheld and spoke(call, "agent") and spoke(call, "caller")


def verdict_key(call: Call, rubric: Rubric) -> str:
    """A hash of all that a judge sees. Weights, points, caps and bands are not in it."""
    return fingerprint(
        [(turn.speaker, turn.text, turn.interrupted) for turn in call.turns],
        call.model_dump_json(
            include={
                "started_at",
                "caller",
                "intent",
                "end_reason",
                "telephony",
                "tool_calls_partial",
            },
        ),
        call.tool_calls
        and [
            (item.name, item.after_turn, item.arguments, item.result, item.status)
            for item in call.tool_calls
        ],
        rubric.facts.for_call(call).model_dump(mode="json"),
        rubric.definitions,
    )


def build_scorecard(
    call: Call,
    rubric: Rubric,
    verdict: Verdict | JudgeError | None,
    *,
    judge: str,
    extra: Sequence[Deduction] = (),
) -> Scorecard:
    """Score a call from a verdict, a judge's failure, or (with None) its records alone.

    `extra` holds deductions made elsewhere, such as a scenario's failed assertions.
    """
    error = verdict if isinstance(verdict, JudgeError) else None
    seen = verdict if isinstance(verdict, Verdict) else None
    records = Records(call, rubric)
    if not extra and (reason := _not_scorable(records, seen)):
        return _unscored(records, reason, judge, provisional=seen is not None)

    intents = _intents(records, seen)
    intent = intents[0] if intents else None
    findings = Findings()
    check_systems(records, findings)
    check_latency(call, rubric.latency, findings)
    check_writes(records, findings)
    claims = check_claims(records, seen.claims if seen else (), findings)
    check_task(records, intent, seen, findings)
    _add_verdict(records, intent, seen, findings)
    check_steps(records, intents, seen, findings)

    deductions = (*extra, *findings.deductions(rubric))
    undecided = findings.unchecked - {deduction.criterion for deduction in deductions}
    unchecked = tuple(name for name in rubric.criteria if name in undecided)
    total = tally(rubric, deductions, _applicable(records, seen, undecided))
    scored = error is None and total.score is not None
    ending = ending_of(records, intent, seen, deductions)
    return Scorecard(
        call_id=call.id,
        status="scored" if scored else "incomplete",
        status_reason="" if scored else str(error or "Nothing on this call could be checked."),
        score=total.score if scored else None,
        uncapped_score=total.uncapped_score if scored else None,
        band=total.band if scored else None,
        provisional=verdict is not None,
        partly_checked=not undecided.isdisjoint(rubric.cap_criteria),
        intent=intent or call.intent,
        outcome=ending.outcome,
        outcome_cause=ending.cause,
        supplied_outcome=_contradicted(records, ending),
        dimensions=total.dimensions if scored else dict.fromkeys(DIMENSIONS),
        deductions=deductions,
        caps=total.caps,
        claims=claims,
        unchecked=unchecked,
        unknown_tools=records.unknown_tools,
        rubric=rubric.version,
        judge=judge,
    )


def _not_scorable(records: Records, verdict: Verdict | None) -> str | None:
    call = records.call
    if call.transcript_withheld:
        return "withheld"
    # Nothing that a caller says, or does not say, hides a write or a crash from the figures.
    if records.achieved or call.end_reason == EndReason.AGENT_ERROR:
        return None
    if spoke(call, "caller"):
        return verdict.not_scorable if verdict else None
    hung_up_at_once = (
        call.end_reason == EndReason.CALLER_HUNG_UP
        and call.duration_s is not None
        and call.duration_s <= records.rubric.latency.dead_air_s
    )
    return "silent_caller" if spoke(call, "agent") or hung_up_at_once else None


def _unscored(records: Records, reason: str, judge: str, *, provisional: bool) -> Scorecard:
    known = reason == "withheld" and (
        records.achieved or records.transferred or supplied_outcome(records)
    )
    ending = ending_of(records, None, None, ()) if known else Ending("abandoned")
    return Scorecard(
        call_id=records.call.id,
        status="not_scorable",
        status_reason=NOT_SCORABLE[reason],
        provisional=provisional,
        intent=records.call.intent,
        outcome=ending.outcome,
        outcome_cause=ending.cause if known else NOT_SCORABLE[reason],
        supplied_outcome=_contradicted(records, ending),
        dimensions=dict.fromkeys(DIMENSIONS),
        unknown_tools=records.unknown_tools,
        rubric=records.rubric.version,
        judge=judge,
    )


def _contradicted(records: Records, ending: Ending) -> str | None:
    return None if supplied_outcome(records) == ending.outcome else records.call.outcome


def _intents(records: Records, verdict: Verdict | None) -> list[str]:
    """The main one first: as supplied, as the judge heard it, or as the writes imply."""
    known = records.rubric.intents
    named = dict.fromkeys((records.call.intent, *(verdict.intents if verdict else ())))
    intents = [name for name in named if name and name in known]
    return intents or records.implied_intents[:1]


def _add_verdict(
    records: Records, intent: str | None, verdict: Verdict | None, findings: Findings
) -> None:
    criteria = records.rubric.criteria
    judged = {name for name, criterion in criteria.items() if criterion.needs_judge}
    findings.unchecked |= judged.intersection(verdict.unchecked) if verdict else judged
    overruled = set(NOT_EVENTS)
    if is_settled(records, intent):
        overruled.add("task_failed")
    if records.complete and all(use.state == "failed" for use in records.writes):
        overruled.add("wrong_write")
    findings.unchecked -= overruled.difference(NOT_EVENTS)
    findings.found += (
        Finding(
            event.criterion,
            event.reason,
            event.turns,
            event.tool_calls,
            source="judge",
            quote=event.quote,
        )
        for event in (verdict.events if verdict else ())
        if event.criterion in judged and event.criterion not in overruled
    )


def _applicable(records: Records, verdict: Verdict | None, unchecked: set[str]) -> set[Dimension]:
    """The dimensions that apply to this call and in which something was checked."""
    checked = {
        criterion.dimension
        for name, criterion in records.rubric.criteria.items()
        if name not in unchecked and name != "assertion_failed"
    }
    if not (verdict.handoff_appropriate if verdict else records.transfers):
        checked.discard("escalation")
    if not (records.uses or records.call.telephony):
        checked.discard("reliability")
    return checked
