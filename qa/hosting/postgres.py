"""The embedded PostgreSQL server, shared by every process that uses one data folder."""

import fcntl
import hashlib
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from qa.disk import flush_to_disk
from qa.hosting.environment import make_data_dir
from qa.hosting.postgres_programs import programs, server_identity

_USER = "callqa"
_SOCKET = ".s.PGSQL.5432"
_LONGEST_SOCKET_PATH = 100
_PATIENCE_S = 120

# The only way in is a socket inside the server's own private folder, so there is no password.
# Statements and details stay out of the log because they quote rows, and so callers.
_CONFIGURATION = """
listen_addresses = ''
port = 5432
unix_socket_directories = '.'
timezone = 'UTC'
jit = off
io_method = sync
random_page_cost = 1.1
work_mem = 16MB
max_wal_size = 2GB
log_checkpoints = off
log_error_verbosity = terse
log_min_error_statement = panic
"""


@dataclass(frozen=True)
class EmbeddedPostgres:
    data_dir: Path
    durable: bool = True

    @property
    def cluster(self) -> Path:
        return self.data_dir / "postgres"

    @property
    def host(self) -> Path:
        """The socket's folder, or a short link to it where clients could not use its path."""
        path = os.fsencode(self.cluster / _SOCKET)
        if len(path) <= _LONGEST_SOCKET_PATH and b"," not in path:
            return self.cluster
        return Path(f"/tmp/callqa-{os.geteuid()}", hashlib.sha256(path).hexdigest()[:16])

    @property
    def django_settings(self) -> dict[str, Any]:
        return {
            "ENGINE": "django.db.backends.postgresql",
            "HOST": str(self.host),
            "PORT": 5432,
            "NAME": "postgres",
            "USER": _USER,
        }

    @property
    def pid(self) -> int | None:
        """The server's process, if it is alive. After a crash the recorded id may be anyone's."""
        import psutil

        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int((self.cluster / "postmaster.pid").read_text().split()[0]))
            if process.name() == "postgres" and process.status() != psutil.STATUS_ZOMBIE:
                return process.pid
        return None

    @contextmanager
    def running(self, meanwhile: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Start the server unless it is up. The last process to leave this block stops it.

        Each user holds a shared lock, which the kernel drops even after `kill -9`.
        `meanwhile` is work to get on with while the server starts.
        """
        make_data_dir(self.data_dir)
        with (self.data_dir / "postgres.users").open("a") as users:
            with self._control():
                fcntl.flock(users, fcntl.LOCK_SH)
            try:
                with ThreadPoolExecutor(1) as starter:
                    started = starter.submit(self.start)
                    meanwhile()
                started.result()
                yield
            finally:
                with self._control(), suppress(BlockingIOError):
                    fcntl.flock(users, fcntl.LOCK_UN)
                    fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._stop()

    def start(self) -> None:
        """Return once the server takes connections, creating or recovering it as needed."""
        with self._control():
            if not self.cluster.exists():
                self._create()
            self._link_socket()
            deadline = time.monotonic() + _PATIENCE_S
            failures = 0
            while not self._is_ready():
                # The children of a killed server take a moment to let go of its memory.
                if self.pid is None and not self._launch():
                    failures += 1
                    time.sleep(0.5)
                if failures == 5 or time.monotonic() > deadline:
                    log = self.cluster / "server.log"
                    ending = log.read_text(errors="replace").splitlines()[-5:]
                    raise ImproperlyConfigured(
                        "\n".join([f"PostgreSQL did not start. The end of {log}:", *ending])
                    )
                time.sleep(0.02)

    @contextmanager
    def _control(self) -> Iterator[None]:
        with (self.data_dir / "postgres.control").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _is_ready(self) -> bool:
        from psycopg import conninfo, pq

        address = conninfo.make_conninfo(
            host=str(self.host), port=5432, user=_USER, dbname="postgres", connect_timeout=5
        )
        return pq.PGconn.ping(address.encode()) == pq.Ping.OK

    def _create(self) -> None:
        # Built aside, so that an interrupted first start leaves nothing half made.
        draft = self.cluster.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if identity := server_identity():
            os.chown(draft, identity["user"], identity["group"])
        options = [f"--username={_USER}", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        result = _run("initdb", draft, *options, "--no-sync")
        if result.returncode:
            raise ImproperlyConfigured(f"Could not create a database in {draft}:\n{result.stderr}")
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.write(_CONFIGURATION + ("" if self.durable else "fsync = off\n"))
        if self.durable:  # initdb's own flush takes seconds, one file after another.
            flush_to_disk([draft, *draft.rglob("*")])
        draft.rename(self.cluster)
        flush_to_disk([self.data_dir])

    def _link_socket(self) -> None:
        if self.host == self.cluster:
            return
        links = self.host.parent
        links.mkdir(mode=0o700, exist_ok=True)
        found = links.lstat()
        if found.st_uid != os.geteuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise ImproperlyConfigured(
                f"{links} is not private to you. Remove it, or choose a shorter CALLQA_DATA_DIR."
            )
        if not self.host.is_symlink():
            self.host.symlink_to(self.cluster)

    def _launch(self) -> bool:
        for stale in ("postmaster.pid", f"{_SOCKET}.lock"):
            (self.cluster / stale).unlink(missing_ok=True)
        return _run("pg_ctl", self.cluster, "start", "--log=server.log").returncode == 0

    def _stop(self) -> None:
        # PostgreSQL's "fast" shutdown. pg_ctl would look for its end only ten times a second.
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGINT)
            deadline = time.monotonic() + _PATIENCE_S
            while self.pid == pid and time.monotonic() < deadline:
                time.sleep(0.005)
        if self.host != self.cluster:
            self.host.unlink(missing_ok=True)


def _run(program: str, cluster: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    identity = server_identity()
    # The folder is entered while still root. Naming it this way then needs no right to its
    # parents, so a private home stays private.
    location = "/proc/self/cwd" if identity and sys.platform == "linux" else cluster
    return subprocess.run(
        [programs() / program, f"--pgdata={location}", *arguments],
        cwd=cluster,
        env={"PATH": os.defpath, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,
        **identity,
    )
