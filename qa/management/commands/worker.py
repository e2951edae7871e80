from argparse import SUPPRESS
from typing import Any

from django.core.management import CommandParser

from qa.management.base import CallqaCommand, UsageError

THREADS = {"live": 2, "judge": 8, "bulk": 2, "audio": 1}


class Command(CallqaCommand):
    help = "Run background tasks. `serve` includes one worker; add more to share the load."
    example = "callqa worker --queue judge --threads 32"

    def add_arguments(self, parser: CommandParser) -> None:
        defaults = ", ".join(f"{count} for {queue}" for queue, count in THREADS.items())
        parser.add_argument(
            "--queue", action="append", choices=THREADS, help="may be repeated (default: all)"
        )
        parser.add_argument(
            "--threads", type=int, metavar="N", help=f"for each queue (default: {defaults})"
        )
        parser.add_argument("--scheduler", action="store_true", help="also start periodic tasks")
        parser.add_argument("--exit-with-parent", action="store_true", help=SUPPRESS)

    def handle(self, *, queue: list[str] | None, threads: int | None, **options: Any) -> None:
        from qa.calls.sentence_model import fetch_in_background
        from qa.demo.loader import wait_for_loader
        from qa.hosting.worker import exit_with_parent, run_worker

        if threads is not None and threads < 1:
            raise UsageError("--threads must be at least 1.")
        queues = {name: threads or THREADS[name] for name in queue or THREADS}
        if options["exit_with_parent"]:
            exit_with_parent()
        else:
            self.progress(f"Working on {', '.join(queues)}. Ctrl-C stops it.")
        wait_for_loader()
        fetch_in_background()
        run_worker(queues, scheduler=options["scheduler"])
