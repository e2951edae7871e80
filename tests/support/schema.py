"""`make schema`: writes qa/hosting/schema.sql from a database that ran every migration."""

import io
import os
import re

from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from qa.hosting.database import open_database
from qa.hosting.dumps import dump_database
from qa.hosting.schema import SCHEMA_FILE

# Its migration installs the queue's own SQL, which must be that of the installed library.
_LEFT_TO_MIGRATE = "hosting"
_SESSION_LINES = re.compile(r"^(--|\\|SET |SELECT pg_catalog\.set_config|$).*\n", re.MULTILINE)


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


if __name__ == "__main__":
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.support.settings", DATABASE_URL="")
    with open_database(migrate="never"):
        call_command("migrate", verbosity=0, skip_checks=True)
        SCHEMA_FILE.write_text(schema_as_sql(), encoding="utf-8")
