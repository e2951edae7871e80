import sys
import time
from argparse import ArgumentParser
from typing import Any

from qa.management.base import AgentCommand


class Command(AgentCommand):
    help = (
        "Fetch the calls that ElevenLabs holds and callqa lacks, and score them. It needs the "
        "agent id and API key from the Connections page, and goes on with a backfill that was "
        "interrupted. The exit status is 1 if it could not finish or a call could not be read."
    )
    example = "callqa backfill --days 30 --agent default"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--days", metavar="N", type=int, default=7, help="how far back (default: %(default)s)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.ingest.backfills import start_backfill
        from qa.ingest.models import Backfill
        from qa.management.scoring import score_and_report

        agent = self.agent(options)
        if earlier := agent.backfills.filter(status=Backfill.Status.RUNNING).first():
            self.progress("Finishing the backfill that is under way first.")
            self._finish(earlier.pk)
        started = start_backfill(agent=agent, days=options["days"], user=None)
        is_whole = self._finish(started.pk)
        self.stdout.write(score_and_report(agent))
        if not is_whole:
            sys.exit(1)

    def _finish(self, pk: int) -> bool:
        from qa.ingest.backfill_pages import fetch_page
        from qa.ingest.models import Backfill
        from qa.jobs.runner import run_next

        said = ""
        while True:
            is_due = run_next(fetch_page.jobs(pk))
            backfill = Backfill.objects.get(pk=pk)
            if backfill.status != Backfill.Status.RUNNING:
                break
            problem = (job := backfill.job) and job.problem
            waiting = f" Waiting to try again: {problem}" if problem else ""
            if (line := f"{backfill}.{waiting}") != said:
                self.progress(said := line)
            time.sleep(0 if is_due else 1)
        self.stdout.write(f"Since {backfill.since:%Y-%m-%d}: {backfill}.")
        if backfill.cause:
            self.progress(f"It did not finish: {backfill.cause}")
        return backfill.status == Backfill.Status.DONE and not backfill.unreadable
