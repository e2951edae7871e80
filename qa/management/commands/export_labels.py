from typing import Any

from qa.management.base import AgentCommand
from scoring.figures import counted


class Command(AgentCommand):
    help = (
        "Print the gold labels as CSV that import_labels reads. "
        "Retracted, unsure and disputed labels are left out."
    )
    example = "callqa export_labels > labels.csv"

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.accounts.services import record_event
        from qa.gold.files import export_lines
        from qa.gold.models import GoldLabel

        agent = self.agent(options)
        record_event(user=None, action="labels.exported", subject=agent.slug)
        labels = GoldLabel.objects.of(agent).standing()
        for line in export_lines(labels.settled()):
            self.stdout.write(line, ending="")
        if left := labels.count() - labels.settled().count():
            self.stderr.write(f"Left out {counted(left, 'label')} with neither a pass nor a fail.")
