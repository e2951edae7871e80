"""A migrated PostgreSQL cluster, made once for each state of the migrations and then copied.

Like a first start, it begins from schema.sql. tests/hosting/test_schema.py runs every migration.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from qa.hosting.postgres import EmbeddedPostgres

ROOT = Path(__file__).parents[2]
MADE_FROM = (
    "qa/**/migrations/*.py",
    "qa/hosting/postgres*.py",
    "qa/hosting/schema.*",
    "constraints.txt",
)
KEPT_FOR_S = 24 * 3600


def copy_cluster(source: Path, data_dir: Path) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Unlike shutil, cp keeps the owner, which under root is the server's own account.
    subprocess.run(["cp", "-a", source, EmbeddedPostgres(data_dir).cluster], check=True)


@cache
def migrated_cluster() -> Path:
    """It has none of the rows that `post_migrate` adds: those depend on the rest of the code."""
    files = [*sorted(path for pattern in MADE_FROM for path in ROOT.glob(pattern)), Path(__file__)]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files))
    folder = user_cache_path("callqa-tests", ensure_exists=True) / digest.hexdigest()[:16]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            _forget_unused(folder.parent)
            draft = folder.with_suffix(".part")
            shutil.rmtree(draft, ignore_errors=True)
            settings = {"CALLQA_DATA_DIR": str(draft), "DJANGO_SETTINGS_MODULE": "qa.settings"}
            command = [sys.executable, "-m", "tests.support.clusters"]
            subprocess.run(
                command, env=os.environ | settings | {"DATABASE_URL": ""}, cwd=ROOT, check=True
            )
            draft.rename(folder)
        folder.touch()
    return EmbeddedPostgres(folder).cluster


def _forget_unused(clusters: Path) -> None:
    for folder in clusters.glob("*/"):
        if folder.stat().st_mtime < time.time() - KEPT_FOR_S:
            shutil.rmtree(folder, ignore_errors=True)


def _migrate() -> None:
    import django
    from django.conf import settings
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from qa.hosting.schema import load_schema

    django.setup()
    with EmbeddedPostgres(settings.CALLQA_DATA_DIR, durable=False).running():
        load_schema()
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
        connection.close()


if __name__ == "__main__":
    _migrate()
