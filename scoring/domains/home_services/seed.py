"""What a run's fake CRM starts with."""

from collections import Counter
from typing import Self

from pydantic import AwareDatetime, Field, model_validator

from scoring.call import Name
from scoring.section import Section
from scoring.storable import Text

JOB_TYPES = {
    "ac_repair": 101,
    "furnace_repair": 102,
    "tune_up": 103,
    "plumbing": 104,
    "drain": 105,
    "water_heater": 106,
    "estimate": 107,
}


class Slot(Section):
    start: AwareDatetime
    end: AwareDatetime

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end <= self.start:
            raise ValueError("end must be after start")
        return self


class Location(Section):
    location_id: int
    street: Name
    city: Text = ""
    state: Text = ""
    zip: Text = ""


class Appointment(Slot):
    appointment_id: int
    job_id: int
    job_type: Name
    location_id: int | None = Field(default=None, description="By default, the customer's first.")


class Customer(Section):
    customer_id: int
    name: Name
    phone: Text = ""
    do_not_service: bool = False
    locations: tuple[Location, ...] = ()
    appointments: tuple[Appointment, ...] = ()


class CrmSeed(Section):
    customers: tuple[Customer, ...] = ()
    slots: tuple[Slot, ...] = Field(default=(), description="The open arrival windows.")
    job_types: dict[Name, int] = Field(
        default=JOB_TYPES, description="Each job type's id on the ServiceTitan routes."
    )

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        ids = Counter(("customer_id", customer.customer_id) for customer in self.customers)
        for customer in self.customers:
            ids.update(("location_id", place.location_id) for place in customer.locations)
            ids.update(("appointment_id", visit.appointment_id) for visit in customer.appointments)
        for (field, value), count in ids.items():
            if count > 1:
                raise ValueError(f"{field} {value} is used twice")
        return self


def seed_of_one(customer: dict[str, str]) -> CrmSeed:
    """A CRM that holds one customer, given by `customer_id`, `name` and `phone`."""
    place = {"location_id": 1, "street": "1 Probe Street"}
    known = {key: customer[key] for key in ("customer_id", "name", "phone")}
    return CrmSeed.model_validate({"customers": [known | {"locations": [place]}]})
