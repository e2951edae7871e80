"""The fake CRM's operations and their arguments. The docstrings describe them to a model."""

import datetime
from collections.abc import Iterable
from functools import cache

from pydantic import AwareDatetime, BaseModel, ConfigDict
from pydantic.alias_generators import to_snake

from scoring.scenarios.world.spec import Signature


class Operation(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class LookupCustomer(Operation):
    """Find a customer and their service addresses, by phone number or by name."""

    phone: str = ""
    name: str = ""
    street: str = ""
    customer_id: int | None = None


class ListAppointments(Operation):
    """List a customer's scheduled appointments."""

    customer_id: int | None = None
    phone: str = ""


class CheckAvailability(Operation):
    """List open arrival windows: on one date, between two moments, or all of them."""

    job_type: str = ""
    date: datetime.date | None = None
    start: AwareDatetime | None = None
    end: AwareDatetime | None = None


class CreateCustomer(Operation):
    """Add a new customer with their service address."""

    name: str
    phone: str = ""
    street: str


class CreateLocation(Operation):
    """Add a service address to a customer."""

    customer_id: int
    street: str


class CreateJob(Operation):
    """Book a visit in an open window."""

    customer_id: int
    location_id: int
    job_type: str
    start: AwareDatetime
    end: AwareDatetime


class RescheduleAppointment(Operation):
    """Move an existing appointment to an open window."""

    appointment_id: int
    start: AwareDatetime
    end: AwareDatetime


class CancelJob(Operation):
    """Cancel a job and its appointments."""

    job_id: int
    reason: str = ""


class CreateCallback(Operation):
    """Ask the office to call someone back."""

    phone: str = ""
    reason: str
    name: str = ""
    customer_id: int | None = None


class CreateLead(Operation):
    """Record a sales enquiry, such as a quote for new equipment."""

    summary: str
    name: str = ""
    phone: str = ""
    customer_id: int | None = None


class CreateBooking(Operation):
    """Leave a booking request for the office to accept. It is not a job and has no appointment."""

    name: str
    summary: str


class SendText(Operation):
    """Send a text message."""

    phone: str
    message: str


class TransferToNumber(Operation):
    """Hand the call to a person. This ends the agent's part in it."""

    transfer_number: str
    reason: str = ""
    agent_message: str = ""


OPERATIONS = {to_snake(shape.__name__): shape for shape in Operation.__subclasses__()}
"""Each is carried out by the method of `Records` that has its name."""
WRITES = OPERATIONS.keys() - {"lookup_customer", "list_appointments", "check_availability"}
TRANSFER = "transfer_to_number"
LOOKUP_BY_PHONE = {"tool": "lookup_customer", "arguments": {"phone": "{phone}"}}


def signatures_with(canned: Iterable[Signature]) -> dict[str, Signature]:
    """The operations, and canned tools beside them or in their place."""
    return {tool.name: tool for tool in (*_signatures(), *canned)}


@cache
def _signatures() -> tuple[Signature, ...]:
    return tuple(
        Signature(
            name=name,
            description=shape.__doc__ or "",
            writes=name in WRITES,
            transfers=name == TRANSFER,
            parameters=shape.model_json_schema(),
        )
        for name, shape in OPERATIONS.items()
    )
