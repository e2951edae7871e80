"""The database's address for clients other than Django: the task queue, pg_dump and psql."""

from django.db import connection
from psycopg import pq

VARIABLES = {
    option.keyword.decode(): option.envvar.decode()
    for option in pq.Conninfo.get_defaults()
    if option.envvar
}


def connection_parameters() -> dict[str, str]:
    parameters = connection.get_connection_params()
    return {name: str(value) for name, value in parameters.items() if name in VARIABLES}


def as_variables(parameters: dict[str, str]) -> dict[str, str]:
    """Spell parameters as PGHOST and its kin, which keeps a password off command lines."""
    return {VARIABLES[name]: value for name, value in parameters.items()}
