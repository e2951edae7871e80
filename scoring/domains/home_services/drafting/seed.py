"""The CRM as a call's lookups showed it."""

from datetime import datetime
from itertools import count

from scoring.checks.records import Records, ToolUse
from scoring.domains.home_services.seed import JOB_TYPES, CrmSeed, Slot
from scoring.drafting.scenario.request import person_in
from scoring.drafting.scenario.tools import made_up_starts
from scoring.rubric import Rubric
from scoring.speech.times import USUAL_WINDOW
from scoring.values import Json, Window, moment, objects, slots_in, text_at, window_of

FIRST_MADE_UP_ID = 9_000_001
MADE_UP_STREET = "the address on file"


def crm_seed(records: Records) -> CrmSeed:
    """Only the fields that the fake CRM knows are read, so nothing else of a record is copied."""
    reader = _CrmReader(records)
    for use in records.uses:
        if use.meaning == "lookup" and use.succeeded:
            reader.read(use)
    reader.give_addresses()
    fields, facts = records.rubric.fields, records.rubric.facts
    offers = (slots_in(use.result, fields, facts) for use in records.offers)
    slots = {slot["start"]: slot for windows in offers for slot in map(_slot, windows) if slot}
    used = (text_at(use.arguments, fields.service) for use in records.uses)
    visits = [visit for customer in reader.customers.values() for visit in customer["appointments"]]
    names = dict.fromkeys([*JOB_TYPES, *filter(None, used), *(v["job_type"] for v in visits)])
    return CrmSeed.model_validate(
        {
            "customers": list(reader.customers.values()),
            "slots": [slots[start] for start in sorted(slots)],
            "job_types": dict(zip(names, count(min(JOB_TYPES.values())))),
        }
    )


def invented_slots(clock: datetime, written: Json, rubric: Rubric) -> tuple[Slot, ...]:
    starts = made_up_starts(clock, rubric)
    starts += filter(None, [moment(written.get("start"), rubric.facts)])
    return tuple(Slot(start=start, end=start + USUAL_WINDOW) for start in sorted(set(starts)))


def stock_crm(name: str, phone: str, clock: datetime, rubric: Rubric) -> Json:
    """A known customer and some open slots, for a scenario that no call stands behind."""
    place = {"location_id": 52001, "street": "27 Alderwick Lane"}
    customer = {"customer_id": 41001, "name": name, "phone": phone, "locations": [place]}
    return {"customers": [customer], "slots": invented_slots(clock, {}, rubric)}


def number_at(item: Json, keys: tuple[str, ...]) -> int | None:
    text = text_at(item, keys)
    return int(text) if text and text.isdecimal() else None


class _CrmReader:
    def __init__(self, records: Records) -> None:
        self.records, self.fields = records, records.rubric.fields
        self.customers: dict[int, Json] = {}
        self._made_up = count(FIRST_MADE_UP_ID)
        self._seen: set[tuple[str, object]] = set()

    def read(self, use: ToolUse) -> None:
        owner = number_at(use.arguments, self.fields.customer)
        for item in objects(use.result):
            window = _slot(window_of(item, self.fields, self.records.rubric.facts))
            is_person = use.finds == "customer" and not window and owner is None
            keys = (*self.fields.customer, "id") if is_person else self.fields.customer
            if (found := number_at(item, keys)) is not None:
                owner = found
                if not window:
                    self._describe(self._customer(owner), item, use)
            if window:
                self._add_visit(owner, item | window)
            elif (street := text_at(item, self.fields.address)) and owner is not None:
                self._add_place(self._customer(owner), item, street)

    def give_addresses(self) -> None:
        """A lookup may give only a location's id, and nothing can be booked without a street."""
        items = (item for use in self.records.uses for item in objects(use.result))
        placed = next((item for item in items if number_at(item, self.fields.location)), None)
        for customer in self.customers.values():
            if placed and not customer["locations"]:
                self._add_place(customer, placed, MADE_UP_STREET)

    def _customer(self, customer_id: int | None) -> Json:
        if customer_id is None:
            customer_id = next(iter(self.customers), None) or next(self._made_up)
        blank: Json = {"customer_id": customer_id, "name": "Unnamed customer", "locations": []}
        if not self.customers and self.records.call.caller:
            blank["phone"] = self.records.call.caller
        return self.customers.setdefault(customer_id, blank | {"appointments": []})

    def _describe(self, customer: Json, item: Json, use: ToolUse) -> None:
        phone = text_at(item, self.fields.phone) or text_at(use.arguments, self.fields.phone)
        known = {
            "name": person_in(item),
            "phone": phone,
            "do_not_service": item.get("do_not_service") is True,
        }
        customer.update({key: value for key, value in known.items() if value})

    def _add_place(self, customer: Json, item: Json, street: str) -> None:
        location_id = number_at(item, self.fields.location)
        if self._is_new("place", location_id or (customer["customer_id"], street)):
            place = {key: text_at(item, (key,)) or "" for key in ("city", "state", "zip")}
            place_id = location_id or next(self._made_up)
            customer["locations"].append({"location_id": place_id, "street": street, **place})

    def _add_visit(self, owner: int | None, item: Json) -> None:
        visit_id = number_at(item, ("appointment_id", *self.fields.record, "id"))
        if visit_id is not None and self._is_new("visit", visit_id):
            self._customer(owner)["appointments"].append(
                {
                    "appointment_id": visit_id,
                    "job_id": number_at(item, ("job_id",)) or visit_id,
                    "job_type": text_at(item, self.fields.service) or "service",
                    "start": item["start"],
                    "end": item["end"],
                }
            )

    def _is_new(self, kind: str, key: object) -> bool:
        is_new = (kind, key) not in self._seen
        self._seen.add((kind, key))
        return is_new


def _slot(window: Window | None) -> Json | None:
    if window is None or not 1 < window.start.year < 9999:
        return None
    start, end = window
    return {"start": start, "end": end if end and end > start else start + USUAL_WINDOW}
