import shlex
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import CallqaCommand
from scoring.example import copy_example


class Command(CallqaCommand):
    help = (
        "Copy a working rubric, scenarios and agent into a folder. They are yours to edit, and "
        "run without a key or a database."
    )
    example = "callqa copy_example my-suite"
    uses_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="where to put the copy")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        copied = copy_example(folder)
        self.stdout.write(
            f"Copied {len(copied)} files to {folder}. Try:\n\n"
            f"  cd {shlex.quote(str(folder))}\n"
            "  callqa run_scenarios scenarios --candidate agents/v1.yaml"
        )
