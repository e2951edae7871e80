"""Which of the fake CRM's operations does what a business's own tool does."""

from scoring.domains.home_services.operations import TRANSFER, WRITES
from scoring.rubric import Rubric

WRITE_FOR = {
    "book": "create_job",
    "reschedule": "reschedule_appointment",
    "cancel": "cancel_job",
    "callback": "create_callback",
    "lead": "create_lead",
    "add_customer": "create_customer",
    "text": "send_text",
}
"""By the rubric's name for the operation."""


def uses_fake_crm(rubric: Rubric) -> bool:
    """Whether this trade books visits to an address. Any other gets a world of its own tools."""
    fields = rubric.fields
    goes_there = (fields.location and fields.address) or "job_type" in fields.service
    return bool(fields.start and fields.service and goes_there)


def crm_write(name: str, rubric: Rubric) -> str | None:
    if name in WRITES:
        return name
    if (tool := rubric.tools.get(name)) is None:
        return None
    return TRANSFER if tool.meaning == "transfer" else WRITE_FOR.get(tool.operation or "")


def crm_operation(name: str, rubric: Rubric) -> str | None:
    if (tool := rubric.tools.get(name)) is None:
        return None
    if tool.meaning == "availability":
        return "check_availability"
    if tool.meaning == "lookup":
        return {"customer": "lookup_customer", "record": "list_appointments"}.get(tool.finds or "")
    return crm_write(name, rubric)


def visit_key(operation: str) -> str:
    """The argument by which a write names an appointment."""
    return "job_id" if operation == "cancel_job" else "appointment_id"
