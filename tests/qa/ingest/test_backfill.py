from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from qa.agents.elevenlabs import link_elevenlabs
from qa.calls.models import Call
from qa.ingest import backfill_pages
from qa.ingest.backfills import resume_backfill, schedule_backfill, start_backfill
from qa.ingest.models import Backfill, Delivery
from scoring.errors import InputError
from tests.support.jobs import run_due, run_later, run_now
from tests.support.vendor_server import Reply
from tests.support.webhooks import conversation, deliver

NAME = "elevenlabs_transfer"


class Workspace:
    """The two routes as the vendor's SDK describes them: newest first, unfinished calls too."""

    def __init__(self, server):
        self.server, self.calls, self.broken = server, {}, {}
        server.route("GET", "/conversations", self.page)
        server.route(
            "GET", "/conversations/{name}", lambda _, name: self.broken.get(name, self.calls[name])
        )

    def add(self, name, hours_ago, **fields):
        call = conversation(name, NAME)["data"] | {"agent_id": "agent_1"} | fields
        started = timezone.now() - timedelta(hours=hours_ago)
        call["metadata"]["start_time_unix_secs"] = int(started.timestamp())
        self.calls[name] = call

    def page(self, request):
        query, start = request.query, int(request.query.get("cursor", 0))
        period = range(int(query["call_start_after_unix"]), int(query["call_start_before_unix"]))
        listed = [
            {"conversation_id": name, "status": call["status"], "start_time_unix_secs": began}
            for name, call in self.calls.items()
            if (began := call["metadata"]["start_time_unix_secs"]) in period
            and call["agent_id"] == query["agent_id"]
        ]
        listed.sort(key=lambda call: -call["start_time_unix_secs"])
        end = start + int(query["page_size"])
        more = end < len(listed)
        return {
            "conversations": listed[start:end],
            "has_more": more,
            "next_cursor": str(end) if more else None,
        }

    def fetches(self, name):
        return sum(request.path == f"/conversations/{name}" for request in self.server.requests)


@pytest.fixture
def workspace(connected, elevenlabs, monkeypatch):
    monkeypatch.setattr(backfill_pages, "PAGE_SIZE", 2)
    link_elevenlabs(agent=connected, agent_id="agent_1", api_key=elevenlabs.api_key, user=None)
    made = Workspace(elevenlabs)
    for hours_ago, name in enumerate("abcd", 1):
        made.add(name, hours_ago)
    return made


def stored():
    return "".join(
        sorted(Call.objects.filter(status="scored").values_list("external_id", flat=True))
    )


def later():
    run_later()


def test_the_button_fetches_only_this_agents_missing_calls_of_the_period(workspace, client, admin):
    workspace.add("x", 30)
    workspace.add("y", 1, agent_id="agent_2")
    deliver("elevenlabs", {"type": "post_call_transcription", "data": workspace.calls["b"]})
    client.force_login(admin)

    page = client.post("/connections/backfills/", {"days": 1}, follow=True)

    assert "3 added, 1 already here" in page.text
    assert (stored(), workspace.fetches("b")) == ("abcd", 0)
    assert Call.objects.get(external_id="a").scoring_is_bulk


def test_the_command_reports_what_it_added(workspace, capsys):
    call_command("backfill", "--days", "1")

    assert "4 added, 0 already here" in capsys.readouterr().out
    assert stored() == "abcd"


def test_a_rate_limit_is_waited_out_and_nothing_is_fetched_twice(workspace, agent):
    workspace.broken["d"] = Reply(status=429, headers={"Retry-After": 900})

    backfill = start_backfill(agent=agent, days=1, user=None)
    run_due()

    backfill.refresh_from_db()
    assert (stored(), workspace.fetches("d")) == ("abc", 1)
    assert backfill.job.due_at > timezone.now() + timedelta(seconds=800)
    with pytest.raises(InputError, match="already under way"):
        start_backfill(agent=agent, days=1, user=None)

    workspace.broken.clear()
    later()

    assert str(Backfill.objects.get(status="done")) == "4 added, 0 already here"
    assert [workspace.fetches(name) for name in "abc"] == [1, 1, 1]


def test_a_refused_key_stops_it_until_it_is_resumed(workspace, agent, admin):
    workspace.broken["c"] = Reply(status=401)
    backfill = start_backfill(agent=agent, days=1, user=None)
    assert "refused the key" in Backfill.objects.get(status="failed").cause

    workspace.broken.clear()
    workspace.server.requests.clear()
    resume_backfill(backfill=backfill, user=admin)

    assert (stored(), workspace.server.requests[0].query["cursor"]) == ("abcd", "2")


def test_a_conversation_that_cannot_be_had_does_not_hold_up_the_rest(workspace, agent):
    workspace.calls["a"]["transcript"] = "not a list"
    workspace.broken["c"] = Reply(status=500)

    start_backfill(agent=agent, days=1, user=None)
    for _ in range(backfill_pages.SKIP_AFTER_FAILURES):
        later()

    assert (stored(), Backfill.objects.get(status="done").unreadable) == ("bd", 2)
    assert Delivery.objects.get(status="unreadable").call_ids[0] == "a"


def test_the_schedule_comes_back_for_a_call_that_was_not_over(workspace, agent, admin):
    workspace.add("b", 2, status="processing")
    schedule_backfill(agent=agent, on=True, user=admin)
    agent.backfill_schedule.covered_until -= timedelta(hours=2.5)
    agent.backfill_schedule.save()

    run_now(backfill_pages.start_scheduled_backfills)
    workspace.calls["b"]["status"] = "done"
    run_now(backfill_pages.start_scheduled_backfills)
    assert stored() == "a"

    Backfill.objects.update(until=timezone.now() - backfill_pages.EVERY)
    run_now(backfill_pages.start_scheduled_backfills)
    assert stored() == "ab"


def test_without_a_key_it_says_where_to_put_one(agent):
    with pytest.raises(InputError, match="Connections page"):
        start_backfill(agent=agent, days=1, user=None)
