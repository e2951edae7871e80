from typing import Any

from django.core.management import CommandParser

from qa.management.base import CallqaCommand
from scoring.figures import counted


class Command(CallqaCommand):
    help = (
        "Erase one caller from every agent. Their calls, recordings, deliveries, reviews and "
        "labels are deleted for good, and are refused if they arrive again. Without --yes, this "
        "only shows what would be deleted."
    )
    example = "callqa erase_caller +15125550142 --yes"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("caller", metavar="CALLER", help="a phone number, or one call's id")
        parser.add_argument("--yes", action="store_true", help="delete; this cannot be undone")

    def handle(self, *, caller: str, yes: bool, **options: Any) -> None:
        from qa.privacy.erasure import erase_caller
        from qa.privacy.related_calls import find_related
        from qa.privacy.traces import find_traces

        traces = find_traces(caller)
        related = find_related(traces)
        counts = erase_caller(caller=caller, user=None) if yes else traces.counts()
        if not any(counts.values()):
            self.stdout.write("Nothing was erased: nothing is stored under this.")
        else:
            self.stdout.write(
                "Erased:" if yes else "Nothing was erased. With --yes, these would be:"
            )
        for name, count in counts.items():
            self.stdout.write(f"{count:>7,} {name.replace('_', ' ')}")
        for number, count in related.callers.items():
            others = counted(count, "other call")
            self.stdout.write(f"Left: {others} from {number}. Give that to erase them too.")
        if related.calls:
            self.stdout.write("Left: these may be the same person's. Erase each by its id.")
            self.stdout.write("\n".join(f"  {call}" for call in related.calls))
