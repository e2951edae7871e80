"""How fast a real `callqa serve` takes signed ElevenLabs transcripts, each of a new call.

    python -m benchmarks.webhooks --rate 300 --seconds 30

Requests leave on a fixed timetable, and a wait counts from when one should have left, so a server
that falls behind cannot hide it. The worker reads and scores meanwhile, on the same machine.
"""

import argparse
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from scoring.figures import text_table
from tests.support.processes import Installation
from tests.support.webhooks import SECRETS, as_bytes, conversation, signed

CONNECTIONS = 32
PATIENCE_S = 900
EVENT = as_bytes(conversation("CALL-ID"))


class Sender:
    def __init__(self, port, event=EVENT):
        self._port, self._event, self._local = port, event, threading.local()

    def send(self, name, due):
        """Seconds from `due` to the acknowledgement."""
        if not hasattr(self._local, "server"):
            self._local.server = HTTPConnection("127.0.0.1", self._port, timeout=60)
        server, body = self._local.server, self._event.replace(b"CALL-ID", name.encode())
        server.request("POST", "/webhooks/elevenlabs/default/", body, signed("elevenlabs", body))
        response = server.getresponse()
        if (answer := response.read()) or response.status != 200:
            raise SystemExit(f"HTTP {response.status}: {answer[:200]}")
        return time.perf_counter() - due


def cpu_seconds(process, *, with_children=False):
    times = process.cpu_times()
    total = times.user + times.system
    if with_children:
        total += times.children_user + times.children_system
        for child in process.children():
            with suppress(psutil.NoSuchProcess):
                total += cpu_seconds(child)
    return total


def wait_until_scored(installation, count):
    deadline = time.monotonic() + PATIENCE_S
    while installation.sql("SELECT count(*) FROM calls_scorecard")[0][0] < count:
        if time.monotonic() > deadline:
            raise SystemExit(f"Not all were scored after {PATIENCE_S} s.")
        time.sleep(1)


def measure(installation, rate, seconds):
    installation.environment |= SECRETS
    server = installation.serve()
    sender, count = Sender(urlsplit(server.url).port), rate * seconds
    sender.send("warm-up", 0)
    wait_until_scored(installation, 1)
    parts = {
        "web server": lambda: cpu_seconds(server),
        "worker": lambda: cpu_seconds(server.worker),
        "PostgreSQL": lambda: cpu_seconds(
            psutil.Process(installation.postgres.pid), with_children=True
        ),
        "this sender": time.process_time,
    }
    before, start = {name: used() for name, used in parts.items()}, time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        pending = []
        for number in range(count):
            due = start + number / rate
            time.sleep(max(due - time.perf_counter(), 0))
            pending.append(pool.submit(sender.send, f"c-{number}", due))
        waits = [future.result() * 1000 for future in pending]
    acknowledged = time.perf_counter() - start
    wait_until_scored(installation, count + 1)
    percentiles = statistics.quantiles(waits, n=100, method="inclusive")
    return [
        ["Deliveries", f"{count:,} of {len(EVENT) / 1000:.0f} kB"],
        ["Acknowledged a second", f"{count / acknowledged:.0f}"],
        [
            "Wait: p50, p99, longest",
            f"{percentiles[49]:.0f}, {percentiles[98]:.0f}, {max(waits):.0f} ms",
        ],
        ["All scored after", f"{time.perf_counter() - start:.0f} s"],
        *(
            [f"CPU a delivery: {name}", f"{(used() - before[name]) / count * 1000:.2f} ms"]
            for name, used in parts.items()
        ),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rate", type=int, default=300, help="deliveries a second")
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        try:
            rows = measure(installation, options.rate, options.seconds)
        finally:
            installation.close()
    print(text_table(["Measure", "Result"], rows))


if __name__ == "__main__":
    main()
