import json
from itertools import islice

from django.apps.registry import Apps
from django.contrib.postgres.indexes import GinIndex
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from qa.calls.fields import BUILT_IN, fields_of
from qa.calls.search_text import fold

INDEX = """
UPDATE calls_searchtext SET fields = own::jsonb, words = to_tsvector('english', text) || words
FROM unnest(%s::bigint[], %s::text[], %s::text[]) AS found (id, own, text) WHERE call_id = id
"""


def index_fields(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    calls = apps.get_model("calls", "Call").objects
    having = calls.filter(details__has_any_keys=[*BUILT_IN, "variables", "metadata"])
    rows = having.values_list("pk", "details").iterator(2000)
    while batch := {pk: fields_of(details) for pk, details in islice(rows, 2000)}:
        texts = [fold("\n".join(fields.values())) for fields in batch.values()]
        with schema_editor.connection.cursor() as cursor:
            cursor.execute(INDEX, [list(batch), list(map(json.dumps, batch.values())), texts])


class Migration(migrations.Migration):
    dependencies = [("calls", "0019_voice_measures")]
    operations = [
        migrations.AddField(
            "searchtext",
            "fields",
            models.JSONField(db_default={}, help_text="See qa.calls.fields."),
        ),
        migrations.RunPython(index_fields, migrations.RunPython.noop),
        migrations.AddIndex(
            "searchtext",
            GinIndex(name="call_fields", fields=["fields"], opclasses=["jsonb_path_ops"]),
        ),
    ]
