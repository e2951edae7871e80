"""Many scored calls from a few, copied inside PostgreSQL. Scoring a million takes most of a day."""

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max, Model

from qa.calls.models import Call, Deduction, Scorecard, SearchText, SourceEvent, ToolCall, Turn
from qa.management.progress import progress_bar

TABLES: tuple[type[Model], ...] = (
    *(Call, SourceEvent, Turn, ToolCall, SearchText, Scorecard, Deduction),
    *(Deduction.turns.through, Deduction.tool_calls.through),
)
CHANGED = {
    "external_id": "replace(external_id, 'sample-0-', 'sample-' || %(copy)s || '-')",
    "started_at": "started_at - %(copy)s * interval '37 seconds'",
    "caller": "overlay(caller placing (200 + (id + %(copy)s) %% 800)::text from 3)",
}


def copy_calls(times: int) -> None:
    """Until each is there so many times, with another id, time and caller."""
    last = {table: table._default_manager.aggregate(key=Max("pk"))["key"] or 0 for table in TABLES}
    last[SearchText] = last[Call]
    statements = [_statement(table, last) for table in TABLES]
    with progress_bar("Copying", times - 1) as bar, connection.cursor() as cursor:
        for copy in range(1, times):
            with transaction.atomic():
                for statement in statements:
                    cursor.execute(statement, {"copy": copy})
            bar.update()
        for statement in connection.ops.sequence_reset_sql(no_style(), TABLES):
            cursor.execute(statement)


def _statement(table: type[Model], last: dict[type[Model], int]) -> str:
    values = {}
    for field in table._meta.concrete_fields:
        keys_of = table if field.primary_key else field.related_model
        if keys_of in last:
            values[field.column] = f"{field.column} + %(copy)s * {last[keys_of]}"
        elif not field.generated:
            changed = CHANGED.get(field.column) if table is Call else None
            values[field.column] = changed or f'"{field.column}"'
    name, key = table._meta.db_table, table._meta.pk.column
    columns = ", ".join(f'"{column}"' for column in values)
    return (
        f"INSERT INTO {name} ({columns})"
        f" SELECT {', '.join(values.values())} FROM {name} WHERE {key} <= {last[table]}"
    )
