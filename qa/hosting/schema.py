"""The tables that the migrations lead to, for a new embedded database to start from.

Django rebuilds every related model for each step of each migration, which was most of a first
start. Migrations newer than `schema.sql` run after it as usual, so it may lag behind them.
`make schema` writes it afresh.
"""

from pathlib import Path

from django.db import connection, transaction

SCHEMA_FILE = Path(__file__).with_name("schema.sql")


@transaction.atomic
def load_schema() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL check_function_bodies = false")
        cursor.execute(SCHEMA_FILE.read_text(encoding="utf-8"))
