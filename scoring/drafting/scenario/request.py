"""What the caller wanted, as far as their words and the records tell."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from scoring.checks.records import ToolUse
from scoring.checks.values import leaves, objects, text_at
from scoring.checks.writes import standing_writes
from scoring.domains.home_services.seed import Appointment, CrmSeed, Location, Slot
from scoring.drafting.scenario.crm import person_in
from scoring.drafting.scenario.replay import crm_fields
from scoring.drafting.scenario.tools import crm_operation, uses_fake_crm
from scoring.judges.local.details import phone_numbers
from scoring.judges.local.dialogue import Dialogue
from scoring.judges.local.writes import described_record
from scoring.scenarios.ledger import LEDGER_OPERATIONS
from scoring.speech.cues import compiled
from scoring.transcript import Sentence, when_said

LOOK_BACK = 6
SHORTEST_GOAL = 5
"""Words. Fewer are a greeting."""


@dataclass
class Wishes:
    dialogue: Dialogue
    crm: CrmSeed
    intent: str | None
    write: ToolUse | None
    """The write at the heart of the call, whether it was right or not."""

    @cached_property
    def written(self) -> dict[str, Any]:
        rubric = self.dialogue.rubric
        if self.write is None:
            return {}
        if operation := crm_operation(self.write.name, rubric):
            return crm_fields(operation, self.write.arguments, self.crm, rubric)
        ignored = ("", *rubric.fields.incidental, "summary", "reason")
        return {key: value for key, value in self.write.arguments.items() if key not in ignored}

    @property
    def written_operation(self) -> str | None:
        if self.write is None:
            return None
        return crm_operation(self.write.name, self.dialogue.rubric) or self.write.name

    @cached_property
    def operation(self) -> str | None:
        """The write that the caller's intent calls for."""
        rubric = self.dialogue.rubric
        wanted = rubric.intents[self.intent].operations if self.intent in rubric.intents else ()
        if self.write and (not wanted or self.write.operation in wanted):
            return self.written_operation
        return LEDGER_OPERATIONS.get(wanted[0]) if wanted and uses_fake_crm(rubric) else None

    @cached_property
    def right(self) -> dict[str, Any]:
        """The fields that the write should have had. One that cannot be told is left out."""
        if self.operation is None or not uses_fake_crm(self.dialogue.rubric):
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
        if len(visits) < 2:
            return next(iter(visits), None)
        choices = [
            {keys.service[0]: visit.job_type, keys.start[0]: visit.start.isoformat()}
            for visit in visits
        ]
        place = described_record(choices, self.write, self.dialogue)
        return None if place is None else visits[place]

    @cached_property
    def place(self) -> Location | None:
        places = [place for customer in self.crm.customers for place in customer.locations]
        if len(places) < 2:
            return next(iter(places), None)
        choices = [{self.dialogue.rubric.fields.address[0]: place.street} for place in places]
        at = described_record(choices, self.write, self.dialogue)
        return None if at is None else places[at]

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

    @cached_property
    def phone(self) -> str | None:
        turns = dict.fromkeys(sentence.turn for sentence in self.dialogue.caller)
        dictated = [number for t in turns for number in phone_numbers(self.dialogue.by_turn[t])]
        written = str(self.written.get("phone", ""))
        if dictated and not "".join(filter(str.isdigit, written)).endswith(dictated[-1]):
            return dictated[-1]
        return written or self.dialogue.call.caller

    def goal(self) -> str:
        """The turn in which the caller says what they rang about."""
        rubric, caller = self.dialogue.rubric, self.dialogue.caller
        cues = rubric.intents[self.intent].cues if self.intent in rubric.intents else ()
        asking: list[Sentence] = list(compiled(cues).among(caller))
        full = [said for said in caller if len(said.words) >= SHORTEST_GOAL]
        turns = sorted({found[0].turn for found in (asking, full or caller) if found})
        return " ".join(self.dialogue.call.turns[turn - 1].text.strip() for turn in turns)

    def facts(self) -> dict[str, str]:
        rubric, records = self.dialogue.rubric, self.dialogue.records
        about = [
            value
            for use in records.uses
            if use.tool and use.tool.finds == "customer"
            for value in (use.arguments, use.result)
        ]
        streets = (text_at(item, rubric.fields.address) for v in about for item in objects(v))
        facts = {
            "name": next(filter(None, (person_in({"": value}) for value in about)), None),
            "phone": self.phone,
            "address": self.place.street if self.place else next(filter(None, streets), None),
        }
        if self.visit and self.operation != "create_job":
            service = self.visit.job_type.replace("_", " ")
            facts["appointment"] = f"The {service} visit, the one on {self.visit.start:%A}"
        if self.slot and self.operation != "cancel_job":
            facts["time"] = spoken_time(self.slot.start)
        # In other trades, what the agent looked up by is what the caller gave.
        for use in records.uses if not uses_fake_crm(rubric) else ():
            for key, value in leaves(use.arguments) if use.meaning == "lookup" else ():
                if key and records.was_given(str(value)):
                    facts.setdefault(key.replace("_", " "), str(value))
        return {name: value for name, value in facts.items() if value}


def main_write(dialogue: Dialogue, cited: tuple[int, ...]) -> ToolUse | None:
    records = dialogue.records
    standing = [use for use in standing_writes(records) if use in records.task_writes]
    for uses in ([use for use in records.writes if use.number in cited], standing):
        if uses:
            return uses[-1]
    return records.task_writes[-1] if records.task_writes else None


def spoken_time(start: datetime) -> str:
    minutes = f":{start:%M}" if start.minute else ""
    half = "AM" if start.hour < 12 else "PM"
    return f"{start:%A}, {start:%B} {start.day} at {start.hour % 12 or 12}{minutes} {half}"
