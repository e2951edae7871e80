from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from qa.accounts.services import record_event
from qa.agents.models import Agent
from qa.hosting.backups import restore
from qa.hosting.database import open_database
from qa.hosting.environment import secret_key_source
from qa.hosting.lost_keys import lost_keys
from qa.management.base import CallqaCommand
from qa.privacy.restores import Ledger, erase_again
from scoring.figures import counted


class Command(CallqaCommand):
    help = "Load a backup into this installation. Stop the server and any workers first."
    example = "callqa restore callqa-2026-07-14.zip --replace"
    migrate = "never"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="made by `callqa backup`")
        parser.add_argument("--replace", action="store_true", help="discard the data now here")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        restore(file, replace=replace)
        with open_database(migrate="always"):  # The backup may be from an older release.
            record_event(user=None, action="restored", subject=str(file.resolve()))
            lacks_a_key, erased = Ledger.load().lacks_a_key, erase_again()
            lost = {str(key) for agent in Agent.objects.all() for key in lost_keys(agent)}
        self.stdout.write(f"Restored {file}.")
        if erased:
            self.stdout.write(f"Erased again: {counted(erased, 'call')} erased since that backup.")
        place = secret_key_source(settings.CALLQA_DATA_DIR)
        if lacks_a_key:
            self.stdout.write(
                "Erased callers' numbers were locked with another secret key, so an old file could "
                f"bring their calls back. Put that key in {place} and restore again, "
                "or erase those numbers again."
            )
        if lost:
            self.stdout.write("These were saved under another secret key:")
            self.stdout.write("".join(f"  {key}\n" for key in sorted(lost)))
            self.stdout.write(f"Put that key in {place}, or start callqa and enter them again.")
