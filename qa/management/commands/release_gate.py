import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import AGENT_OPTION, CallqaCommand, UsageError, add_variations
from scoring.gate import EXIT_CODES, RULES, GateVerdict, Thresholds, conclude, outputs
from scoring.gate.thresholds import load_thresholds
from scoring.rubric import DEFAULT_RUBRIC, load_rubric

MAX_WORKERS = 64
ONLY_WITH = {
    "candidate": (
        *("baseline", "pinned", "hypothesis", "target", "variations"),
        *("records_only", "promote", "server", "spending_limit"),
    ),
    "recorded": ("rubric", "deciding_round"),
}


class Command(CallqaCommand):
    help = (
        "Decide whether a candidate may replace the baseline. "
        "Exits 0 to pass, 1 to block and 3 when inconclusive."
    )
    example = (
        'callqa release_gate --candidate agents/v2.yaml --hypothesis "Asks which visit" --promote\n'
        "callqa release_gate --recorded runs.csv --junit gate.xml"
    )

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--candidate", type=Path, metavar="FILE", help="the agent file to test")
        source.add_argument(
            "--recorded",
            type=Path,
            metavar="FILE",
            help="any harness's runs in order: a table of scenario, side, score (before caps) "
            "and, optionally, cap, safety_critical and a column for each dimension",
        )
        parser.add_argument("--rule", choices=RULES, default="confirm", help="default: confirm")
        parser.add_argument(
            "--thresholds", type=Path, metavar="FILE", help="YAML that changes the rule's numbers"
        )
        parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
        parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
        parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write Markdown")

        add = parser.add_argument_group("with --candidate").add_argument
        add("--baseline", type=Path, metavar="FILE", help="default: the agent's current baseline")
        add("--pinned", metavar="N|FILE", help="also compare with release N, or this agent file")
        add("--hypothesis", default="", metavar="TEXT", help="what the change should improve")
        add(
            "--target",
            action="append",
            default=[],
            metavar="NAME",
            help="an open scenario or a criterion that it should fix; default: every open scenario",
        )
        add_variations(add)
        add("--records-only", action="store_true", help="use no judge, so need no calibration")
        add("--promote", action="store_true", help="on a pass, make the candidate the baseline")
        add("--agent", **AGENT_OPTION)
        add("--server", metavar="URL", help="use this server, with the token in CALLQA_TOKEN")
        add(
            "--spending-limit",
            type=float,
            metavar="USD",
            help="for this command's model requests (default: the agent's daily limit)",
        )
        add("--workers", type=int, default=4, metavar="N", help="runs at a time (default 4)")

        add = parser.add_argument_group("with --recorded").add_argument
        add("--rubric", type=Path, metavar="FILE", help="the rubric that gives each cap's level")
        add("--deciding-round", action="store_true", help="settle doubt on further rounds of runs")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not (options["recorded"] or options["server"])

    def handle(self, *args: Any, **options: Any) -> None:
        _check(options)
        path = options["thresholds"]
        thresholds = load_thresholds(path) if path else Thresholds()
        if options["recorded"]:
            verdict = self.judge_recorded(thresholds, options)
            self.report(verdict, options)
        else:
            verdict = self.run_agents(thresholds, options)
        if code := EXIT_CODES[verdict.verdict]:
            sys.exit(code)

    def run_agents(self, thresholds: Thresholds, options: dict[str, Any]) -> GateVerdict:
        from qa.management.gate import Gating

        gating = Gating(options, thresholds, self.progress)
        report, promote = gating.on_server() if options["server"] else gating.here()
        self.report(report, options)
        if options["promote"] and report.verdict == "pass":
            self.progress(f"{report.candidate.name} is the baseline: release {promote()}.")
        elif options["promote"]:
            self.progress(f"{report.candidate.name} did not pass, so it was not promoted.")
        return report

    def judge_recorded(self, thresholds: Thresholds, options: dict[str, Any]) -> GateVerdict:
        from scoring.gate.recorded_runs import read_recorded

        rubric = load_rubric(options["rubric"] or DEFAULT_RUBRIC)
        levels = {name: each.cap for name, each in rubric.criteria.items() if each.cap is not None}
        recording = read_recorded(
            options["recorded"],
            rule=options["rule"],
            cap_levels=levels,
            dimensions=rubric.dimensions,
        )
        thresholds.check_against(rubric.dimensions)
        for note in recording.notes:
            self.progress(note)
        if not options["deciding_round"]:
            thresholds = thresholds.without_deciding_round()
        return conclude(recording.suite, options["rule"], thresholds)

    def report(self, verdict: GateVerdict, options: dict[str, Any]) -> None:
        self.stdout.write(outputs.as_json(verdict) if options["json"] else outputs.as_text(verdict))
        for option, render in (("junit", outputs.as_junit), ("markdown", outputs.as_markdown)):
            if options[option]:
                path = Path(options[option])
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(render(verdict), encoding="utf-8")
                except OSError as error:
                    raise UsageError(f"{path} cannot be written: {error.strerror}.") from error


def _check(options: dict[str, Any]) -> None:
    for source, names in ONLY_WITH.items():
        if not options[source] and (name := next((n for n in names if options[n]), None)):
            raise UsageError(f"--{name.replace('_', '-')} goes only with --{source}.")
    if not 1 <= options["workers"] <= MAX_WORKERS:
        raise UsageError(f"--workers must be from 1 to {MAX_WORKERS}.")
    if options["spending_limit"] is not None and not options["spending_limit"] > 0:
        raise UsageError("--spending-limit must be more than 0 dollars.")
