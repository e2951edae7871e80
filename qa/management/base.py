"""What every callqa command has in common."""

import textwrap
from argparse import RawDescriptionHelpFormatter
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Literal

from django.core.management import BaseCommand, CommandError, CommandParser

from scoring.errors import InputError

if TYPE_CHECKING:
    from qa.agents.models import Agent

BAD_USAGE = 2
AGENT_OPTION: dict[str, Any] = {
    "metavar": "SLUG",
    "default": "default",
    "help": "the line of business (default: %(default)s)",
}


class UsageError(CommandError):
    """Arguments that cannot work. The message says what to do instead."""

    def __init__(self, message: str) -> None:
        super().__init__(message, returncode=BAD_USAGE)


def add_variations(add: Callable[..., object]) -> None:
    add(
        "--variation",
        dest="variations",
        action="append",
        default=[],
        metavar="NAME",
        help="also run each scenario with this caller: terse, rambling, angry, changes_mind, "
        "misheard or speaks_LANGUAGE; repeat it for more",
    )


class CallqaCommand(BaseCommand):
    """Results go to `self.stdout` and progress to `self.progress`.

    `UsageError` and `InputError` end the command with their message and status 2; `sys.exit`
    gives any other status. A command that may run without a database clears `uses_database` or
    overrides `needs_database`, and starts fastest if it imports models only where it uses them.
    """

    example = ""
    uses_database = True
    migrate: Literal["if_safe", "never"] = "if_safe"
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    @property
    def summary(self) -> str:
        return str(self.help).split(". ")[0].rstrip(".")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return self.uses_database

    def progress(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(
            prog_name,
            subcommand,
            formatter_class=RawDescriptionHelpFormatter,
            epilog=f"example:\n{textwrap.indent(self.example, '  ')}",
            **kwargs,
        )
        parser.description = textwrap.fill(str(self.help), width=78)
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        """Run from a shell, where no database is open yet as it is for `call_command`."""
        self._called_from_command_line = True
        options = vars(self.create_parser(argv[0], argv[1]).parse_args(argv[2:]))
        with ExitStack() as stack:
            if self.needs_database(options):
                from qa.hosting.database import open_database

                stack.enter_context(open_database(migrate=self.migrate))
            self.execute(*options.pop("args", ()), **options)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise UsageError(str(error)) from error


class AgentCommand(CallqaCommand):
    """A command about the one line of business that `--agent` names."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--agent", **AGENT_OPTION)
        return parser

    def agent(self, options: dict[str, Any]) -> "Agent":
        from qa.agents.services import get_agent

        return get_agent(options["agent"])
