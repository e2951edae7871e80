import json
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from calibration.acceptance import Assessment, Limits, assess_once
from calibration.confusion import Confusion
from calibration.pairs import read_pairs
from calibration.report import report_json, report_text
from qa.management.base import CallqaCommand, UsageError


class Command(CallqaCommand):
    help = (
        "Measure a judge against human labels. "
        "Each criterion is accepted, rejected, or has not enough evidence."
    )
    example = "callqa calibrate --json\ncallqa calibrate --pairs pairs.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group()
        source.add_argument(
            "--agent", metavar="SLUG", help="measure its current judge on its gold labels"
        )
        source.add_argument(
            "--pairs",
            type=Path,
            metavar="FILE",
            help="a table of call_id, criterion, human, judge and, optionally, probability",
        )
        parser.add_argument(
            "--limit",
            type=float,
            metavar="RATE",
            help=f"with --pairs, the false-pass rate to allow (default: {Limits().false_pass})",
        )
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return options["pairs"] is None

    def handle(self, *args: Any, **options: Any) -> None:
        if options["pairs"] is None:
            if options["limit"] is not None:
                raise UsageError("--limit goes with --pairs. Set an agent's under Calibration.")
            self.stdout.write(self.measure_agent(options["agent"] or "default", options["json"]))
            return
        assessments = self.assess_pairs(options["pairs"], options["limit"])
        if options["json"]:
            self.stdout.write(json.dumps(report_json(assessments), indent=2))
        else:
            self.stdout.write(report_text(assessments))

    def measure_agent(self, slug: str, as_json: bool) -> str:
        from qa.agents.judges import current_judge
        from qa.agents.services import get_agent
        from qa.gold import reports
        from qa.gold.measurement import measure

        calibration = measure(current_judge(get_agent(slug)))
        if as_json:
            return json.dumps(reports.as_json(calibration), indent=2)
        return reports.as_text(calibration)

    def assess_pairs(self, path: Path, limit: float | None) -> dict[str, Assessment]:
        if limit is not None and not 0 < limit < 1:
            raise UsageError("--limit is a rate between 0 and 1, such as 0.05 for 5%.")
        limits = Limits() if limit is None else Limits(false_pass=limit)
        pairs = read_pairs(path)
        for note in pairs.notes:
            self.progress(note)
        return {
            criterion: assess_once(Confusion.of(each), limits)
            for criterion, each in pairs.criteria.items()
        }
