"""Sending much data to PostgreSQL, several times faster than `bulk_create` can."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model
from psycopg import sql
from pydantic_core import to_json

from qa.queries import bound_cursor


def reserve_ids(model: type[Model], count: int) -> list[int]:
    """COPY returns no ids, so rows that others will point to get theirs beforehand."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))"
            " FROM generate_series(1, %s)",
            [model._meta.db_table, count],
        )
        return [row[0] for row in cursor.fetchall()]


def copy_rows(model: type[Model], columns: Iterable[str], rows: Iterable[Sequence[object]]) -> None:
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(
        sql.Identifier(model._meta.db_table), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def copy_records(model: type[Model], records: Iterable[Mapping[str, object]]) -> None:
    """The records all have the same columns, in the same order."""
    records = iter(records)
    if (first := next(records, None)) is not None:
        copy_rows(model, first, (tuple(record.values()) for record in chain([first], records)))


def execute_bound(statement: str, values: Sequence[Any]) -> None:
    with bound_cursor() as cursor:
        cursor.execute(statement, values)


def json_text(value: object) -> str:
    """A value for a JSON column."""
    return to_json(value).decode()
