from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import httpx2
import pytest

from scoring.domains.home_services.operations import LookupCustomer
from scoring.domains.home_services.records import Records
from scoring.domains.home_services.seed import CrmSeed
from scoring.regression.crm.errors import CrmError, CrmTimeoutError
from scoring.regression.crm.fake import FakeCrm
from scoring.scenarios.world.server import serving
from tests.support.scenarios import example

WINDOW = {"start": "2026-07-15T13:00:00Z", "end": "2026-07-15T15:00:00Z"}
JOB = {"customer_id": 41012, "location_id": 52012, "job_type": "drain", **WINDOW}
ADDRESS = {"street": "5 Elm St", "city": "Austin", "state": "TX", "zip": "78701", "country": "USA"}
AUTH = {"Authorization": "Bearer t", "ST-App-Key": "k"}
CLIENT = httpx2.Client(trust_env=False)


def fake(**changes):
    scenario = example("reschedule-right-visit", **changes)
    return FakeCrm(scenario.crm, now=scenario.clock, tools=scenario.tools, faults=scenario.faults)


def states(crm):
    return [(entry.operation, entry.state) for entry in crm.ledger]


def test_writes_change_what_later_reads_see():
    crm = fake()
    made = crm.call("create_job", JOB)
    assert WINDOW not in crm.call("check_availability")["slots"]
    assert len(crm.call("list_appointments", {"phone": "(512) 555-0163"})["appointments"]) == 3
    crm.call("cancel_job", {"job_id": made["job_id"]})
    assert WINDOW in crm.call("check_availability", {"date": "2026-07-15"})["slots"]
    assert len(fake().call("list_appointments", {"customer_id": 41012})["appointments"]) == 2


@pytest.mark.parametrize("operation", ["lookup_customer", "list_appointments"])
def test_a_lookup_with_nothing_to_go_on_is_refused(operation):
    with pytest.raises(CrmError, match="give"):
        fake().call(operation, {"phone_number": "+15125550163"})


@pytest.mark.parametrize(
    ("operation", "arguments", "status"),
    [
        ("create_job", JOB | {"location_id": 1}, 400),
        ("create_job", JOB | {"start": "tomorrow"}, 400),
        ("reschedule_appointment", {"appointment_id": 880301, **WINDOW}, 404),
        ("cancel_job", {}, 400),
    ],
)
def test_a_refused_write_is_in_the_ledger(operation, arguments, status):
    crm = fake()
    with pytest.raises(CrmError) as error:
        crm.call(operation, arguments)
    assert error.value.status == status
    assert states(crm) == [(operation, "failed")]


def test_faults_strike_the_nth_call_and_a_timeout_still_lands():
    crm = fake(
        faults=[
            {"operation": "create_job", "kind": "error", "on_call": 1},
            {"operation": "create_job", "kind": "timeout", "on_call": 2},
            {"operation": "*", "kind": "slow", "delay_ms": 60_000},
        ]
    )
    with pytest.raises(CrmError, match="503"):
        crm.call("create_job", JOB)
    with pytest.raises(CrmTimeoutError):
        crm.call("create_job", JOB)
    crm.call("create_job", JOB)
    assert [entry.state for entry in crm.ledger] == ["failed", "written", "written"]
    assert [call.status for call in crm.tool_calls] == ["error", "unknown", "ok"]
    assert crm.skipped_ms == 180_000


def test_canned_tools_match_on_arguments_and_share_the_ledger():
    results = [{"when": {"id": 1}, "result": {"ok": True}}, {"when": {"id": 2}, "error": "Shipped"}]
    crm = fake(tools=[{"name": "refund", "writes": True, "results": results}])
    assert crm.call("refund", {"id": "1", "note": "x"}) == {"ok": True}
    for number, cause in ((2, "Shipped"), (3, "no result")):
        with pytest.raises(CrmError, match=cause):
            crm.call("refund", {"id": number})
    assert [entry.state for entry in crm.ledger] == ["written", "failed", "failed"]


@pytest.fixture
def titan():
    crm = fake()
    with serving(crm) as base:

        def send(method, path, **body):
            module, rest = path.split("/", 1)
            url = f"{base}/{module}/v2/tenant/7/{rest}"
            return CLIENT.request(method, url, headers=AUTH, json=body or None)

        send.crm, send.base = crm, base
        yield send


def test_servicetitan_routes_book_move_and_cancel(titan):
    made = titan(
        "POST",
        "crm/customers",
        name="Ada",
        address=ADDRESS,
        locations=[{"address": ADDRESS}],
        contacts=[{"type": "MobilePhone", "value": "5125550100"}],
    ).json()
    assert titan("GET", "crm/customers?phone=5125550100").json()["data"][0]["id"] == made["id"]
    [place] = titan("GET", f"crm/locations?customerId={made['id']}").json()["data"]
    capacity = titan(
        "POST",
        "dispatch/capacity",
        startsOnOrAfter="2026-07-15T00:00:00",
        endsOnOrBefore="2026-07-16T00:00:00Z",
        skillBasedAvailability=False,
    ).json()
    assert [slot["openAvailability"] for slot in capacity["availabilities"]] == [2, 2]
    job = titan(
        "POST",
        "jpm/jobs",
        customerId=made["id"],
        locationId=place["id"],
        businessUnitId=1,
        jobTypeId=105,
        priority="Normal",
        campaignId=1,
        appointments=[WINDOW],
    ).json()
    moved = titan(
        "PATCH",
        f"jpm/appointments/{job['firstAppointmentId']}/reschedule",
        start="2026-07-17T18:00:00Z",
        end="2026-07-17T20:00:00Z",
    )
    assert moved.json()["start"] == "2026-07-17T18:00:00Z"
    assert titan("PUT", f"jpm/jobs/{job['id']}/cancel", reasonId=1, memo="Sold").content == b""
    assert titan("GET", f"jpm/jobs/{job['id']}").json()["jobStatus"] == "Canceled"
    assert (
        titan("PATCH", f"jpm/appointments/{job['firstAppointmentId']}/reschedule").status_code
        == 409
    )
    assert titan.crm.ledger[1].arguments["job_type"] == "drain"
    assert [state for _, state in states(titan.crm)] == ["written"] * 4 + ["failed"]


def test_a_lead_a_callback_and_a_booking_are_told_apart(titan):
    titan("POST", "crm/leads", campaignId=1, summary="New furnace")
    titan("POST", "crm/leads", campaignId=1, summary="Invoice", followUpDate="2026-07-15")
    titan(
        "POST",
        "crm/booking-provider/3/bookings",
        source="a",
        name="b",
        summary="c",
        isFirstTimeClient=False,
        externalId="d",
    )
    assert states(titan.crm) == [
        (name, "written") for name in ("create_lead", "create_callback", "create_booking")
    ]


def test_lists_come_in_pages(titan):
    first, second = (
        titan("GET", f"jpm/jobs?customerId=41012&pageSize=1&page={n}").json() for n in (1, 2)
    )
    assert (first["hasMore"], second["hasMore"]) == (True, False)
    assert [first["data"][0]["id"], second["data"][0]["id"]] == [880300, 880301]


def test_incomplete_and_unknown_writes_are_refused_and_recorded(titan):
    refusal = titan("POST", "jpm/jobs", customerId=41012).json()
    assert refusal["status"] == 400
    assert "campaignId" in refusal["title"]
    assert titan("DELETE", "jpm/appointments/990300").status_code == 404
    assert states(titan.crm) == [
        ("create_job", "failed"),
        ("DELETE jpm/appointments/990300", "failed"),
    ]


def test_the_routes_need_a_token_and_an_app_key(titan):
    url = f"{titan.base}/jpm/v2/tenant/7/job-types"
    token = CLIENT.post(f"{titan.base}/connect/token", data={"grant_type": "client_credentials"})
    bearer = {"Authorization": f"Bearer {token.json()['access_token']}"}
    assert CLIENT.get(url, headers=bearer).status_code == 401
    assert CLIENT.get(url, headers=bearer | {"ST-App-Key": "k"}).status_code == 200


def test_each_run_has_its_own_address_which_ends_with_it():
    one, other = fake(), fake()
    with serving(one) as base, serving(other):
        assert CLIENT.post(f"{base}/tools/create_job", json=JOB).json()["status"] == "job_created"
        assert CLIENT.post(f"{base}/tools/create_job", content=b"{").status_code == 400
    assert CLIENT.post(f"{base}/tools/create_job", json=JOB).status_code == 404
    assert (len(one.ledger), len(other.ledger)) == (1, 0)


@pytest.mark.parametrize(
    ("zone", "stored", "asked", "is_found"),
    [
        ("America/Chicago", "+17375550188", "(737) 555-0188", True),
        ("America/Chicago", "+447375550188", "(737) 555-0188", False),
        ("Europe/Paris", "+33612345678", "06 12 34 56 78", True),
    ],
)
def test_a_customer_is_found_by_their_whole_number(zone, stored, asked, is_found):
    seed = CrmSeed(customers=[{"customer_id": 1, "name": "Jo Lee", "phone": stored}])
    records = Records(seed, datetime.now(UTC), ZoneInfo(zone))
    assert records.lookup_customer(LookupCustomer(phone=asked))["found"] is is_found
