"""`make schema`: writes qa/hosting/schema.sql from a database that ran every migration."""

import os

from django.conf import settings

from qa.hosting.database import open_database
from qa.hosting.schema import SCHEMA_FILE, schema_as_sql
from tests.support.clusters import copy_cluster, migrated_cluster

if __name__ == "__main__":
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.support.settings", DATABASE_URL="")
    copy_cluster(migrated_cluster(), settings.CALLQA_DATA_DIR)
    with open_database(migrate="never"):
        SCHEMA_FILE.write_text(schema_as_sql(), encoding="utf-8")
