"""The steps of each intent: records decide those that they can, and the judge the rest."""

from collections.abc import Sequence

from scoring.checks.findings import Finding, Findings
from scoring.checks.records import Records, ToolUse
from scoring.rubric import Step
from scoring.values import leaves, text_at
from scoring.verdict import StepResult, Verdict


def check_steps(
    records: Records, intents: Sequence[str], verdict: Verdict | None, findings: Findings
) -> None:
    reports = {(step.intent, step.step): step for step in verdict.steps} if verdict else {}
    cut_short = records.handed_off or bool(findings.of("call_dropped"))
    excused = cut_short or bool(verdict and (verdict.caller_declined or verdict.caller_left))
    failed = findings.of("task_failed")
    for name in intents:
        intent = records.rubric.intents[name]
        write = next((use for use in records.writes_of(intent.operations) if use.succeeded), None)
        # A second request that was never carried out is `request_dropped`, not a list of steps.
        if not write and intent.operations and name != intents[0]:
            continue
        # An inherited confirmation comes before the steps that a rubric adds, and belongs last.
        for key, step in sorted(
            intent.steps.items(), key=lambda s: s[1].evidence == "confirmation"
        ):
            report = reports.get((name, key))
            if not write and excused and step.evidence != "judgement":
                continue
            if not write and failed and not (report and report.state == "missed"):
                continue
            missed = _is_missed(step, report, write, records, judged=verdict is not None)
            if missed is None:
                findings.leave(
                    "needs_model_judge" if records.complete else records.gap, "step_missed"
                )
            elif missed:
                findings.found.append(_finding(name, key, step, report, write, records))


def _is_missed(
    step: Step, report: StepResult | None, write: ToolUse | None, records: Records, *, judged: bool
) -> bool | None:
    """None when it cannot be told."""
    state = report.state if report else None
    if step.needs_judge:
        return None if state in (None, "unchecked") else state == "missed"
    if _shown(step, write, records) or (state == "not_applicable" and not write):
        return False
    if not records.complete or (not write and (state == "unchecked" or not judged)):
        return None
    if not write and records.task_in_doubt:
        return None
    return True


def _shown(step: Step, write: ToolUse | None, records: Records) -> bool:
    if step.evidence == "written":
        return write is not None
    before = records.before(write) if write else records.uses
    if step.evidence == "slot_offered":
        return any(use.meaning == "availability" and use.succeeded for use in before)

    fields = records.rubric.fields
    arguments = write.arguments if write else {}
    found = {use.finds for use in before if use.found_something}
    record_id = text_at(arguments, fields.record)
    if "record" in found or (record_id and records.was_given(record_id)):
        return True  # Whoever owns the record is the customer.
    if step.evidence == "record_found":
        return any(str(value) == record_id for use in before for _, value in leaves(use.result))
    customer_id = text_at(arguments, fields.customer)
    if "customer" in found or (customer_id and records.was_given(customer_id)):
        return True
    # A new customer may be described in the write itself.
    return not customer_id and text_at(arguments, fields.phone + fields.address) is not None


def _finding(
    intent: str,
    key: str,
    step: Step,
    report: StepResult | None,
    write: ToolUse | None,
    records: Records,
) -> Finding:
    said = report if report and report.state == "missed" else None
    count = len(records.call.turns)
    turns = tuple(turn for turn in said.turns if 1 <= turn <= count) if said else ()
    why = said.reason if said and said.reason else f"Expected: {step.wording}"
    return Finding(
        "step_missed",
        f"{intent.replace('_', ' ').capitalize()} step missed: {key.replace('_', ' ')}. {why}",
        turns=turns or (() if write or not count else (count,)),
        tool_calls=(write.number,) if write else (),
        record=None if write or count else "transcript",
        source="judge" if step.needs_judge else "record",
        step=key,
    )
