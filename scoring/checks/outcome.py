"""How the call ended for the caller. Records outrank the judge, and both outrank the source."""

from collections.abc import Sequence
from typing import NamedTuple

from scoring.call import EndReason
from scoring.checks.records import Records
from scoring.checks.task import was_refused
from scoring.scorecard import Deduction, Outcome
from scoring.verdict import Verdict

SPELLINGS = {"canceled": "cancelled", "transferred": "escalated"}
UNKNOWN = "unknown"
# A caller who gives up after one of these has not declined anything.
FAILURES = ("task_failed", "false_confirmation", "transfer_failed", "ignored_human_request")
NEEDS_NO_RECORD = ("answered", "declined", "abandoned", "failed")


class Ending(NamedTuple):
    outcome: Outcome
    cause: str = ""


def supplied_outcome(records: Records) -> Outcome | None:
    said = (records.call.outcome or "").strip().lower()
    outcome = SPELLINGS.get(said, said)
    return outcome if outcome in records.rubric.outcome_names else None


def ending_of(
    records: Records, intent: str | None, verdict: Verdict | None, deductions: Sequence[Deduction]
) -> Ending:
    if ending := _recorded(records, intent):
        return ending
    for criterion in FAILURES:
        if failure := next((item for item in deductions if item.criterion == criterion), None):
            return Ending("failed", failure.reason)
    supplied = supplied_outcome(records)
    unrecorded = records.task_in_doubt or not (records.complete or _last_failed(records))
    if supplied and (supplied in NEEDS_NO_RECORD or unrecorded):
        return Ending(supplied, "As the source reported it; no record confirms it.")
    if verdict and not records.complete and not _last_failed(records):
        for claim in reversed(verdict.claims):
            operation = records.rubric.operations.get(claim.operation)
            if operation and operation.outcome:
                return Ending(operation.outcome, "As the agent said; no record confirms it.")
    return _unrecorded(records, intent, verdict, deductions)


def _last_failed(records: Records) -> bool:
    return bool(records.task_writes) and records.task_writes[-1].state == "failed"


def _recorded(records: Records, intent: str | None) -> Ending | None:
    rubric = records.rubric
    undoing = {use.undone_by for use in records.achieved}
    standing = [use for use in records.achieved if not use.undone_by and use.number not in undoing]
    wanted = rubric.intents[intent].operations if intent else ()
    as_asked = [use for use in standing if use.operation in wanted]
    if records.transferred and not as_asked:
        return Ending("escalated")
    deciding = as_asked or standing or records.achieved[-1:]
    return next((Ending(use.outcome) for use in deciding if use.outcome), None)


def _unrecorded(
    records: Records, intent: str | None, verdict: Verdict | None, deductions: Sequence[Deduction]
) -> Ending:
    last = records.task_writes[-1] if records.task_writes else None
    doubt = f"{last.name} may have landed." if last and last.state == "unknown" else ""
    if verdict and verdict.caller_declined:
        return Ending("declined", doubt)
    if verdict and verdict.caller_left:
        return Ending("abandoned", f"The caller left. {doubt}".strip())
    if last:
        return Ending("failed", doubt or f"{last.name} failed.")
    for item in deductions:
        if item.criterion in ("call_dropped", "missed_emergency"):
            return Ending("failed", item.reason)
    if verdict and was_refused(records, intent, verdict):
        return Ending("declined", "The agent turned the request down.")
    if verdict and not intent and {"language", "no_model"} & {*verdict.gaps.values()}:
        return Ending(UNKNOWN, "The judge could not read the call, and no record shows a result.")
    if intent and records.rubric.intents[intent].operations:
        hung_up = records.call.end_reason == EndReason.CALLER_HUNG_UP
        ended = "The caller hung up" if hung_up else "The call ended"
        return Ending("abandoned", f"{ended} with no record that the request was done.")
    return Ending("answered")
