"""ServiceTitan's v2 routes, translated to the fake's operations so that one ledger serves both.

`POST /connect/token` gives a token. The routes are under `/{module}/v2/tenant/{tenant}`, and need
it and an `ST-App-Key` of any value. They follow ServiceTitan's OpenAPI files of April 2022.

- `crm`: `GET /customers`, `/customers/{id}` and `/locations`; `POST /customers`, `/locations`,
  `/booking-provider/{id}/bookings` and `/leads`. A lead with a `followUpDate` is a callback.
- `dispatch`: `POST /capacity`.
- `jpm`: `GET /jobs`, `/jobs/{id}`, `/appointments`, `/job-types` and `/job-cancel-reasons`;
  `POST /jobs`, `PATCH /appointments/{id}/reschedule` and `PUT /jobs/{id}/cancel`.

Only a new customer's first location, and a new job's first appointment, are recorded. A request to
any other route makes the run an error.
"""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from scoring.call import MAX_NAME_LENGTH
from scoring.domains.home_services import shapes
from scoring.domains.home_services.operations import LookupCustomer
from scoring.domains.home_services.records import Visit, utc
from scoring.regression.crm.errors import CrmError
from scoring.scenarios.world.store import UnansweredError
from scoring.scenarios.world.world import HttpRequest
from scoring.tools import at
from scoring.values import Json

if TYPE_CHECKING:
    from scoring.regression.crm.fake import FakeCrm


PAGE_SIZE = 50
CANCEL_REASONS = {1: "Customer request", 2: "Duplicate", 3: "Other"}
_ADDRESS = ("address.street", "address.city", "address.state", "address.zip", "address.country")


@dataclass(frozen=True)
class _Request:
    crm: "FakeCrm"
    query: dict[str, str]
    body: Json
    id: int

    def get(self, path: str) -> Any:
        return at(self.body, path)

    def number(self, name: str) -> int | None:
        value = self.query.get(name.lower())
        if value and not re.fullmatch(r"[0-9]{1,18}", value):
            raise CrmError(f"{name} must be a whole number")
        return int(value) if value else None

    def call(self, operation: str, required: tuple[str, ...] = (), /, **arguments: Any) -> Any:
        """A request that lacks a required field still goes to the ledger, as a failed attempt."""
        missing = [path for path in required if self.get(path) in (None, "")]
        refusal = CrmError(f"Required: {', '.join(missing)}") if missing else None
        given = {key: value for key, value in arguments.items() if value is not None}
        return self.crm.call(operation, given, wait=True, refusal=refusal)

    def page(self, rows: list[Json], *filters: str) -> Json:
        for name in filters:
            if wanted := self.query.get(name.lower()):
                rows = [row for row in rows if str(row[name]).lower() == wanted.lower()]
        page, size = self.number("page") or 1, self.number("pageSize") or PAGE_SIZE
        data = rows[(page - 1) * size : page * size]
        return {"page": page, "pageSize": size, "hasMore": len(rows) > page * size, "data": data}

    @property
    def job_type(self) -> str | None:
        wanted = self.get("jobTypeId")
        names = {str(number): name for name, number in self.crm.records.job_types.items()}
        return None if wanted is None else names.get(str(wanted), str(wanted))

    @property
    def phone(self) -> Any:
        kinds = {n: str(self.get(f"contacts.{n}.type")) for n in range(10)}
        return next((self.get(f"contacts.{n}.value") for n in kinds if "Phone" in kinds[n]), None)

    def moment(self, path: str) -> Any:
        """The API takes a time with no offset to be UTC."""
        value = self.get(path)
        try:
            parsed = datetime.fromisoformat(value)
            return utc(parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC))
        except (TypeError, ValueError, OverflowError):
            return value


def _token(form: dict[str, str]) -> Json:
    if form.get("grant_type") != "client_credentials":
        raise CrmError("grant_type must be client_credentials")
    return {"access_token": secrets.token_urlsafe(), "expires_in": 900, "token_type": "Bearer"}


def _authorize(authorization: str | None, app_key: str | None) -> None:
    """Any token will do, since handlers keep theirs from one run to the next."""
    if not re.fullmatch(r"Bearer \S+", authorization or "", re.I) or not app_key:
        raise CrmError("Send a bearer token and an ST-App-Key header", 401)


def answer(crm: "FakeCrm", sent: HttpRequest) -> Any:
    method, path = sent.method, sent.path
    if (method, path) == ("POST", "connect/token"):
        return _token(dict(parse_qsl(sent.content.decode(errors="replace"))))
    _authorize(sent.headers.get("Authorization"), sent.headers.get("ST-App-Key"))
    query, body = {name.lower(): value for name, value in parse_qsl(sent.query)}, sent.json()
    resource = re.sub(r"^(\w+)/v2/tenant/[^/]+", r"\1", path)
    ids = re.findall(r"/([0-9]{1,18})\b", resource)
    request = _Request(crm, query, body, int(ids[0]) if ids else 0)
    handler = _ROUTES.get(f"{method} {re.sub(r'/[0-9]+', '/{id}', resource)}")
    if handler is None:
        # Recorded all the same: a write that the fake lacks is still an attempted write.
        refusal = UnansweredError(f"The fake CRM has no route {method} {resource}")
        return crm.call(f"{method} {resource}"[:MAX_NAME_LENGTH], body, refusal=refusal)
    return handler(request)


def _customers(request: _Request) -> Json:
    filters: Json = {key: request.query.get(key) for key in ("phone", "name", "street")}
    filters = {key: value for key, value in filters.items() if value}
    if filters:
        request.call("lookup_customer", **filters)
    found = request.crm.records.find_customers(LookupCustomer(**filters))
    if code := request.query.get("zip"):
        found = [who for who in found if any(place.zip == code for place in who.locations)]
    inactive_only = request.query.get("active", "").lower() == "false"
    return request.page([] if inactive_only else [shapes.customer(who) for who in found])


def _customer(request: _Request) -> Json:
    if not request.call("lookup_customer", customer_id=request.id)["found"]:
        raise CrmError(f"Customer {request.id} was not found", 404)
    return shapes.customer(request.crm.records.customers[request.id])


def _create_customer(request: _Request) -> Json:
    made = request.call(
        "create_customer",
        ("name", *_ADDRESS, "locations.0.address.street"),
        name=request.get("name"),
        phone=request.phone,
        street=request.get("locations.0.address.street"),
    )
    customer = request.crm.records.customers[made["customer_id"]]
    return shapes.customer(customer) | {"locations": shapes.locations(customer)}


def _locations(request: _Request) -> Json:
    customers = list(request.crm.records.customers.values())
    return request.page([row for who in customers for row in shapes.locations(who)], "customerId")


def _create_location(request: _Request) -> Json:
    request.call(
        "create_location",
        ("customerId", "name", *_ADDRESS),
        customer_id=request.get("customerId"),
        street=request.get("address.street"),
    )
    return shapes.locations(request.crm.records.customers[int(request.get("customerId"))])[-1]


def _capacity(request: _Request) -> Json:
    found = request.call(
        "check_availability",
        ("startsOnOrAfter", "endsOnOrBefore", "skillBasedAvailability"),
        job_type=request.job_type,
        start=request.moment("startsOnOrAfter"),
        end=request.moment("endsOnOrBefore"),
    )
    return {
        "timeStamp": utc(request.crm.records.now),
        "availabilities": [shapes.availability(slot) for slot in found["slots"]],
    }


def _visits(request: _Request, job_id: int | None = None) -> list[Visit]:
    """Log the read as `list_appointments`, for the customer whom it concerns."""
    visits = [v for v in list(request.crm.records.visits.values()) if job_id in (None, v.job_id)]
    owner = visits[0].customer_id if job_id and visits else request.number("customerId")
    if owner:
        request.call("list_appointments", customer_id=owner)
    return [visit for visit in visits if owner in (None, visit.customer_id)]


def _jobs(request: _Request) -> Json:
    rows = shapes.jobs(_visits(request), request.crm.records.job_types)
    return request.page(rows, "locationId", "jobStatus")


def _job(request: _Request) -> Json:
    if rows := shapes.jobs(_visits(request, request.id), request.crm.records.job_types):
        return rows[0]
    raise CrmError(f"Job {request.id} was not found", 404)


def _appointments(request: _Request) -> Json:
    visits = _visits(request, request.number("jobId"))
    return request.page([shapes.appointment(visit) for visit in visits], "status")


def _create_job(request: _Request) -> Json:
    required = ("customerId", "locationId", "businessUnitId", "jobTypeId", "priority", "campaignId")
    made = request.call(
        "create_job",
        (*required, "appointments.0.start", "appointments.0.end"),
        customer_id=request.get("customerId"),
        location_id=request.get("locationId"),
        job_type=request.job_type,
        start=request.moment("appointments.0.start"),
        end=request.moment("appointments.0.end"),
        priority=request.get("priority"),
        summary=request.get("summary"),
    )
    records = request.crm.records
    return shapes.jobs([records.visits[made["appointment_id"]]], records.job_types)[0]


def _cancel_job(request: _Request) -> None:
    request.call("cancel_job", ("reasonId", "memo"), job_id=request.id, reason=request.get("memo"))


def _reschedule(request: _Request) -> Json:
    visit = request.crm.records.visits.get(request.id)
    request.call(
        "reschedule_appointment",
        appointment_id=request.id,
        start=request.moment("start") or (visit and visit.start),
        end=request.moment("end") or (visit and visit.end),
    )
    return shapes.appointment(request.crm.records.visits[request.id])


def _create_lead(request: _Request) -> Json:
    """These modules have no callback object. A lead with a follow-up date stands for one."""
    required, summary = ("campaignId", "summary"), request.get("summary")
    about = {"customer_id": request.get("customerId"), "job_type": request.job_type}
    if due := request.get("followUpDate"):
        made = request.call("create_callback", required, reason=summary, due=due, **about)
    else:
        made = request.call("create_lead", required, summary=summary, **about)
    return request.body | {"id": made.get("lead_id") or made["callback_id"], "status": "Open"}


def _create_booking(request: _Request) -> Json:
    made = request.call(
        "create_booking",
        ("source", "name", "summary", "isFirstTimeClient", "externalId"),
        name=request.get("name"),
        summary=request.get("summary"),
        phone=request.phone,
        job_type=request.job_type,
        start=request.moment("start"),
    )
    return request.body | {"id": made["booking_id"], "status": "New", "jobId": None}


def _job_types(request: _Request) -> Json:
    types = request.crm.records.job_types
    return request.page([{"id": types[name], "name": name, "active": True} for name in types])


def _cancel_reasons(request: _Request) -> Json:
    return request.page([{"id": key, "name": name} for key, name in CANCEL_REASONS.items()])


_ROUTES: dict[str, Callable[[_Request], Any]] = {
    "GET crm/customers": _customers,
    "GET crm/customers/{id}": _customer,
    "POST crm/customers": _create_customer,
    "GET crm/locations": _locations,
    "POST crm/locations": _create_location,
    "POST crm/leads": _create_lead,
    "POST crm/booking-provider/{id}/bookings": _create_booking,
    "POST dispatch/capacity": _capacity,
    "GET jpm/job-types": _job_types,
    "GET jpm/job-cancel-reasons": _cancel_reasons,
    "GET jpm/jobs": _jobs,
    "GET jpm/jobs/{id}": _job,
    "POST jpm/jobs": _create_job,
    "PUT jpm/jobs/{id}/cancel": _cancel_job,
    "GET jpm/appointments": _appointments,
    "PATCH jpm/appointments/{id}/reschedule": _reschedule,
}
