import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from qa.collector import tune_for_an_import
from qa.management.base import BAD_USAGE, AgentCommand, UsageError
from qa.management.call_files import add_agent_options


class Command(AgentCommand):
    help = (
        "Store calls from files, and score them. Reads every format that score_calls does. "
        "Bad records are reported and the good ones kept; the exit status is then 2."
    )
    example = "callqa import_calls july.jsonl august.jsonl --agent default"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", metavar="FILE", nargs="+", type=Path, help="or a folder of recordings"
        )
        parser.add_argument(
            "--audit-rate",
            metavar="SHARE",
            type=float,
            help="the chance, 0 to 1, that a call is drawn for audit (default: the agent's)",
        )
        parser.add_argument(
            "--challenge",
            action="store_true",
            help="these are not live calls: keep them out of the queue and of production figures",
        )
        add_agent_options(parser)
        parser.add_argument(
            "--no-wait", action="store_true", help="only store them, and let the worker score"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.calls.file_reader import clean_records
        from qa.calls.imports import import_records
        from qa.calls.models import Call
        from qa.ingest.transcripts import import_recordings
        from qa.management import progress as bars
        from qa.management.scoring import score_and_report
        from scoring.audio.batches import holds_recordings

        if options["audit_rate"] is not None and not 0 <= options["audit_rate"] <= 1:
            raise UsageError("--audit-rate is a share from 0 to 1, such as 0.25.")
        agent = self.agent(options)
        tune_for_an_import()
        has_problems = False
        common: dict[str, Any] = {
            "agent": agent,
            "kind": Call.Kind.CHALLENGE if options["challenge"] else Call.Kind.LIVE,
            "audit_rate": options["audit_rate"],
            "on_problem": self.progress,
        }
        for path in map(Path, options["files"]):
            if holds_recordings(path, path.name):
                with bars.transcription_bar(path) as bar:
                    report = import_recordings(
                        source=path,
                        name=str(path),
                        agent_channel=options["agent_channel"],
                        progress=partial(bars.advance_share, bar),
                        **common,
                    )
            else:
                with bars.file_progress_bar(path) as bar:
                    progress, speaker = partial(bars.advance_to, bar), options["agent_speaker"]
                    records = clean_records(path, progress=progress, agent_speaker=speaker)
                    report = import_records(records=records, are_clean=True, **common)
            self.stdout.write(f"{path}: {report}")
            has_problems |= report.has_problems
        if not options["no_wait"]:
            self.stdout.write(score_and_report(agent))
        if has_problems:
            sys.exit(BAD_USAGE)
