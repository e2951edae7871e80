from argparse import ArgumentParser
from itertools import islice
from typing import Any

from qa.management.base import UsageError
from qa.management.call_files import CallFilesCommand
from scoring.domains import GENERAL, TEMPLATES
from scoring.drafting.rubric import draft_rubric

MOST_CALLS = 2000


class Command(CallFilesCommand):
    help = (
        "Print a first rubric from an agent's calls, with no database. It has their tools, and "
        "the prices and hours in the instructions. Those that only the agent stated are comments."
    )
    example = "callqa draft_rubric july.jsonl --instructions prompt.txt > rubric.yaml"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--extends",
            choices=TEMPLATES,
            default=GENERAL,
            help="the template to build on (default: %(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        instructions, files = self.instructions(options), options["files"]
        share = max(MOST_CALLS // len(files), 1)
        calls = [call for name in files for call in islice(self.read([name], options), share)]
        if not calls:
            raise UsageError("There is no call to draft a rubric from.")
        self.clear_bar()
        self.stdout.write(
            draft_rubric(calls, instructions=instructions, extends=options["extends"])
        )
        self.exit_if_any_was_bad()
