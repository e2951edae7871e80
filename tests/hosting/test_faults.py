import errno
import subprocess
import sys
from datetime import timedelta

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.db import OperationalError, connection
from django.utils import timezone

from qa.agents.secrets import set_secret
from qa.calls.models import Call
from qa.hosting import faults, presence, server
from qa.ingest.models import Delivery
from qa.jobs.models import Job, Queue
from tests.support.api import api_client
from tests.support.calls import booking, store
from tests.support.processes import wait_for
from tests.support.webhooks import BOOKED, SECRET, deliver, example


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch):
    monkeypatch.setattr(faults, "_full_until", 0.0)


@pytest.fixture
def workerless(db, monkeypatch):
    monkeypatch.setattr(presence, "_expected_until", 0.0)
    yield
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_unlock_all()")


@pytest.fixture
def connected(agent):
    set_secret(agent=agent, name="elevenlabs_secret", value=SECRET, user=None)


@pytest.fixture(params=["first run", "with scores"])
def overview(request, client, admin, agent):
    if request.param == "with scores":
        store(booking("scored"))
    client.force_login(admin)
    return lambda: client.get("/").text


def health(client, query=""):
    response = client.get(f"/healthz{query}")
    return response.status_code, response.json()["status"]


def database_raises(code):
    def fail(*_, **__):
        with connection.cursor() as cursor:
            cursor.execute(f"DO $$ BEGIN RAISE {code}; END $$")

    return fail


def has_no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def is_away(*_, **__):
    raise OperationalError("connection failed")


def test_health_needs_a_worker_on_every_queue(client, workerless):
    Job.objects.bulk_create([Job(kind="transcribe", queue=Queue.AUDIO)])
    for queue in Queue.values:
        assert health(client) == (503, "no_worker")
        assert health(client, "?only=web") == (200, "ok")
        presence.join(queue)
    assert health(client) == (200, "ok")


def test_a_worker_that_would_not_start_is_reported_and_started_again(
    client, workerless, monkeypatch, settings
):
    settings.CALLQA_EMBEDDED_DATABASE = False
    has_room, started = [], []

    def start():
        if not has_room:
            raise OSError(errno.EAGAIN, "Resource temporarily unavailable")
        started.append(subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE))
        return started[-1]

    monkeypatch.setattr(server, "_start_worker", start)
    with server._supervised_worker():
        wait_for(lambda: health(client) == (503, "no_worker"))
        has_room.append(True)
        wait_for(lambda: started)
    assert [worker.poll() is None for worker in started] == [False]


def test_a_disk_that_is_nearly_full_is_reported(client, overview, monkeypatch):
    monkeypatch.setattr(faults, "LEAST_FREE_BYTES", 2**70)
    assert health(client) == health(client, "?only=web") == (503, "disk_full")
    assert "disk is full" in overview()


@pytest.mark.parametrize(
    ("failure", "said", "status"),
    [
        (database_raises("disk_full"), "The server's disk is full", "disk_full"),
        (has_no_room, "The server's disk is full", "disk_full"),
        (is_away, "The database is away", None),
        (database_raises("deadlock_detected"), "This could not be stored", None),
    ],
)
def test_a_webhook_is_told_why_it_was_not_stored(
    client, connected, monkeypatch, failure, said, status
):
    monkeypatch.setattr(Delivery, "keep", failure)
    response = deliver("elevenlabs", example(BOOKED))
    assert (response.status_code, response.text[: len(said)]) == (503, said)
    if status:
        assert health(client) == (503, status)


def test_pages_and_the_api_name_the_fault(client, admin, monkeypatch):
    api = api_client(admin)
    client.force_login(admin)
    client.raise_request_exception = api.raise_request_exception = False
    monkeypatch.setattr(SessionStore, "load", is_away)
    page = client.get("/")
    assert (page.status_code, "The database is away" in page.text) == (503, True)
    monkeypatch.setattr("qa.api.monitoring.take_readings", has_no_room)
    answer = api.get("/api/v1/health/")
    assert (answer.status_code, answer.json()["code"]) == (503, "disk_full")


def test_the_overview_says_that_no_worker_is_running(overview, request):
    assert "No worker" not in overview()
    request.getfixturevalue("workerless")
    assert "No worker is running" in overview()


def test_the_overview_shows_overdue_live_work_but_not_an_imports_queue(overview, agent):
    store(booking("late"))
    late, due_at = Call.objects.filter(external_id="late"), timezone.now() - timedelta(minutes=3)
    late.update(scoring_due_at=due_at, scoring_is_bulk=True)
    assert "stalled" not in overview()
    late.update(scoring_is_bulk=False)
    assert "Scoring has stalled: 1 call is overdue" in overview()
    Delivery.of(agent, "vapi", b"{}").keep()
    Delivery.objects.update(due_at=due_at)
    assert "1 delivery from your platform is still unread" in overview()


def test_the_overview_shows_refused_webhooks_until_a_day_after_they_end(overview, connected, agent):
    deliver("elevenlabs", example(BOOKED), secret="outdated")
    assert "Webhooks from ElevenLabs are being refused" in overview()
    deliver("elevenlabs", example(BOOKED))
    assert "were refused in the last day" in overview()
    agent.refusals.update(last_at=timezone.now() - timedelta(days=2))
    assert "from ElevenLabs" not in overview()


def test_the_overview_asks_for_keys_that_cannot_be_read(overview, connected, agent):
    assert "Enter it again" not in overview()
    agent.secrets.update(encrypted="under another key")
    assert "The elevenlabs secret of default was saved under another secret key" in overview()
