"""A scenario's CRM as ElevenLabs' mocks, which are fixed replies chosen by a call's arguments.

Each reply is the fake CRM's own answer to a specimen of the calls that the mock stands for.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from scoring.domains.home_services.operations import OPERATIONS
from scoring.domains.home_services.records import FIRST_NEW_ID
from scoring.domains.home_services.seed import Customer
from scoring.regression.crm.errors import CrmError
from scoring.regression.crm.fake import FakeCrm
from scoring.scenarios.errors import RunError
from scoring.scenarios.ledger import spell
from scoring.scenarios.stage import Stage
from scoring.scenarios.world.spec import Tool

Json = dict[str, Any]

NOTHING_FOUND: dict[str, Json] = {
    "lookup_customer": {"found": False},
    "list_appointments": {"appointments": []},
    "check_availability": {"slots": []},
}
_NEW = {"name": "New", "street": "New"}
_ANY_WRITE = _NEW | dict.fromkeys(("phone", "reason", "summary", "message", "transfer_number"), "")


@dataclass(frozen=True)
class Mock:
    result: Any
    conditions: Mapping[str, Json] = field(default_factory=dict)
    is_error: bool = False

    def to_json(self) -> Json:
        return {
            "parameter_conditions": [
                {"path": name, "eval": test} for name, test in self.conditions.items()
            ],
            "mock_result": self.result if isinstance(self.result, str) else spell(self.result),
            "is_error": self.is_error,
        }


def mocks_for(operation: str, stage: Stage) -> list[Mock]:
    """In order: the first that matches answers, and with none the call is an error."""
    scenario = stage.scenario
    faults = [f for f in scenario.faults if f.operation in (operation, "*") and f.kind != "slow"]
    if any(fault.on_call for fault in faults):
        raise RunError(
            f"ElevenLabs' mocks cannot count calls, so a fault of {operation} cannot have on_call",
            retryable=False,
        )
    if faults:
        try:
            FakeCrm(scenario.crm, now=scenario.clock, faults=faults).call(operation)
        except CrmError as error:
            return [Mock(str(error), is_error=True)]
    if canned := stage.world.tools.get(operation):
        return list(_canned(canned))
    if operation in NOTHING_FOUND:
        return list(_reads(operation, stage))
    return list(_writes(operation, stage)) if operation in OPERATIONS else []


def _canned(tool: Tool) -> Iterator[Mock]:
    for each in tool.results:
        conditions = {name: _condition(wanted) for name, wanted in each.when.items()}
        failed = each.error is not None
        yield Mock(each.error if failed else each.result, conditions, is_error=failed)


def _reads(operation: str, stage: Stage) -> Iterator[Mock]:
    def mock(conditions: Mapping[str, Json], **arguments: Any) -> Mock:
        return Mock(_fresh_crm(stage).call(operation, arguments), conditions)

    seed, nothing = stage.scenario.crm, NOTHING_FOUND[operation]
    if operation == "check_availability":
        for day in sorted(
            {slot.start.astimezone(stage.context.now.tzinfo).date() for slot in seed.slots}
        ):
            yield mock({"date": _condition(str(day))}, date=day)
        yield Mock(nothing, {"date": _regex(r"\d")})
        yield mock({})
        return
    keys = ("customer_id", "phone") + ("name", "street") * (operation == "lookup_customer")
    for key in keys:
        for customer in seed.customers:
            for value in _known_by(customer, key):
                yield mock({key: _recognises(key, value)}, **{key: value})
    yield Mock(nothing)


def _known_by(customer: Customer, key: str) -> list[Any]:
    if key == "street":
        return [place.street for place in customer.locations]
    return list(filter(None, [getattr(customer, key)]))


def _recognises(key: str, value: Any) -> Json:
    if key == "phone":
        return _regex(r"\D*".join(re.sub(r"\D", "", value)[-10:]))
    return _regex(re.escape(value)) if isinstance(value, str) else _condition(value)


def _writes(operation: str, stage: Stage) -> Iterator[Mock]:
    """A write succeeds if the records that it names exist."""
    now = stage.scenario.clock
    specimen = _ANY_WRITE | {"job_type": "any", "start": now, "end": now + timedelta(hours=1)}
    for ids, crm in _writable(operation, stage):
        result = crm.call(operation, specimen | ids)
        # A mock cannot echo its arguments, and must not give the specimen's in their place.
        reply = {key: value for key, value in result.items() if key not in specimen}
        yield Mock(reply, {name: _condition(value) for name, value in ids.items()})


def _writable(operation: str, stage: Stage) -> Iterator[tuple[Json, FakeCrm]]:
    """The ids that a write may name, each with a CRM that has them."""
    customers = stage.scenario.crm.customers
    visits = [visit for customer in customers for visit in customer.appointments]
    match operation:
        case "create_job":
            crm = _fresh_crm(stage)
            new = crm.call("create_customer", _NEW)
            yield {key: new[key] for key in ("customer_id", "location_id")}, crm
            for customer in customers:
                owner = {"customer_id": customer.customer_id}
                for place in customer.locations:
                    yield owner | {"location_id": place.location_id}, _fresh_crm(stage)
                crm = _fresh_crm(stage)
                crm.call("create_location", _NEW | owner)
                yield owner | {"location_id": FIRST_NEW_ID}, crm
        case "create_location":
            yield from (({"customer_id": c.customer_id}, _fresh_crm(stage)) for c in customers)
        case "reschedule_appointment":
            yield from (({"appointment_id": v.appointment_id}, _fresh_crm(stage)) for v in visits)
        case "cancel_job":
            yield from (({"job_id": visit.job_id}, _fresh_crm(stage)) for visit in visits)
        case _:
            yield {}, _fresh_crm(stage)


def _fresh_crm(stage: Stage) -> FakeCrm:
    return FakeCrm(stage.scenario.crm, now=stage.scenario.clock, zone=stage.context.now.tzinfo)


def _condition(wanted: Any) -> Json:
    """The platform compares text, so its model is asked about what has several spellings."""
    is_moment = isinstance(wanted, str) and re.match(r"\d{4}-\d\d-\d\d[T ]", wanted)
    if type(wanted) in (str, int) and not is_moment:
        return {"type": "exact", "expected_value": str(wanted)}
    description = (
        f"It matches {spell(wanted)}. Times match in any time zone, an object may hold more keys, "
        "and a key that starts with $ is an operator."
    )
    return {"type": "llm", "description": description}


def _regex(pattern: str) -> Json:
    # Padded, so that it means the same whether the platform searches or matches the whole.
    return {"type": "regex", "pattern": f"(?i).*{pattern}.*"}
