import os
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from qa.hosting.host_names import own_names
from qa.management.base import CallqaCommand

_LOOPBACK = {"127.0.0.1", "::1", "localhost"}


class Command(CallqaCommand):
    help = "Run callqa: database, migrations, worker, scheduler and web server. Ctrl-C stops all."
    example = "callqa serve --demo --port 8080"
    uses_database = False  # Not yet: which one depends on --demo.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="use invented calls, in a data folder of their own"
        )
        parser.add_argument(
            "--host",
            default="127.0.0.1",
            metavar="H",
            help="the address to listen on (default: %(default)s)",
        )
        parser.add_argument(
            "--port",
            default=8000,
            type=int,
            metavar="N",
            help="the port to listen on (default: %(default)s)",
        )

    def handle(self, *, demo: bool, host: str, port: int, **options: Any) -> None:
        # Settings are read from the environment, by this process and by the worker.
        if demo:
            os.environ["CALLQA_DEMO"] = "1"
        if host not in _LOOPBACK and not os.environ.get("CALLQA_PUBLIC_URL"):
            os.environ.setdefault("CALLQA_ALLOWED_HOSTS", ",".join(own_names(host)))

        from qa.hosting.database import open_database
        from qa.hosting.listener import browser_address, listen

        with listen(host, port) as listener, open_database(migrate="always"):
            from qa.hosting.server import serve_forever
            from scoring.judges.local.model import never_wait

            never_wait()
            if settings.CALLQA_DEMO:
                from qa.demo.loader import fill_demo

                fill_demo(self.progress)
            serve_forever(listener, when_ready=lambda: self._announce(browser_address(listener)))
        self.progress("Stopped.")

    def _announce(self, address: str) -> None:
        from qa.accounts.first_login import USERNAME, password_to_announce
        from qa.addresses import remember_address

        remember_address(address)
        lines = [f"callqa is running at {address}"]
        if settings.CALLQA_PUBLIC_URL:
            lines.append(f"  Public:   {settings.CALLQA_PUBLIC_URL}")
        if password := password_to_announce():
            lines += [f"  Username: {USERNAME}", f"  Password: {password}"]
        if password and not settings.CALLQA_DEMO:
            lines.append(f"  (Shown only once. `callqa changepassword {USERNAME}` sets another.)")
        lines += [f"  Data:     {settings.CALLQA_DATA_DIR}", "Ctrl-C stops it."]
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
