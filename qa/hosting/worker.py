"""One process that serves each queue with threads of its own, so none waits for another.

A process for each queue would triple the memory of a small installation. A large one gets
that by running `callqa worker --queue NAME` as often as it likes.
"""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from celery import Task, beat, signals
from celery.worker import state
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import Error, close_old_connections, connection
from kombu import Connection

from qa.celery import app, create_app
from qa.hosting.broker import POLL_INTERVAL_S
from qa.hosting.dispatcher import dispatch, listen
from qa.hosting.environment import make_data_dir
from qa.hosting.presence import join
from qa.hosting.schedule import PERIODIC, SCHEDULE
from qa.jobs.models import Job

logger = logging.getLogger(__name__)

GRACE_S = 5

# Tasks reserved for each thread. Live ones are so short that fetching few would leave it idle.
_PREFETCH = {"live": 64, "judge": 4, "bulk": 4, "audio": 4}


class PromptConsumer(Consumer):
    def connect(self) -> Connection:
        """Celery acknowledges finished tasks only between waits, which it fixes at 2 s."""
        broker: Connection = super().connect()
        drain = broker.drain_events
        broker.drain_events = lambda **_: drain(timeout=POLL_INTERVAL_S)  # type: ignore[method-assign]
        return broker


def run_worker(threads_by_queue: Mapping[str, int], *, scheduler: bool) -> NoReturn:
    """Work until interrupted, then give running tasks a moment to finish."""
    signals.task_prerun.connect(_refresh_connections)
    signals.task_postrun.connect(_refresh_connections)
    _rejoin(threads_by_queue)
    for kind in PERIODIC if scheduler else ():
        if not kind.jobs().exists():
            Job.objects.create(kind=kind.name, queue=kind.queue, due_at=kind.next_period())
    consumers = [_consumer(queue, threads) for queue, threads in threads_by_queue.items()]
    services = [*consumers, _scheduler()] if scheduler else consumers
    try:
        for service in services:
            service.start()
        while all(service.is_alive() for service in services):
            try:
                dispatch(threads_by_queue)
            except Exception as error:
                logger.warning("The database or the broker is away (%s).", type(error).__name__)
                time.sleep(1)
                _rejoin(threads_by_queue)
        logger.error("Part of the worker failed, so all of it is stopping.")
        sys.exit(1)
    finally:
        state.should_stop = 0  # type: ignore[assignment]
        deadline = time.monotonic() + GRACE_S
        for consumer in filter(threading.Thread.is_alive, consumers):
            consumer.join(max(0, deadline - time.monotonic()))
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
        prefetch_multiplier=_PREFETCH[queue],
        consumer_cls=PromptConsumer,
        use_eventloop=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    return threading.Thread(target=controller.start, name=queue, daemon=True)


def _scheduler() -> threading.Thread:
    make_data_dir(settings.CALLQA_DATA_DIR)
    # Saved after every task, so that a nightly one missed while we were stopped runs on start.
    app.conf.update(beat_sync_every=1, beat_schedule=SCHEDULE)
    service = beat.Service(app, schedule_filename=str(settings.CALLQA_DATA_DIR / "schedule"))
    return threading.Thread(target=service.start, name="scheduler", daemon=True)


def _rejoin(queues: Iterable[str]) -> None:
    connection.close()
    try:
        for queue in queues:
            join(queue)
        listen()
    except Error:
        connection.close()  # So that all of them are tried again.


def _refresh_connections(task: "Task[Any, Any]", **_: object) -> None:
    # A task run in place by another shares its connection, and perhaps its transaction.
    if not task.request.is_eager:
        close_old_connections()
