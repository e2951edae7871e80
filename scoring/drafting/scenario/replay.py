"""The proof that a scenario catches its failure: the original call, held to its expectations."""

from collections.abc import Sequence
from typing import Any

from scoring.call import Call, ToolCall
from scoring.checks.values import moment, text_at
from scoring.domains.home_services.seed import CrmSeed
from scoring.drafting.scenario.crm import number_at
from scoring.drafting.scenario.forms import Replacement
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.tools import crm_operation
from scoring.inference import understood
from scoring.rubric import Rubric
from scoring.scenarios.assertions import AssertionResult
from scoring.scenarios.grades import check_call
from scoring.scenarios.scenario import Scenario
from scoring.scorecard import Scorecard


def replay(
    scenario: Scenario,
    call: Call,
    scorecard: Scorecard,
    replacements: Sequence[Replacement],
    rubric: Rubric,
) -> tuple[AssertionResult, ...]:
    """`scorecard` holds the findings as people left them: the confirmed in, the rejected out."""
    rubric = understood(rubric, call)
    replacer = Replacer(replacements, rubric)
    safe = replacer.call(call)
    tool_calls = safe.tool_calls and tuple(
        _translated(tool, scenario.crm, rubric) for tool in safe.tool_calls
    )
    deductions = tuple(
        item.model_copy(update={"reason": replacer.text(item.reason)})
        for item in scorecard.deductions
    )
    return check_call(
        scenario,
        safe.model_copy(update={"tool_calls": tool_calls}),
        rubric,
        scorecard.model_copy(update={"deductions": deductions}),
    )


def crm_fields(
    operation: str, arguments: dict[str, Any], crm: CrmSeed, rubric: Rubric
) -> dict[str, Any]:
    """What decides whether a write is right, under the fake CRM's names for it."""
    keys = rubric.fields
    record = number_at(arguments, keys.record)
    visits = (visit for customer in crm.customers for visit in customer.appointments)
    visit = next((item for item in visits if record in (item.appointment_id, item.job_id)), None)
    start = moment(text_at(arguments, keys.start), rubric.facts)
    found = {
        "customer_id": number_at(arguments, keys.customer),
        "location_id": number_at(arguments, keys.location),
        "appointment_id": visit.appointment_id if visit else record,
        "job_id": visit.job_id if visit else record,
        "job_type": text_at(arguments, keys.service),
        "start": start and start.isoformat(),
        "phone": text_at(arguments, keys.phone),
    }
    return {key: found[key] for key in _DECIDING.get(operation, ()) if found[key] is not None}


_DECIDING = {
    "create_job": ("customer_id", "location_id", "job_type", "start"),
    "reschedule_appointment": ("appointment_id", "start"),
    "cancel_job": ("job_id",),
    "create_callback": ("phone",),
    "create_lead": ("phone",),
    "send_text": ("phone",),
}


def _translated(tool: ToolCall, crm: CrmSeed, rubric: Rubric) -> ToolCall:
    operation = crm_operation(tool.name, rubric)
    if operation is None or not isinstance(tool.arguments, dict):
        return tool
    fields = crm_fields(operation, tool.arguments, crm, rubric)
    return tool.model_copy(update={"arguments": tool.arguments | fields})
