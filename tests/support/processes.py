"""Real callqa processes on a data folder of their own, for tests to stop, kill and restart."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from qa.hosting.postgres import EmbeddedPostgres
from tests.support.programs import find_program

ROOT = Path(__file__).parents[2]


def wait_for(condition, timeout=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {timeout} s: {condition}"
        time.sleep(0.05)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process(psutil.Popen):
    """A long-running command, with its stdout and stderr in `output`."""

    def __init__(self, arguments, environment, folder):
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".log", delete=False) as log:
            self.log = Path(log.name)
            super().__init__(
                arguments,
                env=environment,
                cwd=folder,
                stdout=log,
                stderr=log,
                preexec_fn=_hear_ctrl_c,
            )

    @property
    def output(self):
        return self.log.read_text()

    def wait_until_it_says(self, text):
        wait_for(lambda: text in self.output or self.poll() is not None)
        assert text in self.output, self.output
        return self

    @property
    def url(self):
        return re.search(r"running at (\S+)", self.output)[1]

    @property
    def password(self):
        found = re.search(r"Password: (\S+)", self.output)
        return found and found[1]

    @property
    def worker(self):
        """The worker that this `serve` is running now."""
        return wait_for(lambda: next(filter(_is_worker, self.children()), None))


def _hear_ctrl_c():
    """A shell starts background jobs, perhaps this test run, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _is_worker(process):
    with suppress(psutil.Error):
        return "worker" in process.cmdline()
    return False


class Installation:
    """Change `environment` before starting a process to give it other settings."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.data_dir = folder / "data"
        self.postgres = EmbeddedPostgres(self.data_dir)
        self.database_address = {
            "host": str(self.postgres.host),
            "port": "5432",
            "user": "callqa",
            "dbname": "postgres",
        }
        self.environment = os.environ | {
            "CALLQA_DATA_DIR": str(self.data_dir),
            "DATABASE_URL": "",
            "DJANGO_SETTINGS_MODULE": "qa.settings",
            "PYTHONPATH": str(ROOT),
        }
        self._processes = []

    def run(self, *arguments, status=0):
        """Run a command to its end, and check its exit status."""
        result = subprocess.run(
            _callqa(arguments),
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert result.returncode == status, result.stderr
        return result

    def start(self, *arguments):
        return self._spawn(_callqa(arguments))

    def serve(self, *arguments, port=0):
        return self.start("serve", "--port", port, *arguments).wait_until_it_says("Ctrl-C")

    def worker(self, *arguments):
        return self.start("worker", *arguments).wait_until_it_says("Ctrl-C")

    def use_redis(self):
        """Start a Redis, and make it the broker of processes started from now on."""
        program = find_program("redis-server", required_by="CALLQA_REQUIRE_REDIS")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
        redis = self._spawn([program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""])
        return redis.wait_until_it_says("Ready to accept")

    def sql(self, query, *parameters):
        """Query the embedded database, which some process must be keeping up."""
        with psycopg.connect(**self.database_address, autocommit=True) as db:
            cursor = db.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def kill_postgres(self):
        """As a power cut would. `serve` restarts it; without one, call `postgres.start()`."""
        server = psutil.Process(self.postgres.pid)
        for process in [server, *server.children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                for member in [process, *process.children()]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()
        for database in (self.postgres, EmbeddedPostgres(self.data_dir / "demo")):
            if database.pid:
                # Not left to its last user: a worker that was just killed may still count as one.
                database._stop()

    def _spawn(self, arguments):
        self._processes.append(Process(arguments, self.environment, self.folder))
        return self._processes[-1]


def _callqa(arguments):
    return [sys.executable, "-m", "qa", *map(str, arguments)]


@pytest.fixture
def installation(tmp_path):
    made = Installation(tmp_path / "installation")
    yield made
    made.close()
