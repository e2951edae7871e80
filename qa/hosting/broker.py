"""Celery's broker: the application's own database, unless CELERY_BROKER_URL names Redis."""

import os
from typing import Any

from django.conf import settings
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo

# A task that runs for longer is delivered a second time.
VISIBILITY_TIMEOUT_S = 3600


def database_parameters() -> dict[str, Any]:
    """The database's address in libpq's terms, for clients other than Django."""
    database = settings.DATABASES["default"]
    names = {"host": "HOST", "port": "PORT", "dbname": "NAME", "user": "USER"}
    parameters = {name: database.get(key) for name, key in names.items()}
    parameters |= {"password": database.get("PASSWORD"), **database.get("OPTIONS", {})}
    return conninfo_to_dict(**{name: value for name, value in parameters.items() if value})


def broker_configuration() -> dict[str, Any]:
    options: dict[str, Any] = {"visibility_timeout": VISIBILITY_TIMEOUT_S}
    if not settings.CALLQA_BROKER_URL:
        options |= {
            "conn_string": _pgmq_address(),
            "init_extension": False,
            "polling_interval": 0.1,
            "wait_time_seconds": 0,
            "pool_size": 4,
            "pool_timeout": 5,
        }
    return {
        "broker_url": settings.CALLQA_BROKER_URL or "pgmq://database",
        "broker_transport_options": options,
    }


def _pgmq_address() -> str:
    """Work around pgmq, which keeps five parameters and joins them again without quoting."""
    variables = {option.keyword.decode(): option.envvar for option in pq.Conninfo.get_defaults()}
    quoted = {}
    for name, value in database_parameters().items():
        if name in {"host", "port", "dbname", "user", "password"}:
            quoted[name] = make_conninfo(**{name: value}).removeprefix(f"{name}=")
        elif variable := variables[name]:
            os.environ[variable.decode()] = str(value)
    return make_conninfo(**quoted)
