"""`make schema`: writes qa/hosting/schema.sql from a database that ran every migration."""

import os

from django.core.management import call_command

from qa.hosting.database import open_database
from qa.hosting.schema import SCHEMA_FILE, schema_as_sql

if __name__ == "__main__":
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.support.settings", DATABASE_URL="")
    with open_database(migrate="never"):
        call_command("migrate", verbosity=0, skip_checks=True)
        SCHEMA_FILE.write_text(schema_as_sql(), encoding="utf-8")
