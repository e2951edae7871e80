"""What a run's fake CRM starts with, and what goes wrong in it."""

from collections import Counter
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from scoring.call import Milliseconds, Name
from scoring.scenarios.matching import Fields
from scoring.section import Section
from scoring.storable import Json, JsonObject, Text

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


class CannedResult(Section):
    when: Fields = Field(default={}, description="Arguments to match. Empty matches any call.")
    result: Json = None
    error: Text | None = Field(default=None, description="Fail with this message instead.")


class CannedTool(Section):
    """A tool of any trade. It takes the place of a built-in operation with the same name."""

    name: Name
    description: Text = ""
    writes: bool = Field(default=False, description="Whether its calls go to the ledger.")
    parameters: JsonObject = Field(
        default={}, description="JSON Schema, for an agent that is a model."
    )
    results: tuple[CannedResult, ...] = Field(min_length=1, description="The first match answers.")


class Fault(Section):
    """`error` does nothing; `timeout` does the work and loses the reply; `slow` replies late."""

    operation: Name = Field(description="An operation or canned tool, or `*` for all of them.")
    kind: Literal["error", "timeout", "slow"]
    on_call: int | None = Field(default=None, ge=1, description="The nth call. By default, all.")
    status: int = Field(default=503, ge=400, le=599, description="The HTTP status of an `error`.")
    delay_ms: Milliseconds = Field(default=0, le=120_000)

    @model_validator(mode="after")
    def _slow_has_a_delay(self) -> Self:
        if self.kind == "slow" and not self.delay_ms:
            raise ValueError("a slow fault needs delay_ms")
        return self
