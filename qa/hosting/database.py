"""Gives a command a database that is running and up to date."""

import pkgutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection, connections
from django.db.migrations.recorder import MigrationRecorder

from qa.collector import loading_modules
from qa.hosting.backups import back_up_before_upgrade
from qa.hosting.postgres import EmbeddedPostgres
from qa.hosting.schema import load_schema

_MIGRATION_LOCK = 0xCA11_0001


def embedded_server() -> EmbeddedPostgres | None:
    return EmbeddedPostgres(settings.CALLQA_DATA_DIR) if settings.CALLQA_EMBEDDED_DATABASE else None


@contextmanager
def open_database(*, migrate: Literal["always", "if_safe", "never"] = "if_safe") -> Iterator[None]:
    """`if_safe` will not upgrade an external database, which other machines may be using.

    Django's apps are loaded, if they are not yet, while the embedded server starts.
    """
    with ExitStack() as stack:
        if server := embedded_server():
            stack.enter_context(server.running(meanwhile=_load_apps))
        _load_apps()
        stack.callback(connections.close_all)
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise ImproperlyConfigured(
                f"Cannot reach the database. Check DATABASE_URL, and that it is running.\n{error}"
            ) from error
        if migrate != "never":
            _migrate(may_upgrade_external=migrate == "always")
        yield


def _load_apps() -> None:
    if not apps.ready:
        with loading_modules():
            django.setup()


def _migrate(*, may_upgrade_external: bool) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        applied = MigrationRecorder(connection).applied_migrations()
        if _migration_names() - applied.keys():
            if applied:
                _prepare_for_upgrade(may_upgrade_external=may_upgrade_external)
            elif settings.CALLQA_EMBEDDED_DATABASE and not connection.introspection.table_names():
                load_schema()
            print("Preparing the database…", file=sys.stderr)
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        # After a failure, closing the connection releases the lock.
        cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def _migration_names() -> set[tuple[str, str]]:
    """From the files' names: Django's loader would import every one, at every start."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
        if not module.name.startswith(("_", "~"))
    }


def _prepare_for_upgrade(*, may_upgrade_external: bool) -> None:
    if settings.CALLQA_EMBEDDED_DATABASE:
        print(f"Saved {back_up_before_upgrade()} before upgrading.", file=sys.stderr)
    elif not may_upgrade_external:
        raise ImproperlyConfigured(
            "The database is from an older callqa. Run `callqa backup FILE`, then `callqa migrate`."
        )
