from qa.scenarios.models import Scenario
from scoring.example import SCENARIOS
from tests.support.api import api_client, results

URL = "/api/v1/scenarios/"


def post(api, name):
    return api.post(URL, {"text": (SCENARIOS / f"{name}.yaml").read_text()})


def test_a_posted_scenario_is_a_draft_whose_text_comes_back_as_written(reviewer):
    api = api_client(reviewer)
    created = post(api, "book-after-retry")
    post(api, "question-hours")

    assert (created.status_code, created.json()["state"]) == (201, "draft")
    assert created.json()["text"] == (SCENARIOS / "book-after-retry.yaml").read_text()
    assert results(api, "scenarios/", tag="retry") == [created.json()]
    assert api.get(f"{URL}book-after-retry/").json() == created.json()
    assert results(api, "scenarios/", state="protected") == []


def test_a_broken_or_repeated_scenario_is_refused_with_the_cause(reviewer):
    api = api_client(reviewer)
    post(api, "question-hours")
    assert "another scenario is called" in post(api, "question-hours").json()["detail"]
    assert "clock" in api.post(URL, {"text": "name: x"}).json()["detail"]
    assert api.post(URL, {}).json()["detail"] == "text: This field is required."


def test_a_scenario_that_awaits_approval_does_not_leave_the_server(admin):
    api = api_client(admin)
    post(api, "question-hours")
    Scenario.objects.update(awaits_approval=True)

    assert results(api, "scenarios/") == []
    assert api.get(f"{URL}question-hours/").status_code == 404
