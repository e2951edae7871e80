"""Queries whose SQL is written once, for the pages that a reviewer opens all day.

Django takes several times longer to build a small query, and PostgreSQL to plan it, than to run it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import EmptyQuerySet
from django.db.transaction import TransactionManagementError
from psycopg import Cursor
from psycopg.sql import quote

P = ParamSpec("P")
R = TypeVar("R")
Run = Callable[[Mapping[str, Any]], Any]


def prepared(build: Callable[P, QuerySet[Any, R]]) -> Callable[P, list[R]]:
    """Make a function that builds a queryset return its rows, and build it only once.

    Positional arguments may shape the query, which is built once for each set of them. Keyword
    arguments are left blank in it: they may only be compared with a column, and are never None. A
    list of keys goes with `__in`. Nothing else that changes, such as the time, may be read.
    """

    def compiled(*shape: Any, **blanks: Any) -> Run:
        rows = build(*shape, **blanks)
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            fetch = _fetcher(*compiler.as_sql())
        except EmptyResultSet:
            return lambda values: []

        def run(values: Mapping[str, Any]) -> list[R]:
            if rows.query.select_for_update and connection.get_autocommit():
                raise TransactionManagementError("A row can only be locked in a transaction.")
            # Django still makes the objects. These are copies, since threads share the originals.
            fresh: Any = rows.all()
            ready: Any = copy(compiler)
            ready.connection = connections[DEFAULT_DB_ALIAS]
            ready.execute_sql = lambda *_, **__: [[row[: ready.col_count] for row in fetch(values)]]
            fresh.query.get_compiler = lambda using: ready
            return list(fresh)

        return run

    return _once(build, compiled)


def prepared_counts(build: Callable[P, Iterable[QuerySet[Any, Any]]]) -> Callable[P, list[int]]:
    """The same for a function that builds several querysets, which are counted."""

    def compiled(*shape: Any, **blanks: Any) -> Run:
        fetch = _fetcher(*_counting(build(*shape, **blanks)))
        return lambda values: list(fetch(values)[0])

    return _once(build, compiled)


def counts(sets: Iterable[QuerySet[Any, Any]]) -> list[int]:
    """The number of rows in each, by one statement."""
    sets = list(sets)
    if all(isinstance(rows, EmptyQuerySet) for rows in sets):
        return [0] * len(sets)
    with connection.cursor() as cursor:
        cursor.execute(*_counting(sets))
        return list(cursor.fetchone())


def _counting(sets: Iterable[QuerySet[Any, Any]]) -> tuple[str, list[Any]]:
    columns: list[str] = []
    parameters: list[Any] = []
    for rows in sets:
        columns.append("0")
        with suppress(EmptyResultSet):
            sql, own = rows.query.sql_with_params()
            columns[-1] = f"(SELECT count(*) FROM ({sql}) AS counted)"
            parameters += own
    return f"SELECT {', '.join(columns)}", parameters


class _Blank(Expression):
    def __init__(self, name: str, is_list: bool) -> None:
        super().__init__(output_field=Field())
        self.name, self.is_list = name, is_list

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "(SELECT unnest(%s::bigint[]))" if self.is_list else "%s", [self]


def _fetcher(sql: str, parameters: Sequence[Any]) -> Run:
    """Only the blanks are sent apart, so the plan that is kept can use partial indexes."""
    connection.ensure_connection()
    names = [each.name for each in parameters if isinstance(each, _Blank)]
    statement = sql.replace("%%", "%%%%") % tuple(
        "%s" if isinstance(each, _Blank) else quote(each, connection.connection).replace("%", "%%")
        for each in parameters
    )

    def fetch(values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        with bound_cursor() as cursor:
            cursor.execute(statement, [values[name] for name in names])
            return list(cursor.fetchall())

    return fetch


def bound_cursor() -> CursorWrapper:
    """Django's own would quote the values into the statement, for PostgreSQL to parse out again."""
    cursor = connection.cursor()
    cursor.cursor = Cursor(connection.connection)
    connection.connection.prepare_threshold = 1
    return cursor


@dataclass(frozen=True)
class _Shape:
    key: str
    arguments: Sequence[Any] = field(compare=False)


def _once(build: Callable[..., Any], compiled: Callable[..., Run]) -> Callable[..., Any]:
    @lru_cache(maxsize=256)
    def statement(shape: _Shape, *blanks: tuple[str, bool]) -> Run:
        return compiled(*shape.arguments, **{blank[0]: _Blank(*blank) for blank in blanks})

    @wraps(build)
    def run(*shape: Any, **values: Any) -> Any:
        # The fence around a user's agents is part of the SQL: see qa.agents.fence.
        key = repr([getattr(connection.ops, "agent_ids", None), *map(_contents, shape)])
        blanks = ((name, isinstance(value, list)) for name, value in values.items())
        return statement(_Shape(key, shape), *blanks)(values)

    return run


def _contents(argument: Any) -> Any:
    """A row is told by all that it holds, so a user with a new role gets a new query."""
    if isinstance(argument, Model):
        return [getattr(argument, each.attname) for each in argument._meta.concrete_fields]
    return argument
