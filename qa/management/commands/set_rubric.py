from argparse import ArgumentParser
from typing import Any

from qa.management.base import AgentCommand
from scoring.domains import TEMPLATES
from scoring.figures import counted
from scoring.rubric_text import RubricText


class Command(AgentCommand):
    help = "Save a new version of an agent's rubric. Scored calls change only with --rescore."
    example = "callqa set_rubric rubric.yaml --agent default --rescore"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", help=f"a rubric file, or one of: {', '.join(TEMPLATES)}"
        )
        parser.add_argument("--note", default="", help="for the rubric's history")
        parser.add_argument(
            "--rescore", action="store_true", help="score the agent's calls again with it"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.agents.judges import current_judge
        from qa.agents.services import save_rubric
        from qa.calls.rescoring import rescore
        from qa.management.scoring import score_and_report

        agent = self.agent(options)
        before, judge = agent.current_rubric(), current_judge(agent)
        text = RubricText.load(options["file"])
        saved = save_rubric(agent=agent, text=text, user=None, note=options["note"][:200])
        verb = "already has" if saved == before else "now has"
        self.stdout.write(
            f"Agent {agent.slug} {verb} rubric {saved.version}, its version {saved.number}."
        )
        if (new := current_judge(agent)) != judge and not new.is_accepted:
            self.progress("This makes a new judge version, which needs its own acceptance.")
        if options["rescore"]:
            self.stdout.write(f"Rescoring {counted(rescore(agent=agent, user=None), 'call')}.")
            self.stdout.write(score_and_report(agent))
