"""The whole database as plain SQL, which moves between PostgreSQL versions."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from qa.hosting.libpq import as_variables, connection_parameters
from qa.hosting.postgres_programs import major_version, programs

_EMPTY = b"DROP SCHEMA IF EXISTS pgmq, public CASCADE; CREATE SCHEMA public;\n"
# Written at the top of every dump, and unknown to servers before version 17.
_NEWER_SETTING = b"SET transaction_timeout = 0;\n"
# A session's key is its cookie. An erasure key would tell whether a guessed number was erased.
_SECRET_TABLES = ("django_session", "calls_erasurekey")


def dump_database(target: IO[bytes], *selection: str) -> None:
    options = ["--no-owner", "--no-privileges"]
    options += [f"--exclude-table-data={table}" for table in _SECRET_TABLES]
    with _client("pg_dump", *options, *selection, stdout=subprocess.PIPE) as pg_dump:
        assert pg_dump.stdout
        shutil.copyfileobj(pg_dump.stdout, target)


def replace_database(dump: IO[bytes]) -> None:
    """All or nothing: the commit is sent only once the dump has been read to its end."""
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with _client("psql", *options, stdin=subprocess.PIPE) as psql:
        assert psql.stdin
        with suppress(BrokenPipeError), psql.stdin as script:  # psql's own error says more.
            script.write(b"BEGIN;\n" + _EMPTY + dump.read(4096).replace(_NEWER_SETTING, b""))
            shutil.copyfileobj(dump, script)
            # A dump holds no statistics, and without them a large database is slow.
            script.write(b"\nANALYZE;\nCOMMIT;\n")


@contextmanager
def _client(
    program: str, *options: str, stdin: int = subprocess.DEVNULL, stdout: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    command = [str(_find(program)), "--no-password", *options]
    environment = os.environ | as_variables(connection_parameters())
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            command, env=environment, stdin=stdin, stdout=stdout, stderr=errors
        ) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise CommandError(f"{program} failed, and nothing was changed:\n{errors.read()}")


def _find(program: str) -> Path:
    """For an external server the machine's own will do, if new enough, and saves a download."""
    installed = None if settings.CALLQA_EMBEDDED_DATABASE else shutil.which(program)
    if installed and major_version(Path(installed)) >= connection.get_database_version()[0]:
        return Path(installed)
    return programs() / program
