"""Real processes are killed while webhooks pour in. Nothing that was acknowledged may be lost."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from threading import Event
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.processes import wait_for
from tests.support.webhooks import SECRETS, as_bytes, conversation, signed

PATIENCE_S = 240


def body(number):
    """Every fifth is a redelivery, half of them with other bytes. The rest come only once."""
    is_repeat = number % 5 == 4
    event = conversation(f"c-{number - is_repeat}", "elevenlabs_transfer")
    return as_bytes(event) + b" " * (number % 10 == 9)


class Vendor:
    """Sends each body again until it is acknowledged, and never after."""

    def __init__(self, port):
        self.port, self.acknowledged, self.failures = port, [], 0
        self.gone = Event()

    def send(self, body):
        while not self.gone.is_set():
            server = HTTPConnection("127.0.0.1", self.port, timeout=30)
            with suppress(OSError, HTTPException), closing(server):
                headers = signed("elevenlabs", body)
                server.request("POST", "/webhooks/elevenlabs/default/", body, headers)
                if server.getresponse().status == 200:
                    return self.acknowledged.append(body)
            self.failures += 1
            self.gone.wait(0.2)
        return None


@pytest.mark.parametrize(("broker", "to_send"), [("postgres", 800), ("redis", 400)])
def test_every_acknowledged_call_is_stored_once_and_scored_once(installation, broker, to_send):
    per_fault = to_send // 4
    installation.environment |= SECRETS | {"DJANGO_SETTINGS_MODULE": "tests.support.hurried"}
    if broker == "redis":
        installation.use_redis()
    server = installation.serve()
    others = [installation.worker()] if broker == "redis" else []
    vendor, deadline = Vendor(urlsplit(server.url).port), time.monotonic() + PATIENCE_S

    def until(condition):
        return wait_for(condition, timeout=deadline - time.monotonic())

    def ask(query):
        time.sleep(0.2)  # Each question starts a database process.
        with suppress(psycopg.OperationalError):
            return installation.sql(query)
        return None

    def kill_worker():
        # While it holds work, which only the sweep will bring back.
        until(lambda: ask("SELECT 1 FROM calls_call WHERE scoring_due_at > now() LIMIT 1"))
        server.worker.kill()

    def kill_web_server():
        server.kill()
        server.wait()
        installation.serve(port=vendor.port)

    faults = [kill_worker, installation.kill_postgres, kill_web_server, None]
    with ThreadPoolExecutor(6) as pool:
        try:
            for start, fault in zip(range(0, to_send, per_fault), faults, strict=True):
                for number in range(start, start + per_fault):
                    pool.submit(vendor.send, body(number))
                if fault:
                    until(lambda start=start: len(vendor.acknowledged) > start + per_fault // 2)
                    fault()
            until(lambda: len(vendor.acknowledged) == to_send)
        finally:
            vendor.gone.set()
    until(
        lambda: (
            ask(
                "SELECT NOT EXISTS (SELECT FROM ingest_delivery WHERE due_at IS NOT NULL)"
                " AND NOT EXISTS (SELECT FROM calls_call WHERE scoring_due_at IS NOT NULL)"
            )
            == [(True,)]
        )
    )

    assert vendor.failures > 0
    assert all(worker.poll() is None for worker in others)
    digests = {hashlib.sha256(sent).hexdigest() for sent in vendor.acknowledged}
    deliveries = installation.sql("SELECT digest, status, cause FROM ingest_delivery")
    assert sorted(deliveries) == [(digest, "read", "") for digest in sorted(digests)]
    scored = installation.sql(
        "SELECT external_id, call.status, count(card.id) FROM calls_call AS call"
        " LEFT JOIN calls_scorecard AS card ON card.call_id = call.id GROUP BY call.id"
    )
    calls = [f"c-{number}" for number in range(to_send) if number % 5 != 4]
    assert sorted(scored) == [(name, "scored", 1) for name in sorted(calls)]
