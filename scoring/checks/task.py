"""Whether the call failed at its task, as far as records can tell."""

from dataclasses import replace

from scoring.call import Call, EndReason, Speaker
from scoring.checks.findings import Finding, Findings
from scoring.checks.records import Records
from scoring.checks.systems import failure_of
from scoring.verdict import Verdict


def spoke(call: Call, speaker: Speaker) -> bool:
    return any(turn.speaker == speaker and not turn.is_silence for turn in call.turns)


def is_settled(records: Records, intent: str | None) -> bool:
    """Whether records show the request done or handed off, whatever a judge thinks."""
    wanted = records.rubric.intents[intent].operations if intent else ()
    return records.handed_off or any(use.operation in wanted for use in records.achieved)


def was_refused(records: Records, intent: str | None, verdict: Verdict) -> bool:
    """Whether the judge found that the write was never due."""
    steps = records.rubric.intents[intent].steps if intent else {}
    return any(
        result.intent == intent
        and result.state == "not_applicable"
        and result.step in steps
        and steps[result.step].evidence == "written"
        for result in verdict.steps
    )


def check_task(
    records: Records, intent: str | None, verdict: Verdict | None, findings: Findings
) -> None:
    """Run after the other record checks, whose findings may be the fault to cite."""
    if records.handed_off or records.achieved:
        return
    if fault := _agent_fault(records.call):
        findings.found.append(fault)
    elif not (records.complete or findings.of("false_confirmation")) or records.task_in_doubt:
        findings.leave("unsure" if records.complete else records.gap, "task_failed")
    elif verdict and (fault := _system_fault(records, intent, verdict, findings)):
        findings.found.append(replace(fault, criterion="task_failed"))


def _agent_fault(call: Call) -> Finding | None:
    last_turn = (len(call.turns),) if call.turns else ()
    if call.end_reason == EndReason.AGENT_ERROR:
        reason = "The agent crashed." if spoke(call, "agent") else "The agent failed to start."
        return Finding("task_failed", reason, last_turn, record="end_reason")
    if not spoke(call, "agent"):
        return Finding("task_failed", "The agent never spoke.", last_turn, record="transcript")
    return None


def _system_fault(
    records: Records, intent: str | None, verdict: Verdict, findings: Findings
) -> Finding | None:
    if claims := findings.of("false_confirmation"):
        return replace(claims[0], reason="The caller was told that it was done, and it was not.")
    # Only a judge can tell whether the request was given up freely, or rightly refused.
    excused = verdict.caller_declined or verdict.caller_left
    if excused or "task_failed" in verdict.unchecked:
        return None
    if transfers := findings.of("transfer_failed"):
        return replace(transfers[0], reason="The transfer failed, and no callback was arranged.")
    last = records.unmended_fault
    needs_write = intent is not None and bool(records.rubric.intents[intent].operations)
    if last is None or not (needs_write or records.task_writes):
        return None
    reason = f"{failure_of(last)}, and the request was neither done nor handed off."
    return Finding("task_failed", reason, (len(records.call.turns),), (last.number,))


def needs_verdict(call: Call) -> bool:
    """False where records settle the call: it was withheld, or one side never spoke."""
    return not call.transcript_withheld and spoke(call, "agent") and spoke(call, "caller")
