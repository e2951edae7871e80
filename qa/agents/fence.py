"""Keeps a user who is limited to some agents from the rows of all the others.

The condition is added as the ORM writes its SQL, so no page, form, relation or export has to
remember it. A table belongs to an agent if its required foreign keys lead to one. Raw SQL is not
fenced. Without a limit, Django's own compilers run untouched.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.apps import apps
from django.db import connection, connections
from django.db.backends.postgresql.operations import DatabaseOperations
from django.db.models.sql import compiler
from django.db.models.sql.datastructures import BaseTable, Join
from django.db.models.sql.where import ExtraWhere, WhereNode

from qa.agents.models import Agent


def limit_to(agent_ids: Sequence[int] | None) -> None:
    """Holds for this thread until the enclosing `fenced` ends. None is every agent."""
    if agent_ids != current_limit():
        own = connections["default"]
        own.ops = own.ops_class(own) if agent_ids is None else _FencedOperations(own, agent_ids)


def current_limit() -> Sequence[int] | None:
    return getattr(connection.ops, "agent_ids", None)


@contextmanager
def fenced(agent_ids: Sequence[int] | None) -> Iterator[None]:
    before = current_limit()
    limit_to(agent_ids)
    try:
        yield
    finally:
        limit_to(before)


@cache
def conditions() -> dict[str, str]:
    """For each table that belongs to agents, SQL that follows its name and takes their keys."""
    found = {Agent._meta.db_table: '"id" = ANY(%s)'}
    keys = [
        (model._meta.db_table, field)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.is_relation and (not field.null or field.related_model is Agent)
    ]
    # Outwards from the agent, so that each table takes its shortest way.
    while nearest := {
        table: _through(key, found)
        for table, key in reversed(keys)
        if table not in found and key.target_field.model._meta.db_table in found
    }:
        found |= nearest
    return found


def _through(key: Any, found: dict[str, str]) -> str:
    if key.related_model is Agent:
        return f'"{key.column}" = ANY(%s)'
    owner, target = key.related_model._meta.db_table, key.target_field.column
    return f'"{key.column}" IN (SELECT "{target}" FROM "{owner}" WHERE {found[owner]})'


class _Select(compiler.SQLCompiler):
    def pre_sql_setup(self, with_col_aliases: bool = False) -> Any:
        result = super().pre_sql_setup(with_col_aliases)
        for alias, table in self.query.alias_map.items():
            if isinstance(table, BaseTable) and self.query.alias_refcount[alias]:
                self.where = _narrowed(self, self.where, table.table_name, alias)  # type: ignore[has-type]
        return result

    def compile(self, node: Any) -> Any:
        """A join from a fenced row stays with its agent. One from a user, say, would not."""
        sql, params = super().compile(node)
        if isinstance(node, Join) and node.table_name in conditions():
            parent = self.query.alias_map[node.parent_alias]
            if parent.table_name not in conditions():
                more, keys = super().compile(
                    _narrowed(self, None, node.table_name, node.table_alias)
                )
                return f"{sql} AND {more}", [*params, *keys]
        return sql, params


class _Write(compiler.SQLCompiler):
    def compile(self, node: Any) -> Any:
        if node is self.query.where:
            table = self.query.get_meta().db_table
            node = _narrowed(self, node.clone(), table, table)
        return super().compile(node)


class _Update(_Write, compiler.SQLUpdateCompiler):
    pass


class _Delete(_Write, compiler.SQLDeleteCompiler):
    pass


def _narrowed(writer: compiler.SQLCompiler, where: Any, table: str, alias: Any) -> Any:
    if table not in conditions():
        return where
    sql = f"{writer.quote_name_unless_alias(alias)}.{conditions()[table]}"
    keys: Any = current_limit()
    fence: Any = ExtraWhere([sql], [keys])
    return WhereNode([fence] if where is None else [where, fence])


class _FencedOperations(DatabaseOperations):
    def __init__(self, connection: Any, agent_ids: Sequence[int]) -> None:
        super().__init__(connection)
        self.agent_ids = list(agent_ids)

    def compiler(self, compiler_name: str) -> Any:
        ours = {"SQLCompiler": _Select, "SQLUpdateCompiler": _Update, "SQLDeleteCompiler": _Delete}
        return ours.get(compiler_name) or super().compiler(compiler_name)
