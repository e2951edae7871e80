"""The fake CRM's state, with one method for each operation.

Like the real thing, it has no idempotency keys and accepts overbooking: refusing either would hide
the mistakes that scenarios exist to catch.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import count
from typing import Any

from scoring.domains.home_services import operations as op
from scoring.domains.home_services.seed import CrmSeed, Customer, Location, Slot
from scoring.phones import country_of_zone, same_number
from scoring.regression.crm.errors import CrmError

FIRST_NEW_ID = 7_000_001

Result = dict[str, Any]


@dataclass
class Visit:
    """An appointment, with the job that it belongs to."""

    appointment_id: int
    job_id: int
    customer_id: int
    location_id: int | None
    job_type: str
    start: datetime
    end: datetime
    cancelled: bool = False


def utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


class Records:
    def __init__(self, seed: CrmSeed, now: datetime, zone: tzinfo) -> None:
        self.now = now
        self.zone = zone
        self.job_types = seed.job_types
        self.slots = sorted(seed.slots, key=lambda slot: slot.start)
        self.customers = {customer.customer_id: customer for customer in seed.customers}
        self.visits: dict[int, Visit] = {}
        for customer in seed.customers:
            first = next((at.location_id for at in customer.locations), None)
            for item in customer.appointments:
                keys: Result = dict(item) | {"location_id": item.location_id or first}
                self.visits[item.appointment_id] = Visit(customer_id=customer.customer_id, **keys)
        self._ids = count(FIRST_NEW_ID)
        self._taken: dict[int, datetime] = {}

    def find_customers(self, query: op.LookupCustomer) -> list[Customer]:
        country = country_of_zone(str(self.zone))
        return [
            customer
            for customer in self.customers.values()
            if query.customer_id in (None, customer.customer_id)
            and (not query.phone or same_number(query.phone, customer.phone, country))
            and query.name.strip().casefold() in customer.name.casefold()
            and query.street.casefold() in " ".join(x.street for x in customer.locations).casefold()
        ]

    def lookup_customer(self, query: op.LookupCustomer) -> Result:
        # Matching everyone would hand a misspelt argument the scenario's only customer.
        if not any(query.model_dump().values()):
            raise CrmError("give a phone, name, street or customer_id")
        found = [
            {
                "customer_id": customer.customer_id,
                "name": customer.name,
                "locations": [
                    {"location_id": at.location_id, "street": at.street}
                    for at in customer.locations
                ],
            }
            | ({"do_not_service": True} if customer.do_not_service else {})
            for customer in self.find_customers(query)
        ]
        if not found:
            return {"found": False}
        return {"found": True, **found[0]} | ({"other_matches": found[1:]} if found[1:] else {})

    def list_appointments(self, query: op.ListAppointments) -> Result:
        if not (query.phone or query.customer_id):
            raise CrmError("give a customer_id or phone")
        owners = self.find_customers(
            op.LookupCustomer(phone=query.phone, customer_id=query.customer_id)
        )
        ids = {customer.customer_id for customer in owners}
        return {
            "appointments": [
                {
                    "appointment_id": visit.appointment_id,
                    "job_id": visit.job_id,
                    "job_type": visit.job_type,
                    "start": utc(visit.start),
                    "end": utc(visit.end),
                }
                for visit in sorted(self.visits.values(), key=lambda visit: visit.start)
                if visit.customer_id in ids and not visit.cancelled
            ]
        }

    def check_availability(self, query: op.CheckAvailability) -> Result:
        def is_open(slot: Slot) -> bool:
            return (
                slot.start >= max(self.now, query.start or self.now)
                and slot.end <= (query.end or slot.end)
                and query.date in (None, slot.start.astimezone(self.zone).date())
                and slot.start not in self._taken.values()
            )

        slots = filter(is_open, self.slots)
        return {"slots": [{"start": utc(slot.start), "end": utc(slot.end)} for slot in slots]}

    def create_customer(self, new: op.CreateCustomer) -> Result:
        if not new.name.strip():
            raise CrmError("name: give the customer's name")
        customer_id = next(self._ids)
        self.customers[customer_id] = Customer.model_construct(
            customer_id=customer_id, name=new.name, phone=new.phone
        )
        place = self.create_location(op.CreateLocation(customer_id=customer_id, street=new.street))
        return place | {"status": "customer_created", "customer_id": customer_id}

    def create_location(self, new: op.CreateLocation) -> Result:
        customer = self._customer(new.customer_id)
        place = Location.model_construct(location_id=next(self._ids), street=new.street)
        self.customers[new.customer_id] = customer.model_copy(
            update={"locations": (*customer.locations, place)}
        )
        return {"status": "location_created", "location_id": place.location_id}

    def create_job(self, new: op.CreateJob) -> Result:
        customer = self._customer(new.customer_id)
        if all(place.location_id != new.location_id for place in customer.locations):
            raise CrmError(f"Customer {new.customer_id} has no location {new.location_id}")
        job_id, appointment_id = next(self._ids), next(self._ids)
        self._take(appointment_id, new.start, new.end)
        self.visits[appointment_id] = Visit(appointment_id, job_id, **dict(new))
        return {"status": "job_created", "job_id": job_id, "appointment_id": appointment_id}

    def reschedule_appointment(self, change: op.RescheduleAppointment) -> Result:
        visit = self.visits.get(change.appointment_id)
        if visit is None:
            raise CrmError(f"Appointment {change.appointment_id} was not found", 404)
        if visit.cancelled:
            raise CrmError(f"Appointment {change.appointment_id} is cancelled", 409)
        self._take(visit.appointment_id, change.start, change.end)
        visit.start, visit.end = change.start, change.end
        return {
            "status": "rescheduled",
            "appointment_id": visit.appointment_id,
            "start": utc(visit.start),
            "end": utc(visit.end),
        }

    def cancel_job(self, change: op.CancelJob) -> Result:
        visits = [visit for visit in self.visits.values() if visit.job_id == change.job_id]
        if not visits:
            raise CrmError(f"Job {change.job_id} was not found", 404)
        if all(visit.cancelled for visit in visits):
            raise CrmError(f"Job {change.job_id} is already cancelled", 409)
        for visit in visits:
            visit.cancelled = True
            self._taken.pop(visit.appointment_id, None)
        return {"status": "cancelled", "job_id": change.job_id}

    def create_callback(self, new: op.CreateCallback) -> Result:
        return {"status": "callback_created", "callback_id": next(self._ids)}

    def create_lead(self, new: op.CreateLead) -> Result:
        return {"status": "lead_created", "lead_id": next(self._ids)}

    def create_booking(self, new: op.CreateBooking) -> Result:
        return {"status": "booking_requested", "booking_id": next(self._ids)}

    def send_text(self, new: op.SendText) -> Result:
        return {"status": "sent", "message_id": next(self._ids)}

    def transfer_to_number(self, transfer: op.TransferToNumber) -> Result:
        return {"status": "success", "transfer_number": transfer.transfer_number}

    def _customer(self, customer_id: int) -> Customer:
        if customer_id not in self.customers:
            raise CrmError(f"Customer {customer_id} was not found", 404)
        return self.customers[customer_id]

    def _take(self, appointment_id: int, start: datetime, end: datetime) -> None:
        if end <= start:
            raise CrmError("end must be after start")
        self._taken[appointment_id] = start
