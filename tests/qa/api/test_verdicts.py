"""Scorecards, reviews, gold labels and calibration."""

import json
from io import StringIO

import pytest
from django.core.management import call_command

from qa.calls.models import Call
from qa.calls.storing import store_evidence
from scoring.evidence import Evidence
from tests.support.api import api_client, results
from tests.support.calls import false_booking, store
from tests.support.reviews import audit, review

LABEL = {"call_id": "c-1", "criterion": "false_confirmation", "label": "fail", "turns": [5]}


def test_rescoring_leaves_the_earlier_scorecard_readable(viewer, agent):
    store(false_booking("other"))
    store(false_booking())
    job = {"name": "create_job", "result": {"job_id": 1}}
    store_evidence(agent=agent, evidence=Evidence(call_id="c-1", tool_calls=[job]))
    api = api_client(viewer)

    new, old = results(api, "scorecards/", call_id="c-1")

    assert (new["current"], old["current"]) == (True, False)
    assert old["score"] <= 40 < new["score"]
    assert results(api, "scorecards/", current="false") == [old]
    assert api.get(f"/api/v1/scorecards/{old['id']}/").json() == old


def test_a_review_is_saved_from_a_scorecards_ids_and_can_be_undone(reviewer):
    store(false_booking())
    api = api_client(reviewer)
    (card,) = results(api, "scorecards/")
    rejected = {deduction["id"]: "rejected" for deduction in card["deductions"]}

    assert api.post("/api/v1/reviews/", {"scorecard": card["id"]}).status_code == 400
    saved = api.post("/api/v1/reviews/", {"scorecard": card["id"], "deductions": rejected}).json()
    assert (saved["reviewer"], saved["score"]) == ("reviewer", 100)
    assert results(api, "reviews/", current="true") == [saved]

    assert api.post(f"/api/v1/reviews/{saved['id']}/undo/").json()["undone_at"]
    assert results(api, "reviews/", current="true") == []
    assert Call.objects.get().reviewed_score is None


def test_a_reviewer_cannot_undo_anothers_review(admin, reviewer):
    saved = review(store(false_booking()), admin)
    assert api_client(reviewer).post(f"/api/v1/reviews/{saved.pk}/undo/").status_code == 403


def test_posted_labels_are_listed_and_measure_the_judge(admin):
    store(false_booking())
    api = api_client(admin)

    first, again = (api.post("/api/v1/gold-labels/?challenge=true", [LABEL]) for _ in range(2))

    assert (first.status_code, again.status_code, again.json()["unchanged"]) == (201, 200, 1)
    (label,) = results(api, "gold-labels/", evidence="challenge")
    assert label.items() >= LABEL.items()
    figures = api.get("/api/v1/calibration/").json()
    call_command("calibrate", "--json", stdout=(out := StringIO()))
    assert figures == json.loads(out.getvalue())
    assert figures["criteria"]["false_confirmation"]["status"] == "not_enough_evidence"


def test_one_bad_label_refuses_them_all(admin):
    store(false_booking())
    api = api_client(admin)
    response = api.post("/api/v1/gold-labels/", [LABEL, LABEL | {"call_id": "c-9"}])
    assert response.status_code == 400
    assert 'item 2, column call_id: "c-9"' in response.json()["detail"]
    assert results(api, "gold-labels/") == []


def test_no_route_tells_a_reviewer_the_verdict_of_a_call_they_have_yet_to_audit(
    admin, reviewer, agent
):
    agent.second_audit_share = 1
    agent.save()
    call = store(false_booking(), audit=True)
    audit(call, admin, false_confirmation="fail")
    saved = review(call, admin)
    api = api_client(reviewer)
    lists = ("scorecards/", "reviews/", "gold-labels/")

    (listed,) = results(api, "calls/")
    assert (listed["blind"], listed["scorecard"]) == (True, None)
    assert api.get("/api/v1/calls/c-1/").json() == listed
    assert results(api, "calls/", band="failed") == results(api, "calls/", order="lowest") == []
    assert not any(results(api, path) for path in lists)
    assert api.get(f"/api/v1/scorecards/{call.scorecard_id}/").status_code == 404
    assert api.get(f"/api/v1/reviews/{saved.pk}/").status_code == 404
    refusal = api.post("/api/v1/reviews/", {"scorecard": call.scorecard_id}).json()
    assert "drawn for audit" in refusal["detail"]

    audit(call, reviewer)
    assert all(results(api, path) for path in lists)


@pytest.mark.parametrize(("path", "most"), [("scorecards", 11), ("reviews", 7), ("gold-labels", 7)])
def test_a_list_makes_no_query_for_each_row(admin, path, most, django_assert_max_num_queries):
    api = api_client(admin)
    for number in range(8):
        review(store(false_booking(f"c-{number}")), admin)
    api.post("/api/v1/gold-labels/", [LABEL | {"call_id": f"c-{n}"} for n in range(8)])
    with django_assert_max_num_queries(most):
        assert len(results(api, f"{path}/")) == 8
