"""What the caller wanted, in the fake CRM's terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from scoring.domains.home_services.drafting.fields import crm_fields
from scoring.domains.home_services.seed import Appointment, CrmSeed, Location, Slot
from scoring.domains.home_services.tool_names import WRITE_FOR, crm_operation
from scoring.drafting.scenario.request import Wishes
from scoring.judges.local.writes import described_record
from scoring.speech.cues import compiled
from scoring.transcript import when_said

LOOK_BACK = 6

T = TypeVar("T")


@dataclass
class CrmWishes(Wishes):
    crm: CrmSeed

    def built_in(self, name: str) -> str | None:
        return crm_operation(name, self.dialogue.rubric)

    @cached_property
    def written(self) -> dict[str, Any]:
        if self.write and (operation := self.built_in(self.write.name)):
            return crm_fields(operation, self.write.arguments, self.crm, self.dialogue.rubric)
        return super().written

    @cached_property
    def operation(self) -> str | None:
        return super().operation or (WRITE_FOR.get(self.wanted[0]) if self.wanted else None)

    @property
    def needs_a_slot(self) -> bool:
        return self.operation in ("create_job", "reschedule_appointment")

    @cached_property
    def right(self) -> dict[str, Any]:
        if self.operation is None:
            return {}
        is_known = len(self.crm.customers) == 1
        wanted = {
            "customer_id": self.crm.customers[0].customer_id if is_known else None,
            "location_id": self.place and "location_id" in self.written and self.place.location_id,
            "appointment_id": self.visit and self.visit.appointment_id,
            "job_type": self.service,
            "start": self.slot and self.slot.start.isoformat(),
            "phone": self.phone if "phone" in self.written else None,
        }
        keys = self.dialogue.rubric.fields
        named = {"customer_id": keys.customer, "location_id": keys.location, "phone": keys.phone}
        named |= {"appointment_id": keys.record, "job_type": keys.service, "start": keys.start}
        arguments = {named[key][0]: value for key, value in wanted.items() if value and named[key]}
        return crm_fields(self.operation, arguments, self.crm, self.dialogue.rubric)

    @cached_property
    def visit(self) -> Appointment | None:
        visits = [visit for customer in self.crm.customers for visit in customer.appointments]
        keys = self.dialogue.rubric.fields
        return self._described(
            visits, lambda it: {keys.service[0]: it.job_type, keys.start[0]: it.start.isoformat()}
        )

    @cached_property
    def place(self) -> Location | None:
        places = [place for customer in self.crm.customers for place in customer.locations]
        keys = self.dialogue.rubric.fields
        return self._described(places, lambda place: {keys.address[0]: place.street})

    def _described(self, things: Sequence[T], as_record: Callable[[T], dict[str, Any]]) -> T | None:
        """The only one, or the one that the caller's words set apart."""
        if len(things) < 2:
            return next(iter(things), None)
        at = described_record(list(map(as_record, things)), self.write, self.dialogue)
        return None if at is None else things[at]

    @cached_property
    def service(self) -> str | None:
        services = self.dialogue.facts.services
        heard = [
            name
            for name, item in services.items()
            if compiled(item.cues).among(self.dialogue.caller)
        ]
        written = self.written.get("job_type")
        return written if written in heard or not heard else heard[0] if len(heard) == 1 else None

    @cached_property
    def slot(self) -> Slot | None:
        """The open window that the last words about a day point to."""
        last = self.write.after_turn if self.write else len(self.dialogue.by_turn)
        slots, named_one = list(self.crm.slots), False
        for turn in range(last, max(0, last - LOOK_BACK), -1):
            said = when_said(self.dialogue.by_turn[turn])
            on_day = [slot for slot in slots if said.fits_day(slot.start, self.dialogue.now)]
            in_hour = [slot for slot in on_day or slots if said.fits_hour(slot.start, slot.end)]
            slots, named_one = in_hour or on_day or slots, named_one or bool(in_hour or on_day)
            if named_one and len(slots) == 1:
                return slots[0]
        return next((s for s in slots if s.start.isoformat() == self.written.get("start")), None)

    def _more_facts(self, known: dict[str, str]) -> dict[str, str]:
        facts = {"address": self.place.street} if self.place else {}
        if self.visit and self.operation != "create_job":
            service = self.visit.job_type.replace("_", " ")
            facts["appointment"] = f"The {service} visit, the one on {self.visit.start:%A}"
        if self.slot and self.operation != "cancel_job":
            facts["time"] = spoken_time(self.slot.start)
        return facts


def spoken_time(start: datetime) -> str:
    minutes = f":{start:%M}" if start.minute else ""
    half = "AM" if start.hour < 12 else "PM"
    return f"{start:%A}, {start:%B} {start.day} at {start.hour % 12 or 12}{minutes} {half}"
