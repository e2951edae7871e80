"""Days are the agent's own, in filters, totals and charts alike."""

import pytest

from qa.agents.services import create_agent, save_rubric
from qa.insights.history import version_periods
from qa.insights.models import DayTotal
from qa.insights.totals import catch_up, count_all_changes
from qa.privacy.models import Retention
from qa.privacy.retention import delete_expired
from tests.support.api import api_client, results
from tests.support.calls import booking, store

EVENING_IN_CHICAGO = "2026-07-15T01:30:00Z"


def in_zone(agent, zone):
    save_rubric(agent=agent, text=f"extends: general\nfacts: {{time_zone: {zone}}}", user=None)
    return agent


def days():
    return {total.day.day: total.counts["calls"] for total in DayTotal.objects.all()}


@pytest.fixture
def evening_call(agent):
    return store(
        booking("evening", started_at=EVENING_IN_CHICAGO), agent=in_zone(agent, "America/Chicago")
    )


def test_list_filters_by_the_day_that_each_row_shows(evening_call, client, viewer):
    tokyo = in_zone(create_agent(slug="tokyo", name="Tokyo"), "Asia/Tokyo")
    store(booking("morning", started_at=EVENING_IN_CHICAGO), agent=tokyo)
    client.force_login(viewer)
    expected = {
        "since=2026-07-14&until=2026-07-14": ["evening"],
        "since=2026-07-15&until=2026-07-15": ["morning"],
        "since=2026-07-14T20:00&until=2026-07-14T21:00": ["evening"],
        "since=2026-07-15T01:00Z&until=2026-07-15T02:00Z": ["morning", "evening"],
        "since=0001-01-01&until=9999-12-31": ["morning", "evening"],
    }
    pages = {query: client.get(f"/calls/?{query}").context["lines"] for query in expected}
    assert {query: [line.call_id for line in page] for query, page in pages.items()} == expected


def test_api_dates_are_utc_unless_they_name_a_zone(evening_call, viewer):
    api = api_client(viewer)
    expected = {"2026-07-15": 1, "2026-07-15T01:00": 1, "2026-07-15T00:00-05:00": 0}
    assert {since: len(results(api, "calls/", since=since)) for since in expected} == expected


def test_overview_counts_an_evening_call_on_its_own_day(evening_call, client, viewer):
    client.force_login(viewer)
    scope = client.get("/?period=all").context["scope"]
    assert str(scope.history.period) == "14 Jul"
    assert len(client.get(scope.calls_url()).context["lines"]) == 1
    start, end = version_periods(evening_call.agent)[""].moments
    assert start <= evening_call.occurred_at <= end


@pytest.mark.parametrize("count", [catch_up, count_all_changes], ids=["page", "worker"])
def test_totals_follow_a_change_of_zone_and_keep_expired_calls(evening_call, agent, count):
    count(agent)
    Retention.objects.update_or_create(defaults={"transcript_days": 1})
    delete_expired()
    assert agent.calls.get().expired_at
    store(booking("kept", started_at=EVENING_IN_CHICAGO))
    count(agent)
    assert days() == {14: 2}
    counts = DayTotal.objects.get().counts
    count(in_zone(agent, "Europe/Madrid"))
    assert days() == {15: 2}
    assert DayTotal.objects.get().counts == counts
    count(in_zone(agent, "America/Chicago"))
    assert days() == {14: 2}
