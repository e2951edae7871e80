"""The tables that the migrations lead to, for a new embedded database to start from.

Django rebuilds every related model for each step of each migration, which was most of a first
start. Migrations newer than `schema.sql` run after it as usual, so it may lag behind them.
`make schema` writes it afresh.
"""

import io
import re
from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from qa.hosting.dumps import dump_database

SCHEMA_FILE = Path(__file__).with_name("schema.sql")
# Its migration installs the queue's own SQL, which must be that of the installed library.
_LEFT_TO_MIGRATE = "hosting"
_SESSION_LINES = re.compile(r"^(--|\\|SET |SELECT pg_catalog\.set_config|$).*\n", re.MULTILINE)


@transaction.atomic
def load_schema() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL check_function_bodies = false")
        cursor.execute(SCHEMA_FILE.read_text(encoding="utf-8"))


def schema_as_sql() -> str:
    """Of the open database, with the record of the migrations that made it."""
    dump_database(dump := io.BytesIO(), "--schema-only", "--exclude-schema=pgmq")
    applied = ",\n".join(
        f"    ('{app}', '{name}', now())"
        for app, name in sorted(MigrationRecorder(connection).applied_migrations())
        if app != _LEFT_TO_MIGRATE
    )
    return (
        "-- Written by `make schema`. Do not edit.\n"
        f"{_SESSION_LINES.sub('', dump.getvalue().decode())}"
        f"INSERT INTO public.django_migrations (app, name, applied) VALUES\n{applied};\n"
    )
