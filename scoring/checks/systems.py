"""How the tools and the line held up."""

from collections.abc import Iterator
from dataclasses import replace

from scoring.call import Call, EndReason
from scoring.checks.findings import Finding, Findings
from scoring.checks.records import FAILED_TRANSFERS, Records, ToolUse
from scoring.values import shorten, text_at

WRITE_CRITERIA = ("write_retry", "write_unknown", "write_failed")


def check_systems(records: Records, findings: Findings) -> None:
    for use in records.uses:
        faults = _write_faults(use) if use.meaning == "write" else _read_faults(use)
        findings.found += (replace(fault, basis=use.basis) for fault in faults)
    findings.found += _failed_transfers(records)
    findings.found += _dropped(records.call)

    if not records.complete:
        findings.leave(records.gap, *WRITE_CRITERIA)
    if not records.all_kept:
        findings.leave(records.gap, "tool_error")
    carrier_saw = any(event.kind == "transfer" for event in records.call.telephony)
    unsettled = any(use.state == "unknown" for use in records.transfers)
    if (unsettled or not records.complete) and not (carrier_saw or records.transferred):
        findings.leave("unsure" if unsettled else records.gap, "transfer_failed")
    if not (records.call.end_reason or records.call.telephony):
        findings.leave("no_end_reason", "call_dropped")


def failure_of(use: ToolUse) -> str:
    """`create_job failed (slot_unavailable)`, without a full stop."""
    said = use.result
    if isinstance(said, dict):
        said = text_at(said, ("error", "message", "reason", "status"))
    return f"{use.name} failed ({shorten(said)})" if said else f"{use.name} failed"


def _write_faults(use: ToolUse) -> Iterator[Finding]:
    cited = (use.number,)
    if use.retry_of:
        reason = f"{use.name} had to be tried again."
        yield Finding("write_retry", reason, tool_calls=(use.retry_of, use.number))
    if use.attempts > 1:
        reason = f"{use.name} took {use.attempts} attempts."
        yield Finding("write_retry", reason, tool_calls=cited, times=use.attempts - 1)
    if use.state == "unknown":
        reason = f"{use.name} gave no clear result, so the write may have landed. Check the record."
        yield Finding("write_unknown", reason, tool_calls=cited)
    elif use.state == "failed" and not use.retried:
        reason = f"{failure_of(use)}, and no later attempt made it good."
        yield Finding("write_failed", reason, tool_calls=cited)


def _read_faults(use: ToolUse) -> Iterator[Finding]:
    # Whatever an unknown tool was for, its failure costs at least what a failed read does.
    if use.succeeded or use.meaning in ("transfer", "other"):
        return
    if use.state == "failed":
        yield Finding("tool_error", f"{failure_of(use)}.", tool_calls=(use.number,))
    elif use.tool:
        yield Finding("tool_error", f"{use.name} gave no clear result.", tool_calls=(use.number,))


def _failed_transfers(records: Records) -> Iterator[Finding]:
    failed = [use for use in records.transfers if use.state == "failed"]
    for use in failed:
        yield Finding("transfer_failed", f"{failure_of(use)}.", tool_calls=(use.number,))
    # The platform and the carrier may both report one attempt, and it costs once.
    dialled = [(use.number,) for use in records.transfers if use.state != "failed"]
    refusals = [
        event.status
        for event in records.call.telephony
        if event.kind == "transfer" and event.status in FAILED_TRANSFERS
    ]
    for cited, status in zip(dialled if records.transfers else [()], refusals, strict=False):
        reason = f"The transfer did not connect: the carrier reported “{status}”."
        yield Finding("transfer_failed", reason, tool_calls=cited, record="telephony")


def _dropped(call: Call) -> Iterator[Finding]:
    last_turn = (len(call.turns),) if call.turns else ()
    if call.end_reason == EndReason.DROPPED:
        yield Finding("call_dropped", "The line dropped.", last_turn, record="end_reason")
    elif call.end_reason == EndReason.AGENT_ERROR and call.turns:
        reason = "An error in the agent cut the call off."
        yield Finding("call_dropped", reason, last_turn, record="end_reason")
    elif any(event.kind == "status" and event.status == "failed" for event in call.telephony):
        reason = "The carrier reported that the call failed."
        yield Finding("call_dropped", reason, last_turn, record="telephony")
