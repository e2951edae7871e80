from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def install_pgmq(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Install the queue as plain SQL, which needs neither an extension nor a superuser."""
    from pgmq.install import install_pgmq_from_sql

    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT to_regnamespace('pgmq')")
        if cursor.fetchone() == (None,):
            install_pgmq_from_sql(conn=schema_editor.connection.connection)


class Migration(migrations.Migration):
    atomic = False
    operations = [migrations.RunPython(install_pgmq, migrations.RunPython.noop)]
