from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import AgentCommand


class Command(AgentCommand):
    help = (
        "Import gold labels for calls that are already stored. "
        "The columns are call_id, criterion, label (pass or fail) and, optionally, turns and "
        "author. Any bad row refuses the whole file."
    )
    example = "callqa import_labels labels.csv --challenge"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="CSV, Excel or JSON Lines")
        parser.add_argument(
            "--challenge",
            action="store_true",
            help="the failures were found without the judge, so they count towards accepting it",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.gold.files import import_labels

        report = import_labels(
            agent=self.agent(options),
            source=options["file"],
            challenge=options["challenge"],
            user=None,
        )
        if report.unused_columns:
            self.progress(f"Columns not used: {', '.join(report.unused_columns)}.")
        self.stdout.write(f"{report}.")
