import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from tqdm import tqdm

from qa.management.base import CallqaCommand, UsageError, add_variations
from scoring.judges import judge_kinds, make_judge
from scoring.judges.base import Judge
from scoring.llm import PROVIDERS, Model
from scoring.rubric import DEFAULT_RUBRIC, Rubric, load_rubric
from scoring.scenarios import report
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.files import load_scenarios, rubric_beside
from scoring.scenarios.run import Run
from scoring.scenarios.runner import DEFAULT_WORKERS, interleave, run_many
from scoring.scenarios.scenario import Scenario, with_variations
from scoring.scenarios.write_fields import missing_fields

EXIT_CODES = {"passed": 0, "failed": 1, "error": 3}
LIMITS = {"runs": 1_000, "workers": 64}


class Command(CallqaCommand):
    help = (
        "Run scenarios against an agent, check its writes and score each run. Exits 1 if any run "
        "fails, and 3 if none fails but some could not be scored. With no PATH it runs the stored "
        "suite, and keeps the runs."
    )
    example = "callqa run_scenarios scenarios --candidate agents/v2.yaml --runs 5"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", metavar="PATH", nargs="*", type=Path, help="scenario files or folders")
        add("--candidate", metavar="FILE", type=Path, required=True, help="the agent file")
        add("--agent", metavar="SLUG", help="whose stored suite to run (default: default)")
        add("--runs", metavar="N", type=int, default=1, help="runs of each scenario (default 1)")
        add(
            "--rubric",
            metavar="FILE",
            type=Path,
            help="default: rubric.yaml beside the scenarios, or up to two folders above",
        )
        judging = parser.add_mutually_exclusive_group().add_argument
        judging("--judge", choices=judge_kinds(), help="default: a model if there is a key")
        judging("--records-only", action="store_true", help="use no judge")
        add(
            "--caller",
            choices=["plain", *PROVIDERS],
            help="who plays a caller with a goal (default: the judge's provider)",
        )
        add(
            "--workers",
            metavar="N",
            type=int,
            default=DEFAULT_WORKERS,
            help="runs at a time (default %(default)s)",
        )
        add_variations(add)
        add("--seed", metavar="N", type=int, default=0, help="varies the seed given to each run")
        add("--json", action="store_true", help="print every run, with its call and ledger")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not options["paths"]

    def handle(self, *args: Any, **options: Any) -> None:
        for name, limit in LIMITS.items():
            if not 1 <= options[name] <= limit:
                raise UsageError(f"--{name} must be from 1 to {limit:,}")
        if options["paths"] and options["agent"]:
            raise UsageError("--agent chooses a stored suite, so give it without PATH")
        runs = self.run_files(options) if options["paths"] else self.run_stored(options)
        self.report(runs, options)

    def run_files(self, options: dict[str, Any]) -> list[Run]:
        scenarios = load_scenarios(*options["paths"])
        agent = load_agent(options["candidate"])
        rubric_path = options["rubric"] or rubric_beside(options["paths"][0])
        rubric = load_rubric(rubric_path or DEFAULT_RUBRIC)
        judge = None if options["records_only"] else make_judge(options["judge"])
        self.progress(f"Rubric: {rubric_path or 'built in'}")
        return self.run(scenarios, agent, rubric, judge, options)

    def run_stored(self, options: dict[str, Any]) -> list[Run]:
        from qa.agents.connections import scenario_connections
        from qa.agents.judges import agent_model, current_judge, judge_kind
        from qa.agents.models import DEFAULT_AGENT
        from qa.agents.services import get_agent
        from qa.scenarios.runs import by_played_name, store_runs
        from qa.scenarios.under_test import register

        if options["rubric"]:
            raise UsageError("The stored suite uses its agent's rubric. Leave out --rubric.")
        owner = get_agent(options["agent"] or DEFAULT_AGENT)
        suite = list(owner.scenarios.suite())
        if not suite:
            raise UsageError(
                f"Agent {owner.slug} has no stored suite. Give a PATH, or run import_scenarios."
            )
        saved = scenario_connections(owner)
        agent = load_agent(options["candidate"], saved)
        judge, model = None, None if judge_kind(owner) == "local" else agent_model(owner)
        if not options["records_only"]:
            is_own = options["judge"] in (None, judge_kind(owner))
            judge = (
                current_judge(owner).build()
                if is_own
                else make_judge(options["judge"], connections=saved)
            )
        documents = [scenario.document for scenario in suite]
        runs = self.run(documents, agent, owner.current_rubric().rubric, judge, options, model)
        rows = by_played_name(suite, options["variations"])
        store_runs(
            under_test=register(agent=owner, file=agent),
            runs=[(rows[run.scenario], run) for run in runs],
        )
        return runs

    def run(
        self,
        scenarios: Sequence[Scenario],
        agent: AgentFile,
        rubric: Rubric,
        judge: Judge | None,
        options: dict[str, Any],
        model: Model | None = None,
    ) -> list[Run]:
        self.progress(
            f"Agent {agent.name}, "
            + (f"judge {judge.version(rubric)} (provisional)" if judge else "records only")
        )
        scenarios = with_variations(scenarios, options["variations"])
        jobs = interleave(scenarios, {"candidate": agent}, options["runs"])
        # What the agent's own code prints must not end up inside the report.
        with (
            tqdm(total=len(jobs), unit="run", disable=None, leave=False) as bar,
            redirect_stdout(sys.stderr),
        ):
            runs = run_many(
                jobs,
                rubric=rubric,
                judge=judge,
                workers=options["workers"],
                seed=options["seed"],
                caller=options["caller"],
                model=model,
                on_run=lambda run: bar.update(),
            )
        for scenario in scenarios:
            ledger = (
                entry for run in runs if run.scenario == scenario.name for entry in run.ledger
            )
            for doubt in missing_fields(scenario, ledger):
                self.progress(f"{scenario}: {doubt}")
        return runs

    def report(self, runs: Sequence[Run], options: dict[str, Any]) -> None:
        self.stdout.write(
            json.dumps(report.as_json(runs)) if options["json"] else report.as_text(runs)
        )
        if code := EXIT_CODES[report.overall_status(runs)]:
            sys.exit(code)
