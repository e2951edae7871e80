import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import CallqaCommand, UsageError
from scoring.regression.gate import EXIT_CODES, RULES, Thresholds, Verdict, conclude, reports
from scoring.regression.gate.recorded import read_recorded
from scoring.regression.gate.thresholds import load_thresholds
from scoring.rubric import DEFAULT_RUBRIC, load_rubric


class Command(CallqaCommand):
    help = (
        "Decide whether a candidate may replace the baseline. "
        "Exits 0 to pass, 1 to block and 3 when inconclusive."
    )
    example = "callqa release_gate --recorded runs.csv --junit gate.xml"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--recorded",
            type=Path,
            required=True,
            metavar="FILE",
            help="any harness's runs in order: a table of scenario, side, score (before caps) "
            "and, optionally, cap, safety_critical and a column for each dimension",
        )
        parser.add_argument("--rule", choices=RULES, default="confirm", help="default: confirm")
        parser.add_argument(
            "--thresholds", type=Path, metavar="FILE", help="YAML that changes the rule's numbers"
        )
        parser.add_argument(
            "--rubric", type=Path, metavar="FILE", help="the rubric that gives each cap's level"
        )
        parser.add_argument(
            "--deciding-round",
            action="store_true",
            help="with --recorded, settle an inconclusive suspect on a third round of runs",
        )
        parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
        parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
        parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write Markdown")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return options["recorded"] is None

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["thresholds"]
        verdict = self.judge_recorded(load_thresholds(path) if path else Thresholds(), options)
        self.report(verdict, options)
        if code := EXIT_CODES[verdict.verdict]:
            sys.exit(code)

    def judge_recorded(self, thresholds: Thresholds, options: dict[str, Any]) -> Verdict:
        rubric = load_rubric(options["rubric"] or DEFAULT_RUBRIC)
        levels = {name: each.cap for name, each in rubric.criteria.items() if each.cap is not None}
        recording = read_recorded(options["recorded"], rule=options["rule"], cap_levels=levels)
        for note in recording.notes:
            self.progress(note)
        if not options["deciding_round"]:
            thresholds = thresholds.without_deciding_round()
        return conclude(recording.suite, options["rule"], thresholds)

    def report(self, verdict: Verdict, options: dict[str, Any]) -> None:
        self.stdout.write(reports.as_json(verdict) if options["json"] else reports.as_text(verdict))
        for option, render in (("junit", reports.as_junit), ("markdown", reports.as_markdown)):
            if options[option]:
                path = Path(options[option])
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(render(verdict), encoding="utf-8")
                except OSError as error:
                    raise UsageError(f"{path} cannot be written: {error.strerror}.") from error
