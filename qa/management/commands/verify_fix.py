from typing import Any

from django.core.management import CommandParser

from qa.management.base import CallqaCommand
from scoring.gate.verification import Window, verify_counts


class Command(CallqaCommand):
    help = (
        "Test whether a released fix reduced its failure, from typed counts. "
        "The verdict is verified, not_fixed or too_few."
    )
    example = "callqa verify_fix --before 60/200 --after 2/30"
    uses_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        for when in ("before", "after"):
            parser.add_argument(
                f"--{when}",
                required=True,
                metavar="K/N",
                help=f"K calls had the failure, of N eligible calls {when} the fix",
            )
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        result = verify_counts(Window.parse(options["before"]), Window.parse(options["after"]))
        if options["json"]:
            self.stdout.write(result.model_dump_json(indent=2))
        else:
            verdict = result.verdict.replace("_", " ").upper()
            self.stdout.write("\n".join([verdict, result.sentence, *result.caveats]))
