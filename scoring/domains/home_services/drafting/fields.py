"""A write's arguments, under the fake CRM's names for them."""

from typing import Any

from scoring.call import ToolCall
from scoring.domains.home_services.drafting.seed import number_at
from scoring.domains.home_services.seed import CrmSeed
from scoring.domains.home_services.tool_names import crm_operation
from scoring.rubric import Rubric
from scoring.values import text_at, window_of


def crm_fields(
    operation: str, arguments: dict[str, Any], crm: CrmSeed, rubric: Rubric
) -> dict[str, Any]:
    """What decides whether a write is right, under the fake CRM's names for it."""
    keys = rubric.fields
    record = number_at(arguments, keys.record)
    visits = (visit for customer in crm.customers for visit in customer.appointments)
    visit = next((item for item in visits if record in (item.appointment_id, item.job_id)), None)
    window = window_of(arguments, keys, rubric.facts)
    found = {
        "customer_id": number_at(arguments, keys.customer),
        "location_id": number_at(arguments, keys.location),
        "appointment_id": visit.appointment_id if visit else record,
        "job_id": visit.job_id if visit else record,
        "job_type": text_at(arguments, keys.service),
        "start": window and window.start.isoformat(),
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


def translated(tool: ToolCall, crm: CrmSeed, rubric: Rubric) -> ToolCall:
    operation = crm_operation(tool.name, rubric)
    if operation is None or not isinstance(tool.arguments, dict):
        return tool
    fields = crm_fields(operation, tool.arguments, crm, rubric)
    return tool.model_copy(update={"arguments": tool.arguments | fields})
