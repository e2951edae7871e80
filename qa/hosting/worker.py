"""One process that serves each queue with threads of its own, so none waits for another.

A process for each queue would triple the memory of a small installation. A large one gets
that by running `callqa worker --queue NAME` as often as it likes.
"""

import faulthandler
import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from typing import NoReturn

from celery.worker import state
from django.db import Error, connection
from kombu.exceptions import OperationalError as BrokerError

from qa.hosting.celery import create_app
from qa.hosting.dispatcher import dispatch, listen
from qa.hosting.presence import join
from qa.hosting.schedule import start_periodic_jobs

logger = logging.getLogger(__name__)

GRACE_S = 5

FROZEN_S = 60


def run_worker(threads_by_queue: Mapping[str, int], *, scheduler: bool) -> NoReturn:
    """Work until interrupted, then give running jobs a moment to finish."""
    _rejoin(threads_by_queue)
    if scheduler:
        start_periodic_jobs()
    consumers = [_consumer(queue, threads) for queue, threads in threads_by_queue.items()]
    try:
        for thread in *consumers, threading.Thread(target=_exit_if_frozen, daemon=True):
            thread.start()
        while all(consumer.is_alive() for consumer in consumers):
            try:
                dispatch(threads_by_queue)
            except (Error, BrokerError) as error:
                logger.warning("The database or the broker is away (%s).", type(error).__name__)
                time.sleep(1)
                _rejoin(threads_by_queue)
        logger.error("Part of the worker failed, so all of it is stopping.")
        sys.exit(1)
    finally:
        state.should_stop = 0  # type: ignore[assignment]
        deadline = time.monotonic() + GRACE_S
        while state.active_requests and time.monotonic() < deadline:
            time.sleep(0.05)
        # Python would wait for a task that is still running, however long it takes.
        watchdog = threading.Timer(2, os._exit, [1])
        watchdog.daemon = True
        watchdog.start()


def exit_with_parent() -> None:
    """Our stdin is a pipe from the parent, which the kernel closes even after `kill -9`."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _consumer(queue: str, threads: int) -> threading.Thread:
    # An app consumes one set of queues, so each queue gets its own. Shared tasks join them all.
    controller = create_app().WorkController(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue],
        pool="threads",
        concurrency=threads,
        prefetch_multiplier=4,
        use_eventloop=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    return threading.Thread(target=controller.start, name=queue, daemon=True)


def _exit_if_frozen() -> None:
    """A runaway regular expression stops every thread of Python's, but not this timer."""
    while True:
        faulthandler.dump_traceback_later(FROZEN_S, exit=True)
        time.sleep(FROZEN_S / 6)


def _rejoin(queues: Iterable[str]) -> None:
    connection.close()
    try:
        for queue in queues:
            join(queue)
        listen()
    except Error:
        connection.close()  # So that all of them are tried again.
