"""The fake CRM as fixed replies. Each is its answer to a specimen of the calls that it is for."""

import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from scoring.domains.home_services.records import FIRST_NEW_ID, Records
from scoring.domains.home_services.seed import Customer
from scoring.scenarios.world.world import Specimen, World
from scoring.values import Json

Fresh = Callable[[], World]

_NOTHING_FOUND: dict[str, Json] = {
    "lookup_customer": {"found": False},
    "list_appointments": {"appointments": []},
    "check_availability": {"slots": []},
}
_NEW = {"name": "New", "street": "New"}
_ANY_WRITE = _NEW | dict.fromkeys(("phone", "reason", "summary", "message", "transfer_number"), "")


def specimens_of(operation: str, records: Records, fresh: Fresh) -> Iterator[Specimen]:
    return (_reads if operation in _NOTHING_FOUND else _writes)(operation, records, fresh)


def _reads(operation: str, records: Records, fresh: Fresh) -> Iterator[Specimen]:
    nothing = _NOTHING_FOUND[operation]
    if operation == "check_availability":
        for day in sorted({slot.start.astimezone(records.zone).date() for slot in records.slots}):
            yield Specimen({"date": str(day)}, fresh().call(operation, {"date": day}))
        yield Specimen({"date": re.compile(r"\d")}, nothing, is_fallback=True)
        yield Specimen({}, fresh().call(operation))
        return
    keys = ("customer_id", "phone") + ("name", "street") * (operation == "lookup_customer")
    for key in keys:
        for customer in records.customers.values():
            for value in _known_by(customer, key):
                result = fresh().call(operation, {key: value})
                yield Specimen({key: _recognises(key, value)}, result)
    yield Specimen({}, nothing, is_fallback=True)


def _known_by(customer: Customer, key: str) -> list[Any]:
    if key == "street":
        return [place.street for place in customer.locations]
    return list(filter(None, [getattr(customer, key)]))


def _recognises(key: str, value: Any) -> Any:
    if key == "phone":
        return re.compile(r"\D*".join(re.sub(r"\D", "", value)[-10:]))
    return re.compile(re.escape(value)) if isinstance(value, str) else value


def _writes(operation: str, records: Records, fresh: Fresh) -> Iterator[Specimen]:
    """A write succeeds if the records that it names exist."""
    now = records.now
    arguments = _ANY_WRITE | {"job_type": "any", "start": now, "end": now + timedelta(hours=1)}
    for ids, crm in _writable(operation, list(records.customers.values()), fresh):
        result = crm.call(operation, arguments | ids)
        # A fixed reply cannot echo its arguments, and must not give the specimen's in their place.
        yield Specimen(ids, {key: value for key, value in result.items() if key not in arguments})


def _writable(
    operation: str, customers: list[Customer], fresh: Fresh
) -> Iterator[tuple[Json, World]]:
    """The ids that a write may name, each with a CRM that has them."""
    visits = [visit for customer in customers for visit in customer.appointments]
    match operation:
        case "create_job":
            crm = fresh()
            new = crm.call("create_customer", _NEW)
            yield {key: new[key] for key in ("customer_id", "location_id")}, crm
            for customer in customers:
                owner = {"customer_id": customer.customer_id}
                for place in customer.locations:
                    yield owner | {"location_id": place.location_id}, fresh()
                crm = fresh()
                crm.call("create_location", _NEW | owner)
                yield owner | {"location_id": FIRST_NEW_ID}, crm
        case "create_location":
            yield from (({"customer_id": each.customer_id}, fresh()) for each in customers)
        case "reschedule_appointment":
            yield from (({"appointment_id": visit.appointment_id}, fresh()) for visit in visits)
        case "cancel_job":
            yield from (({"job_id": visit.job_id}, fresh()) for visit in visits)
        case _:
            yield {}, fresh()
