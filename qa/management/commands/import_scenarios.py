import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from qa.management.base import AgentCommand


class Command(AgentCommand):
    help = (
        "Store scenario files as an agent's suite. New ones are protected at once, and so gate "
        "releases, unless --baseline sorts them first. Any bad file refuses them all."
    )
    example = "callqa import_scenarios my-suite/scenarios --baseline my-suite/agents/v1.yaml"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", metavar="PATH", nargs="+", type=Path, help="scenario files or folders")
        add(
            "--baseline",
            metavar="FILE",
            type=Path,
            help="run each new scenario five times on this agent: those that it passes steadily "
            "are protected, and those that it fails are open",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.agents.connections import scenario_connections
        from qa.scenarios import folders, under_test
        from qa.scenarios.models import Scenario
        from qa.scenarios.rubric import adopt_rubric
        from scoring.scenarios.agents.files import load_agent
        from scoring.scenarios.files import rubric_beside

        agent = self.agent(options)
        file = options["baseline"] and load_agent(options["baseline"], scenario_connections(agent))
        state = Scenario.State.DRAFT if file else Scenario.State.PROTECTED
        beside = rubric_beside(options["paths"][0])
        with transaction.atomic():
            adopted = beside and adopt_rubric(agent=agent, path=beside)
            results = folders.import_scenarios(agent=agent, paths=options["paths"], state=state)
        if adopted:
            self.progress(f"Agent {agent.slug} was not in use, so it now has the rubric {beside}.")
        elif beside:
            self.progress(f"Agent {agent.slug} keeps its own rubric. {beside} was not read.")
        if file:
            baseline = under_test.register(agent=agent, file=file)
            drafts = [item for item in results if item.state == state and not item.awaits_approval]
            self.progress(f"Checking {len(drafts)} scenarios on {baseline}.")
            with redirect_stdout(sys.stderr):
                folders.sort_by_baseline(scenarios=drafts, baseline=baseline)
            if under_test.baseline_of(agent) is None:
                under_test.set_baseline(under_test=baseline)
        counts = (Counter(results.values()), Counter(scenario.state for scenario in results))
        done, states = (", ".join(f"{n} {word}" for word, n in c.most_common()) for c in counts)
        self.stdout.write(f"Scenarios: {done}. They are: {states}.")
