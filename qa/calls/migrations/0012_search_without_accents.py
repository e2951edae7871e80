from itertools import islice

from django.apps.registry import Apps
from django.contrib.postgres.aggregates import StringAgg
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from qa.calls.search_text import fold

INDEX = """
UPDATE calls_searchtext SET words = to_tsvector('english', text)
FROM unnest(%s::bigint[], %s::text[]) AS folded (id, text) WHERE call_id = id
"""
SEARCHED_BYTES = 300_000


def index_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    turns = apps.get_model("calls", "Turn").objects.order_by()
    affected = turns.filter(text__regex=r"[^\x01-\x7f]").values("call")
    texts = turns.filter(call__in=affected).values_list("call")
    rows = texts.annotate(said=StringAgg("text", "\n", order_by="number")).iterator(500)
    while batch := dict(islice(rows, 500)):
        folded = [
            fold(text).encode()[:SEARCHED_BYTES].decode(errors="ignore") for text in batch.values()
        ]
        with schema_editor.connection.cursor() as cursor:
            cursor.execute(INDEX, [list(batch), folded])


class Migration(migrations.Migration):
    dependencies = [("calls", "0011_shared_texts")]
    operations = [migrations.RunPython(index_again, migrations.RunPython.noop)]
