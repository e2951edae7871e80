from argparse import ArgumentParser
from typing import Any

from qa.management.base import CallqaCommand
from scoring.domains import GENERAL, TEMPLATES
from scoring.rubric_text import RubricText


class Command(CallqaCommand):
    help = "Add an agent for another line of business. It has its own rubric, judge and calls."
    example = 'callqa add_agent airline --name "Airline support" --rubric airline'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="names it in commands and addresses")
        parser.add_argument("--name", help="what pages call it (default: the slug)")
        parser.add_argument(
            "--rubric",
            metavar="FILE",
            default=GENERAL,
            help=f"a rubric file, or one of: {', '.join(TEMPLATES)} (default: %(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.agents.edits import add_agent

        agent = add_agent(
            slug=options["slug"],
            name=options["name"] or options["slug"],
            rubric_text=RubricText.load(options["rubric"]),
            user=None,
        )
        self.stdout.write(
            f"Added agent {agent.slug}, with rubric {agent.current_rubric().version}."
        )
