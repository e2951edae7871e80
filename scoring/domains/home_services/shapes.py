"""The fake's records in the shapes that ServiceTitan returns."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from scoring.domains.home_services.records import Visit, utc
from scoring.domains.home_services.seed import Customer, Location
from scoring.values import Json


def _address(place: Location) -> Json:
    parts = {"street": place.street, "city": place.city, "state": place.state, "zip": place.zip}
    return parts | {"unit": None, "country": "USA"}


def customer(who: Customer) -> Json:
    return {
        "id": who.customer_id,
        "active": True,
        "name": who.name,
        "type": "Residential",
        "address": _address(who.locations[0]) if who.locations else None,
        "contacts": [{"type": "Phone", "value": who.phone}] if who.phone else [],
        "doNotService": who.do_not_service,
        "mergedToId": None,
    }


def locations(who: Customer) -> list[Json]:
    owner = {"customerId": who.customer_id, "name": who.name, "active": True}
    return [{"id": at.location_id, **owner, "address": _address(at)} for at in who.locations]


def availability(slot: dict[str, str]) -> Json:
    start, end = slot["start"], slot["end"]
    hours = (datetime.fromisoformat(end) - datetime.fromisoformat(start)) / timedelta(hours=1)
    return {
        "start": start,
        "end": end,
        "startUtc": start,
        "endUtc": end,
        "totalAvailability": hours,
        "openAvailability": hours,
        "isAvailable": True,
        "technicians": [{"id": 1, "name": "Technician 1", "status": "Available"}],
    }


def appointment(visit: Visit) -> Json:
    return {
        "id": visit.appointment_id,
        "jobId": visit.job_id,
        "start": utc(visit.start),
        "end": utc(visit.end),
        "arrivalWindowStart": utc(visit.start),
        "arrivalWindowEnd": utc(visit.end),
        "status": "Canceled" if visit.cancelled else "Scheduled",
    }


def jobs(visits: Iterable[Visit], job_types: dict[str, int]) -> list[Json]:
    rows: dict[int, Json] = {}
    for visit in sorted(visits, key=lambda visit: visit.start):
        first = {
            "id": visit.job_id,
            "jobNumber": str(visit.job_id),
            "customerId": visit.customer_id,
            "locationId": visit.location_id,
            "jobTypeId": job_types.get(visit.job_type),
            "jobStatus": "Canceled" if visit.cancelled else "Scheduled",
            "firstAppointmentId": visit.appointment_id,
        }
        rows.setdefault(visit.job_id, first)["lastAppointmentId"] = visit.appointment_id
    return list(rows.values())
