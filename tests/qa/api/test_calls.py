import io
import json
from pathlib import Path

import openpyxl
import pytest

from qa.agents.services import create_agent
from qa.calls.models import Call
from qa.calls.scoring import score_all_due
from qa.calls.storing import store_calls
from tests.support.api import api_client, results
from tests.support.calls import CREATE_JOB, LINES, booking, false_booking, store

CALLS = "/api/v1/calls/"
VENDORS = Path(__file__).parents[2] / "fixtures" / "vendors"
ROWS = [("Call ID", "Speaker", "Text"), ("t-1", "bot", "Hello"), ("t-1", "customer", "Hi")]


@pytest.fixture
def api(admin):
    return api_client(admin)


def send(api, body, content_type="application/json", path=CALLS):
    return api.generic("POST", path, body, content_type)


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def test_a_posted_call_is_stored_once_and_read_back_with_its_score(api, agent):
    agent.audit_rate = 0
    agent.save()
    call = false_booking("a/b 1").to_json()

    first, again = api.post(CALLS, call), api.post(CALLS, call)
    score_all_due(agent)

    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["calls"] == [{"id": "a/b 1", "result": "duplicate"}]
    stored = api.get(f"{CALLS}a/b 1/").json()
    assert stored["turns"] == call["turns"]
    assert {"criterion": "false_confirmation", "max": 40} in stored["scorecard"]["caps"]
    assert api.post(CALLS, stored).json()["calls"][0]["result"] == "duplicate"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (json.dumps(booking().to_json()), "application/x-www-form-urlencoded"),
        (f"\ufeff{json.dumps(booking().to_json())}\r\n\r\n".encode(), "application/x-ndjson"),
        (json.dumps({"calls": [booking().to_json()]}), "application/json"),
        ((VENDORS / "elevenlabs_transfer.json").read_bytes(), "application/json"),
        ((VENDORS / "retell_call_analyzed.json").read_bytes(), "application/json"),
        ((VENDORS / "vapi_end_of_call_report.json").read_bytes(), "application/json"),
        ("\n".join(map(";".join, ROWS)), "text/csv"),
        (workbook(), "application/octet-stream"),
    ],
    ids=["curl", "lines", "wrapped", "elevenlabs", "retell", "vapi", "csv", "xlsx"],
)
def test_every_format_that_imports_can_be_posted(api, body, content_type):
    assert send(api, body, content_type).status_code == 201
    assert Call.objects.get().turns.count() >= 2


def test_a_file_can_come_in_a_form(api):
    assert api.post(CALLS, {"file": io.BytesIO(workbook())}, format="multipart").status_code == 201


def test_a_bad_record_is_named_and_the_others_are_kept(api):
    response = api.post(CALLS, [booking().to_json(), {"id": "c-2", "turns": [{"text": "Hi"}]}])

    assert response.status_code == 207
    assert response.json()["unreadable"] == 1
    assert "record 2: turns[1].speaker is missing" in response.json()["problems"][0]
    assert Call.objects.count() == 1


def test_a_different_call_under_a_known_id_is_a_conflict(api):
    api.post(CALLS, booking().to_json())
    response = api.post(CALLS, booking(lines=["Other", *LINES[1:]]).to_json())
    assert (response.status_code, response.json()["code"]) == (409, "conflict")


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("", 400, "holds no calls"),
        ("{broken", 400, "not valid JSON"),
        ("[" * 100_000, 400, "levels deep"),
        (json.dumps([1] * 10_001), 413, "10,000 calls"),
        (" " * (20 * 2**20 + 1), 413, "20 MB"),
    ],
    ids=["empty", "broken", "deep", "many", "large"],
)
def test_an_unusable_body_is_refused_with_its_cause(api, body, status, cause):
    response = send(api, body)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_nul_or_a_lone_surrogate_does_not_lose_the_call(api):
    send(api, '{"id": "n", "turns": [{"speaker": "user", "text": "a\\u0000b\\ud800"}]}')
    assert api.get(f"{CALLS}n/").json()["turns"][0]["text"] == "a\ufffdb\ufffd"


def test_a_backfill_queues_behind_single_calls(api):
    api.post(CALLS, booking("live").to_json())
    api.post(CALLS, [booking(f"old-{n}").to_json() for n in range(51)])
    assert [call.external_id for call in Call.objects.filter(scoring_is_bulk=False)] == ["live"]


def test_calls_go_to_the_agent_that_is_named(api):
    other = create_agent(slug="plumbing", name="Plumbing")
    assert api.post(f"{CALLS}?agent=plumbing", booking().to_json()).status_code == 201
    assert Call.objects.get().agent == other
    assert api.get(f"{CALLS}c-1/").status_code == 404
    assert "default, plumbing" in api.post(f"{CALLS}?agent=x", {}).json()["detail"]


def test_paging_gives_every_call_once_though_their_times_are_equal(
    api, agent, django_assert_max_num_queries
):
    store_calls(agent=agent, calls=[false_booking(f"c-{n}") for n in range(12)], audit_rate=0)
    score_all_due(agent)
    seen, link = [], f"{CALLS}?limit=5"
    while link:
        with django_assert_max_num_queries(12):
            page = api.get(link).json()
        seen += [call["id"] for call in page["results"]]
        link = page["next"]

    assert seen == [f"c-{n}" for n in reversed(range(12))]
    assert [call["id"] for call in api.get(page["previous"]).json()["results"]] == seen[5:10]


@pytest.mark.parametrize("query", ["bnad=failed", "band=awful", "after=x", "limit=0", "q=%00"])
def test_a_parameter_that_cannot_be_used_is_refused_not_ignored(api, query):
    response = api.get(f"{CALLS}?{query}")
    assert (response.status_code, response.json()["code"]) == (400, "invalid")


def test_filters_are_those_of_the_call_list(api):
    store(booking("clean"))
    store(false_booking("capped"))
    assert [call["id"] for call in results(api, "calls/", cap="any")] == ["capped"]


def test_a_missing_slash_is_not_redirected_into_a_get(api):
    response = api.post(CALLS.rstrip("/"), booking().to_json())
    assert (response.status_code, response.json()["code"]) == (404, "not_found")


@pytest.mark.parametrize("event_first", [True, False])
def test_an_event_joins_its_call_in_either_order(api, event_first):
    job = {key: CREATE_JOB[key] for key in ("name", "arguments", "result")}
    event = {"conversation_id": "c-1", "tool_calls": [job]}
    if not event_first:
        store(false_booking())
    responses = [api.post("/api/v1/events/", event) for _ in range(2)]
    call = store(false_booking())

    for response in responses:
        assert response.status_code == 202
        assert response.json() == {"call_id": None if event_first else "c-1"}
    assert call.tool_calls.filter(name="create_job").count() == 1
    assert call.outcome == "booked"


def test_an_event_with_a_misspelt_key_is_refused(api):
    response = api.post("/api/v1/events/", {"call_id": "c-1", "tool_cals": []})
    assert response.status_code == 400
    assert "tool_cals" in response.json()["detail"]
