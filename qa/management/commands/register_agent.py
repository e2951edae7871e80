from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import AgentCommand, UsageError


class Command(AgentCommand):
    help = (
        "Let the server run scenarios against the agent in a file. The worker will import the "
        "code that the file names, so register only code that you trust."
    )
    example = "callqa register_agent my-suite/agents/v1.yaml my-suite/agents/v2.yaml"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="agent files")
        parser.add_argument(
            "--baseline", action="store_true", help="it is live now, and there is no baseline yet"
        )

    def handle(self, *args: Any, files: list[Path], **options: Any) -> None:
        from qa.agents.connections import scenario_connections
        from qa.scenarios.trials import baseline_changed
        from qa.scenarios.under_test import baseline_of, register
        from scoring.scenarios.agents.files import load_agent

        agent = self.agent(options)
        loaded = [load_agent(path, scenario_connections(agent)) for path in files]
        if options["baseline"]:
            if len(loaded) > 1:
                raise UsageError("Give one file with --baseline.")
            if (live := baseline_of(agent)) and live.identity != loaded[0].identity:
                raise UsageError(f"The baseline is {live}. Promote a release to change it.")
        for file in loaded:
            under_test = register(agent=agent, file=file)
            if options["baseline"]:
                baseline_changed(under_test=under_test, user=None)
            self.stdout.write(f"Registered {under_test} ({under_test.identity[:8]}).")
