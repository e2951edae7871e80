from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from qa.calls.models import Call
from qa.calls.storing import store_calls
from scoring.judges.base import JudgeError
from scoring.judges.local.judge import LocalJudge
from tests.support.api import api_client
from tests.support.calls import booking, store


def scrape(user):
    response = api_client(user).get("/metrics", HTTP_ACCEPT="text/plain;version=0.0.4")
    return {
        (sample.name, *(value for key, value in sample.labels.items() if key != "agent")): (
            sample.value
        )
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def test_the_backlog_and_its_oldest_unscored_call_are_told_by_queue(viewer, agent, monkeypatch):
    rescored = store(booking("rescored"))
    monkeypatch.setattr("qa.calls.storing.queue_scoring", lambda *_, **__: None)
    store_calls(agent=agent, calls=[booking("live")])
    store_calls(agent=agent, calls=[booking("old-1"), booking("old-2")], bulk=True)
    now = timezone.now()
    Call.objects.filter(external_id="old-2").update(arrived_at=now - timedelta(hours=1))
    Call.objects.filter(pk=rescored.pk).update(arrived_at=now - timedelta(9), scoring_due_at=now)

    metrics = scrape(viewer)

    assert metrics["callqa_backlog_calls", "live"] == metrics["callqa_backlog_calls", "bulk"] == 2
    assert metrics["callqa_oldest_unscored_seconds", "bulk"] == pytest.approx(3600, abs=60)
    assert metrics["callqa_oldest_unscored_seconds", "live"] < 60


def test_judge_errors_and_spend_are_told(viewer, agent, monkeypatch, django_assert_max_num_queries):
    def fail(*_):
        raise JudgeError("down")

    monkeypatch.setattr(LocalJudge, "observe", fail)
    store(booking())
    today = timezone.now().date()
    agent.spend.create(day=today, cost_usd=1.5)
    agent.spend.create(day=today - timedelta(1), cost_usd=2)

    metrics = scrape(viewer)
    api = api_client(viewer)
    with django_assert_max_num_queries(15):
        (health,) = api.get("/api/v1/health/").json()["agents"]

    assert health["judge_errors"] == {"retrying": 1, "gave_up": 0}
    assert metrics["callqa_judge_error_calls", "retrying"] == 1
    assert metrics["callqa_judge_spend_today_usd",] == health["spend_today_usd"] == 1.5
    assert metrics["callqa_judge_spend_usd_total",] == 3.5


def test_deliveries_that_could_not_be_read_are_told(admin):
    api_client(admin).post("/api/v1/events/", {"about": "nothing"})
    metrics = scrape(admin)
    assert metrics["callqa_deliveries", "unreadable"] == 1
    assert metrics["callqa_deliveries", "waiting"] == 0
