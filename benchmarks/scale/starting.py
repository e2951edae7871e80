"""From the command to the login page, and the memory of all that it started once that is idle."""

import fcntl
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks.scale.server import Server, serving
from qa.hosting.postgres import EmbeddedPostgres
from scoring.meaning.model import HELD_S

IDLE_AFTER_S = 20
"""Long enough for the worker to start, and for its frequent sweeps to have run."""


def measure(*, demo: bool = False) -> None:
    label, arguments = (" with the demo", ["--demo"]) if demo else ("", [])
    with tempfile.TemporaryDirectory() as folder:
        for name in ("First start", "Restart"):
            start = time.perf_counter()
            with serving(*arguments, CALLQA_DATA_DIR=folder) as server:
                build_opener(ProxyHandler({})).open(f"{server.url}/login/").close()
                elapsed, spent = time.perf_counter() - start, _processor_s(server)
                print(f"{name}{label}: {elapsed:.1f} s ({spent:.1f} of processor time)")
                if name == "Restart":
                    time.sleep(IDLE_AFTER_S)
                    early = _memory_mib(server, Path(folder))
                    _wait_for_rest(server)
                    idle = _memory_mib(server, Path(folder))
                    print(f"Memory{label}: {early:.0f} MiB at first, {idle:.0f} MiB idle")
                elif demo:
                    _wait_for_demo(Path(folder, "demo", "loading"))
                    print(f"The demo is whole after {time.perf_counter() - start:.1f} s")


def _wait_for_rest(server: Server) -> None:
    """Until the worker has had nothing to do for long enough to let go of its second model."""
    [worker] = server.process.children()
    while worker.cpu_percent(HELD_S * 1.5) > 2:
        pass


def _wait_for_demo(marker: Path) -> None:
    with marker.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
    assert not marker.exists(), "The demo failed to load."


def _processor_s(server: Server) -> float:
    """The server's own, and that of the programs that it ran to their end, such as initdb."""
    return sum(server.process.cpu_times()[:4])


def _memory_mib(server: Server, folder: Path) -> float:
    """Proportional set size, so that what PostgreSQL's processes share is counted once."""
    (lock,) = folder.rglob("postmaster.pid")
    database = psutil.Process(EmbeddedPostgres(lock.parents[1]).pid)
    roots = (server.process, database)
    processes = {process for root in roots for process in (root, *root.children(recursive=True))}
    return sum(process.memory_full_info().pss for process in processes) / 2**20
