from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from qa.accounts.models import AuditEvent
from qa.accounts.services import record_event
from qa.hosting.backups import back_up
from qa.hosting.environment import secret_key_source
from qa.management.base import CallqaCommand, UsageError


class Command(CallqaCommand):
    help = "Save the database and recordings in one file. Safe while callqa runs."
    example = "callqa backup callqa-2026-07-14.zip"
    migrate = "never"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="the zip file to write")
        parser.add_argument("--replace", action="store_true", help="overwrite FILE if it exists")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        if file.exists() and not (replace and file.is_file()):
            raise UsageError(f"{file} exists. Choose another name, or add --replace for a file.")
        self.progress("Backing up…")
        back_up(file)
        if AuditEvent._meta.db_table in connection.introspection.table_names():
            record_event(user=None, action="backed up", subject=str(file.resolve()))
        self.stdout.write(f"Saved {file} ({file.stat().st_size / 1e6:.1f} MB).")
        self.stdout.write(
            "It does not hold the secret key, which unlocks the vendors' keys that you have saved. "
            f"Keep {secret_key_source(settings.CALLQA_DATA_DIR)} somewhere else."
        )
