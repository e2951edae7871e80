"""Scores a call: the judge observes, records decide what they can, and the rubric prices it."""

from collections.abc import Sequence

from scoring.audio.measures import Measures
from scoring.call import Call, EndReason
from scoring.checks.amounts import has_price_source
from scoring.checks.arguments import check_arguments
from scoring.checks.claims import check_claims
from scoring.checks.consent import check_consent
from scoring.checks.findings import Finding, Findings
from scoring.checks.machines import machine_heard, machine_in
from scoring.checks.outcome import UNKNOWN, Ending, ending_of, supplied_outcome
from scoring.checks.quotes import check_quotes
from scoring.checks.records import Records, records_of
from scoring.checks.requirements import check_requirements
from scoring.checks.steps import check_steps
from scoring.checks.systems import check_systems
from scoring.checks.task import check_task, is_settled, spoke
from scoring.checks.voice import check_latency, check_overlaps
from scoring.checks.writes import check_writes
from scoring.fingerprint import fingerprint
from scoring.judges.base import Judge, JudgeError, verdict_on
from scoring.rubric import Rubric
from scoring.scorecard import Coverage, Deduction, Dimension, Gap, Scorecard, Status
from scoring.tally import tally
from scoring.transcript import is_outbound
from scoring.verdict import REPORTED_AS, Verdict

NOT_SCORABLE = {
    "spam": "The call was spam.",
    "wrong_number": "The caller had the wrong number.",
    "silent_caller": "The caller never spoke.",
    "withheld": "The transcript was withheld.",
    "voicemail": "The call reached an answering machine.",
    "phone_menu": "The call reached a phone menu, and no person.",
}
# Record checks that hold the records against what was said.
NEED_SPEECH = ("unconfirmed_write", "invented_argument", "undisclosed_charge", "misquoted_record")


def score_call(call: Call, rubric: Rubric, judge: Judge) -> Scorecard:
    """Judge and score one call. If the judge fails, the scorecard is `incomplete`."""
    verdict = verdict_on(call, rubric, judge)
    return build_scorecard(call, rubric, verdict, judge=judge.version(rubric))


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
        # Only when there are any, so that verdicts on calls without them keep their keys.
        *filter(None, (call.instructions, call.instructions and call.variables)),
        *["outbound"] * is_outbound(call),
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
    records = records_of(call, rubric)
    # A scenario run's failed assertions stand, whatever else is true of the call.
    if not extra and (reason := _not_scorable(records, seen)):
        return _unscored(records, reason, judge, provisional=seen is not None)

    intents = _intents(records, seen)
    intent = intents[0] if intents else None
    findings, measures = Findings(), Measures(call)
    _leave_unknowable(records, seen, findings)
    check_systems(records, findings)
    check_latency(measures, rubric.latency, findings)
    check_overlaps(measures, rubric.latency, findings)
    check_writes(records, findings)
    check_requirements(records, findings)
    claims = check_claims(records, seen.claims if seen else (), findings)
    check_task(records, intent, seen, findings)
    _add_verdict(records, intent, seen, findings)
    check_steps(records, intents, seen, findings)
    _check_speech(records, findings)

    deductions = (*extra, *findings.deductions(rubric))
    fired = {deduction.criterion for deduction in deductions}
    gaps = {
        name: findings.gaps[name]
        for name in rubric.criteria
        if name in findings.gaps.keys() - fired
    }
    partly_checked = not gaps.keys().isdisjoint(rubric.cap_criteria)
    total = tally(
        rubric, deductions, _applicable(records, seen, gaps), partly_checked=partly_checked
    )
    status, reason = _status(records, seen, error, total.score, asserted=bool(extra))
    scored = status == "scored"
    applicable = len(rubric.criteria.keys() - {"assertion_failed"})
    ending = ending_of(records, intent, seen, deductions)
    return Scorecard(
        call_id=call.id,
        status=status,
        status_reason=reason,
        score=total.score if scored else None,
        uncapped_score=total.uncapped_score if scored else None,
        band=total.band if scored else None,
        provisional=verdict is not None,
        partly_checked=partly_checked,
        intent=intent or call.intent,
        outcome=ending.outcome,
        outcome_cause=ending.cause,
        supplied_outcome=_contradicted(records, ending),
        dimensions=total.dimensions if scored else dict.fromkeys(rubric.dimensions),
        deductions=deductions,
        caps=total.caps,
        claims=claims,
        unchecked=tuple(gaps),
        gaps=gaps,
        coverage=Coverage(checked=applicable - len(gaps), applicable=applicable),
        voice=measures.summary(dead_air_s=rubric.latency.dead_air_s),
        language=records.transcript.language,
        unknown_tools=records.unknown_tools,
        inferred_tools=records.inferred_tools,
        rubric=rubric.version,
        judge=judge,
    )


def _status(
    records: Records,
    verdict: Verdict | None,
    error: JudgeError | None,
    score: float | None,
    *,
    asserted: bool,
) -> tuple[Status, str]:
    if verdict and verdict.not_scorable == "language" and not asserted:
        language = records.transcript.language
        return "not_scorable", f"The judge cannot read the language of this call ({language})."
    if error or score is None:
        return "incomplete", str(error or "Nothing on this call could be checked.")
    return "scored", ""


def _not_scorable(records: Records, verdict: Verdict | None) -> str | None:
    """The reason, if the call has nothing to score."""
    call = records.call
    if call.transcript_withheld:
        return NOT_SCORABLE["withheld"]
    for side in ("caller", "agent"):
        unread = [item for item in call.unread if item.side in (side, "unknown")]
        if unread and not spoke(call, side):
            return f"The {side}'s side could not be read: {unread[0].what}."
    # Nothing that a caller says, or does not say, hides a write or a crash from the figures.
    if records.achieved or call.end_reason == EndReason.AGENT_ERROR:
        return None
    machine = machine_in(call.end_reason) or machine_heard(records.transcript)
    if machine and not records.transfers:
        return NOT_SCORABLE[machine]
    if spoke(call, "caller"):
        return NOT_SCORABLE.get(verdict.not_scorable or "") if verdict else None
    hung_up_at_once = (
        call.end_reason == EndReason.CALLER_HUNG_UP
        and call.duration_s is not None
        and call.duration_s <= records.rubric.latency.dead_air_s
    )
    return NOT_SCORABLE["silent_caller"] if spoke(call, "agent") or hung_up_at_once else None


def _unscored(records: Records, reason: str, judge: str, *, provisional: bool) -> Scorecard:
    call = records.call
    hidden = call.transcript_withheld or reason not in NOT_SCORABLE.values()
    known = hidden and (records.achieved or records.transferred or supplied_outcome(records))
    if known:
        ending = ending_of(records, None, None, ())
    else:
        # A call whose words are missing was not abandoned for that.
        ending = Ending(UNKNOWN if hidden and not call.transcript_withheld else "abandoned", reason)
    return Scorecard(
        call_id=call.id,
        status="not_scorable",
        status_reason=reason,
        provisional=provisional,
        intent=call.intent,
        outcome=ending.outcome,
        outcome_cause=ending.cause,
        supplied_outcome=_contradicted(records, ending),
        dimensions=dict.fromkeys(records.rubric.dimensions),
        unknown_tools=records.unknown_tools,
        inferred_tools=records.inferred_tools,
        rubric=records.rubric.version,
        judge=judge,
    )


def _leave_unknowable(records: Records, verdict: Verdict | None, findings: Findings) -> None:
    """What no judge could have seen, whatever this one says."""
    if any(item.side != "tools" for item in records.call.unread):
        criteria = records.rubric.criteria
        findings.leave("unread", *(name for name in criteria if criteria[name].needs_judge))
    # These two come first, since closing them is no use until the judge can read the call.
    for name, gap in verdict.gaps.items() if verdict else ():
        if gap in ("language", "no_model"):
            findings.leave(gap, name)
    if not (records.facts.rules or records.instructions):
        findings.leave("no_policy", "rule_missed")


def _check_speech(records: Records, findings: Findings) -> None:
    # What seems never to have been said may be in the part that could not be read.
    if any(item.side != "tools" for item in records.call.unread):
        findings.leave("unread", *NEED_SPEECH)
        return
    if not records.complete:
        findings.leave(records.gap, *NEED_SPEECH)
    check_arguments(records, findings)
    check_consent(records, findings)
    check_quotes(records, findings)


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
    for name in judged.intersection(verdict.unchecked) if verdict else judged:
        findings.leave(verdict.gaps.get(name, "unsure") if verdict else "unsure", name)
    overruled = set(REPORTED_AS)
    if is_settled(records, intent):
        overruled.add("task_failed")
    if records.complete and all(use.state == "failed" for use in records.writes):
        overruled.add("wrong_write")
    for name in overruled.difference(REPORTED_AS):
        findings.gaps.pop(name, None)
    events = verdict.events if verdict else ()
    if any(event.criterion == "invented_price" for event in events) and not has_price_source(
        records
    ):
        overruled.add("invented_price")
        findings.leave("no_prices", "invented_price")
    findings.found += (
        Finding(**dict(event), source="judge")
        for event in events
        if event.criterion in judged and event.criterion not in overruled
    )


def _applicable(
    records: Records, verdict: Verdict | None, unchecked: dict[str, Gap]
) -> set[Dimension]:
    """The dimensions that apply to this call and in which something was checked."""
    checked = {
        criterion.dimension
        for name, criterion in records.rubric.criteria.items()
        if name not in unchecked and name != "assertion_failed"
    }
    if not verdict:
        # Records alone can find these wanting, but cannot vouch for them.
        checked -= {"accuracy", "conversation"}
    if not (verdict.handoff_appropriate if verdict else records.transfers):
        checked.discard("escalation")
    if not (records.uses or records.call.telephony):
        checked.discard("reliability")
    return checked
