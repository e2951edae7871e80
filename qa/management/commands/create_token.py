from argparse import ArgumentParser
from typing import Any

from qa.management.base import CallqaCommand, UsageError


class Command(CallqaCommand):
    help = (
        "Print a new API token for a user. It has that user's role, is shown only this once, "
        "and is revoked on their account page."
    )
    example = 'callqa create_token admin --name "Booking service"'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER", help="a username")
        parser.add_argument(
            "--name", default="Command line", help="what will use it (default: %(default)s)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from qa.accounts.models import User
        from qa.accounts.tokens import create_token

        users = {user.username: user for user in User.objects.all()}
        if (user := users.get(options["user"])) is None:
            advice = "`callqa serve` or `callqa createsuperuser` makes the first."
            known = f"The users are: {', '.join(users)}." if users else advice
            raise UsageError(f"There is no user {options['user']!r}. {known}")
        self.stdout.write(create_token(user=user, name=options["name"], by=None))
