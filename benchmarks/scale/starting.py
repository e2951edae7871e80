"""From the command to the login page, and the memory of all that it started once that is idle."""

import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks.scale.serving import Server, serving
from qa.hosting.postgres import EmbeddedPostgres

IDLE_AFTER_S = 20
"""Long enough for the worker to start, and for its frequent sweeps to have run."""


def measure() -> None:
    for label, arguments in (("", ()), (" with the demo", ("--demo",))):
        with tempfile.TemporaryDirectory() as folder:
            for name in ("First start", "Restart"):
                start = time.perf_counter()
                with serving(*arguments, CALLQA_DATA_DIR=folder) as server:
                    build_opener(ProxyHandler({})).open(f"{server.url}/login/").close()
                    print(f"{name}{label}: {time.perf_counter() - start:.1f} s")
                    if name == "Restart":
                        time.sleep(IDLE_AFTER_S)
                        print(f"Idle memory{label}: {_memory_mib(server, Path(folder)):.0f} MiB")


def _memory_mib(server: Server, folder: Path) -> float:
    """Proportional set size, so that what PostgreSQL's processes share is counted once."""
    (lock,) = folder.rglob("postmaster.pid")
    database = psutil.Process(EmbeddedPostgres(lock.parents[1]).pid)
    roots = (server.process, database)
    processes = {process for root in roots for process in (root, *root.children(recursive=True))}
    return sum(process.memory_full_info().pss for process in processes) / 2**20
