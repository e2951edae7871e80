from typing import Any

from django.core.management import CommandParser

from qa.management.base import AgentCommand, UsageError


class Command(AgentCommand):
    help = (
        "Record an admin's waiver for the current judge. With every cap criterion waived, the "
        "release gate may pass until the waivers expire; its verdicts show them, and scores stay "
        "provisional until the judge is accepted."
    )
    example = 'callqa waive --all --reason "Trial week, no labels yet" --days 14'

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "criteria", nargs="*", metavar="CRITERION", help="cap criteria to waive"
        )
        parser.add_argument("--all", action="store_true", help="every cap criterion of the judge")
        parser.add_argument("--reason", required=True, metavar="TEXT", help="shown on verdicts")
        parser.add_argument("--days", required=True, type=int, metavar="N", help="until it expires")

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.agents.acceptance import judge_standing
        from qa.agents.judges import current_judge
        from qa.gold.acceptance import waive

        if bool(options["criteria"]) == options["all"]:
            raise UsageError("Name the criteria to waive or give --all, but not both.")
        agent = self.agent(options)
        judge = current_judge(agent)
        waivers = waive(
            judge=judge,
            criteria=options["criteria"] or None,
            reason=options["reason"],
            days=options["days"],
            user=None,
        )
        names = ", ".join(waiver.criterion for waiver in waivers)
        self.stdout.write(f"Waived for {judge} until {waivers[0].expires_at:%Y-%m-%d}: {names}.")
        standing = judge_standing(judge, agent.current_rubric().rubric)
        self.stdout.write(standing.obstacle or "The release gate may pass with this judge.")
