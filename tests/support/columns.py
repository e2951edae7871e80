"""Searching the whole database."""

from django.db import connection


def places_with(pattern):
    """Every column of every table in which the pattern is found, whatever the column's type."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT table_schema, table_name, column_name, data_type"
            " FROM information_schema.columns"
            " WHERE table_schema NOT IN ('pg_catalog', 'information_schema')"
        )
        searches = [
            f"SELECT '{table}.{column}' FROM {schema}.{table} WHERE "
            + (f"encode(\"{column}\", 'escape')" if kind == "bytea" else f'"{column}"::text')
            + " ~* %(pattern)s"
            for schema, table, column, kind in cursor.fetchall()
        ]
        cursor.execute(" UNION ".join(searches), {"pattern": pattern})
        return {place for (place,) in cursor.fetchall()}
