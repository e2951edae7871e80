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
    example = "callqa calibrate --pairs pairs.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--pairs",
            type=Path,
            required=True,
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
        assessments = self.assess_pairs(options["pairs"], options["limit"])
        if options["json"]:
            self.stdout.write(json.dumps(report_json(assessments), indent=2))
        else:
            self.stdout.write(report_text(assessments))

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
