"""The web server, with a worker kept running beside it."""

import logging
import os
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.urls import get_resolver
from waitress.server import create_server

from qa.collector import loading_modules
from qa.hosting.children import start_module
from qa.hosting.database import embedded_server
from qa.hosting.presence import expect_worker

logger = logging.getLogger(__name__)

WORKER_NICENESS = 5
LONGEST_PAUSE_S = 30


def serve_forever(listener: socket.socket, *, when_ready: Callable[[], None]) -> None:
    with loading_modules():
        from qa.wsgi import application

        get_resolver().check()  # Imports the views now, rather than during the first request.
    server = create_server(
        application,
        sockets=[listener],
        threads=6,
        ident="callqa",
        asyncore_use_poll=True,
        connection_limit=500,
        max_request_body_size=settings.CALLQA_MAX_REQUEST_BYTES,
        trusted_proxy=settings.CALLQA_TRUSTED_PROXY,
        trusted_proxy_headers="x-forwarded-for",
        clear_untrusted_proxy_headers=False,
    )
    with _supervised_worker():
        when_ready()
        server.run()


@contextmanager
def _supervised_worker() -> Iterator[None]:
    stopping = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=[stopping], daemon=True)
    expect_worker()
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(stopping: threading.Event) -> None:
    """Keep a worker and the embedded database running. No failure to start one is final."""
    database, worker, pause = embedded_server(), None, 0
    while not stopping.wait(pause):
        try:
            if database and database.pid is None:
                database.start()
            if worker and worker.poll() is not None:
                expect_worker(within_s=0)
                logger.error("The worker ended with status %s.", worker.returncode)
                worker.communicate()
                worker = None
            worker = worker or _start_worker()
            pause = 1
        except Exception:
            expect_worker(within_s=0)
            pause = min(2 * pause or 1, LONGEST_PAUSE_S)
            logger.exception("The database or the worker would not start. Trying in %s s.", pause)
    if worker:
        _stop_worker(worker)


def _stop_worker(worker: subprocess.Popen[bytes]) -> None:
    from qa.hosting.worker import GRACE_S  # Not at start-up: it brings all of Celery's worker.

    worker.terminate()
    try:
        worker.wait(GRACE_S + 3)
    except subprocess.TimeoutExpired:
        worker.kill()
    worker.communicate()


def _start_worker() -> subprocess.Popen[bytes]:
    worker = start_module(
        *("qa", "worker", "--scheduler", "--exit-with-parent"),
        stdin=subprocess.PIPE,
        # Ctrl-C reaches only us, and we stop things in order. Not a new session: Linux shares
        # the processor equally between sessions, whatever their niceness.
        process_group=0,
    )
    # Senders and reviewers are waiting for the web server. A backlog must not slow it.
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + WORKER_NICENESS)
    return worker
