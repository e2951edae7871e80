from typing import Any

from django.core.management import CommandError, CommandParser

from qa.mail import SendError, send_mail
from qa.management.base import CallqaCommand


class Command(CallqaCommand):
    """Django's own falls back to localhost:25, which alerts never use, and fails in a traceback."""

    help = "Try the mail server in CALLQA_EMAIL_URL. The message is sent as an alert is."
    example = "callqa sendtestemail you@example.com"
    uses_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("addresses", metavar="ADDRESS", nargs="+", help="where to send it")

    def handle(self, *, addresses: list[str], **options: Any) -> None:
        for address in addresses:
            try:
                send_mail(to=address, subject="Test", body="Email works.")
            except SendError as error:
                raise CommandError(str(error)) from error
            self.stdout.write(f"Sent to {address}.")
