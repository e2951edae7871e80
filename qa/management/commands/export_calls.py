from argparse import ArgumentParser
from typing import Any

from qa.management.base import AgentCommand


class Command(AgentCommand):
    help = (
        "Print stored calls, each with its scorecard. JSON Lines is the call format, which "
        "import_calls reads back; CSV has one row a call, for a spreadsheet."
    )
    example = "callqa export_calls --agent default > calls.jsonl"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--format", choices=["jsonl", "csv"], default="jsonl", help="default: %(default)s"
        )
        parser.add_argument(
            "--challenge", action="store_true", help="the challenge calls instead of the live ones"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.accounts.services import record_event
        from qa.calls.exports import export_lines
        from qa.calls.models import Call
        from qa.management.progress import progress_bar

        agent = self.agent(options)
        kind = Call.Kind.CHALLENGE if options["challenge"] else Call.Kind.LIVE
        calls = Call.objects.filter(agent=agent, kind=kind).order_by("pk")
        count = calls.count()
        record_event(user=None, action="calls.exported", subject=agent.slug, calls=count)
        with progress_bar("Exporting", count) as bar:
            for line in export_lines(calls, options["format"]):
                self.stdout.write(line, ending="")
                bar.update(bar.n < count)
