"""Celery's broker: the application's own database, unless CELERY_BROKER_URL names Redis."""

import os
import warnings
from typing import Any

from django.conf import settings
from psycopg.conninfo import make_conninfo

from qa.hosting.libpq import VARIABLES, as_variables, connection_parameters

# A task that runs for longer is delivered a second time.
VISIBILITY_TIMEOUT_S = 3600
POLL_INTERVAL_S = 0.2


def broker_configuration() -> dict[str, Any]:
    options: dict[str, Any] = {"visibility_timeout": VISIBILITY_TIMEOUT_S}
    if not settings.CALLQA_BROKER_URL:
        # kombu hides this notice with `catch_warnings`, which fails when threads overlap.
        warnings.filterwarnings("ignore", r"list_queues\(\) now returns", UserWarning)
        options |= {
            "conn_string": pgmq_address(connection_parameters()),
            "init_extension": False,
            "polling_interval": POLL_INTERVAL_S,
            "wait_time_seconds": 0,
            "pool_size": 4,
            "pool_timeout": 5,
        }
    # Not `broker_url`, which CELERY_BROKER_URL would override even for the demo.
    url = settings.CALLQA_BROKER_URL or "pgmq://database"
    return {"broker_read_url": url, "broker_write_url": url, "broker_transport_options": options}


def pgmq_address(parameters: dict[str, str]) -> str:
    """pgmq keeps five parameters, guesses those left out, and joins them without quoting."""
    others = dict(parameters)
    quoted = {}
    for name in ("host", "port", "dbname", "user", "password"):
        value = others.pop(name, os.environ.get(VARIABLES[name], ""))
        quoted[name] = make_conninfo(**{name: value}).removeprefix(f"{name}=")
    os.environ.update(as_variables(others))
    return make_conninfo(**quoted)
