"""The `callqa` program: our commands, and Django's own with a database behind them."""

import atexit
import gc
import io
import os
import pkgutil
import signal
import sys
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from typing import NoReturn

import django
from django.core.exceptions import AppRegistryNotReady, ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands

from qa.collector import loading_modules
from qa.management import commands
from qa.management.base import BAD_USAGE, CallqaCommand

# Django's commands that need no database, and those that must see it as it stands.
_NO_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "startapp"}
_UNMIGRATED = {"dbshell", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qa.settings")
    # Nothing here multiplies large matrices, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Or Python would search every module for garbage on its way out.
    # A name that the terminal cannot show must not crash a command: exit 1 means "blocked".
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwinding, unlike the default sudden death, stops whatever the command started.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, lambda number, _frame: sys.exit(128 + number))
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except ImproperlyConfigured as error:
        _fail(str(error), BAD_USAGE)
    except CommandError as error:
        _fail(str(error), error.returncode)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # Python flushes stdout once more on its way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


def _dispatch(arguments: list[str]) -> None:
    match arguments:
        case [] | ["help" | "--help" | "-h"]:
            print(_overview())
        case ["version" | "--version"]:
            from importlib.metadata import version

            print(version("callqa"))
        case ["help", name, *_]:
            _dispatch([name, "--help"])
        case [name, *_] if name in _our_commands():
            _load(name).run_from_argv(["callqa", *arguments])
        case [name, *rest]:
            _run_django_command(name, rest)


def _our_commands() -> list[str]:
    found = pkgutil.iter_modules(commands.__path__)
    return sorted(module.name for module in found if not module.name.startswith("_"))


def _load(name: str) -> CallqaCommand:
    """Load Django's apps only for a module that imports models: it is most of start-up time."""
    path = f"{commands.__name__}.{name}"
    with loading_modules(), suppress(AppRegistryNotReady):
        import_module(path)
    if path not in sys.modules:
        django.setup()
    command: CallqaCommand = import_module(path).Command()
    return command


def _run_django_command(name: str, arguments: list[str]) -> None:
    from qa.hosting.database import open_database

    with loading_modules():
        django.setup()
    if name not in get_commands():
        similar = get_close_matches(name, get_commands(), n=1)
        advice = f"Did you mean {similar[0]}?" if similar else "`callqa --help` lists them."
        raise CommandError(f"There is no command {name!r}. {advice}", returncode=BAD_USAGE)
    argv = ["callqa", name, *arguments]
    if name in _NO_DATABASE or {"--help", "-h"} & set(arguments):
        execute_from_command_line(argv)
        return
    with open_database(migrate="never" if name in _UNMIGRATED else "if_safe"):
        execute_from_command_line(argv)


def _overview() -> str:
    django.setup()
    rows = [f"  {name:<18}{_load(name).summary}" for name in _our_commands()]
    return "\n".join(
        [
            "usage: callqa COMMAND [options]\n",
            *rows,
            "\n`callqa COMMAND --help` gives options and an example. Django's own commands,",
            "such as createsuperuser, changepassword, migrate and shell, work too.",
        ]
    )


def _fail(message: str, status: int) -> NoReturn:
    print(f"callqa: {message}", file=sys.stderr)
    sys.exit(status)
