"""Celery's broker: the application's own database, unless CELERY_BROKER_URL names Redis."""

import os
import warnings
from typing import Any

from django.conf import settings
from kombu.transport import pgmq
from psycopg.conninfo import make_conninfo

from qa.hosting.libpq import VARIABLES, as_variables, connection_parameters

IDLE_WAIT_S, FULL_WAIT_S = 30.0, 0.2


class Channel(pgmq.Channel):
    def _new_queue(self, queue: str, **kwargs: Any) -> None:
        """Declaring a queue drops and creates its trigger, which fails if two do so at once."""
        assert self.pgmq.pool
        with self.pgmq.pool.connection() as turn, turn.transaction():
            turn.execute("SELECT pg_advisory_xact_lock(hashtext('declare a queue'))")
            super()._new_queue(queue, **kwargs)  # type: ignore[no-untyped-call]


class Transport(pgmq.Transport):
    """Celery would have the queue read twice in every 2 s, though a notification ends the wait."""

    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        # Nothing notifies it that a thread has become free.
        has_room = all(channel.qos.can_consume() for channel in self.channels or ())
        self.polling_interval = IDLE_WAIT_S if has_room else FULL_WAIT_S
        super().drain_events(connection, self.polling_interval)  # type: ignore[no-untyped-call]


def broker_configuration() -> dict[str, Any]:
    options: dict[str, Any] = {}
    if not settings.CALLQA_BROKER_URL:
        # kombu hides this notice with `catch_warnings`, which fails when threads overlap.
        warnings.filterwarnings("ignore", r"list_queues\(\) now returns", UserWarning)
        options |= {
            "conn_string": pgmq_address(connection_parameters()),
            "init_extension": False,
            "use_notify": True,
            "notify_throttle_interval_ms": 0,
            "wait_time_seconds": 0,
            "pool_size": 4,
            "pool_timeout": 5,
        }
    # Not `broker_url`, which CELERY_BROKER_URL would override even for the demo.
    url = settings.CALLQA_BROKER_URL or "database"  # A scheme would override the transport.
    return {
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_transport": None if settings.CALLQA_BROKER_URL else f"{__name__}:Transport",
        "broker_transport_options": options,
    }


def pgmq_address(parameters: dict[str, str]) -> str:
    """pgmq keeps five parameters, guesses those left out, and joins them without quoting."""
    others = dict(parameters)
    quoted = {}
    for name in ("host", "port", "dbname", "user", "password"):
        value = others.pop(name, os.environ.get(VARIABLES[name], ""))
        quoted[name] = make_conninfo(**{name: value}).removeprefix(f"{name}=")
    os.environ.update(as_variables(others))
    return make_conninfo(**quoted)
