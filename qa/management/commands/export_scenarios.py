from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import AgentCommand


class Command(AgentCommand):
    help = (
        "Write an agent's scenarios to a folder, for Git or pytest. One that was made from a call "
        "is left out until a person has approved its text."
    )
    example = "callqa export_scenarios my-suite/scenarios"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="where to write them")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        from qa.scenarios.folders import export_scenarios

        agent = self.agent(options)
        exported = export_scenarios(agent=agent, folder=folder)
        if held := agent.scenarios.count() - len(exported):
            self.progress(f"Left out, awaiting approval: {held}.")
        self.stdout.write(f"Scenarios written to {folder}: {len(exported)}.")
