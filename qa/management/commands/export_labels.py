from typing import Any

from django.core.management import CommandParser

from qa.management.base import AGENT_OPTION, CallqaCommand
from scoring.figures import counted


class Command(CallqaCommand):
    help = (
        "Print the gold labels as CSV that import_labels reads. "
        "Retracted, unsure and disputed labels are left out."
    )
    example = "callqa export_labels > labels.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--agent", **AGENT_OPTION)

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.accounts.services import record_event
        from qa.agents.services import get_agent
        from qa.gold.files import export_lines, importable
        from qa.gold.models import GoldLabel

        agent = get_agent(options["agent"])
        record_event(user=None, action="labels.exported", subject=agent.slug)
        labels = GoldLabel.objects.of(agent).standing()
        for line in export_lines(importable(labels)):
            self.stdout.write(line, ending="")
        if left := labels.count() - importable(labels).count():
            self.stderr.write(f"Left out {counted(left, 'label')} with neither a pass nor a fail.")
