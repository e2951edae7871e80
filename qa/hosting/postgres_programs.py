"""PostgreSQL's programs: the machine's own if it has the right version, or else conda-forge's.

`python -m qa.hosting.postgres_programs` fetches them ahead of need, and prints their folder.
"""

import asyncio
import fcntl
import os
import pwd
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from qa.disk import flush_to_disk

MAJOR = 18
"""A data folder opens only with the major version that made it."""

_NEEDED = ("postgres", "initdb", "pg_ctl", "pg_dump", "psql")
# Where Debian, Red Hat, Homebrew and Postgres.app keep a version that is not on the PATH.
_USUAL_FOLDERS = (
    f"/usr/lib/postgresql/{MAJOR}/bin",
    f"/usr/pgsql-{MAJOR}/bin",
    f"/opt/homebrew/opt/postgresql@{MAJOR}/bin",
    f"/usr/local/opt/postgresql@{MAJOR}/bin",
    f"/Applications/Postgres.app/Contents/Versions/{MAJOR}/bin",
)
# Root's copy. It cannot be in root's home, which the server's account may not enter.
_MACHINE_CACHE = Path("/var/cache/callqa")
_CHANNEL = "conda-forge"
_PREFIX = f"postgresql-{MAJOR}"


@cache
def programs() -> Path:
    """The folder that holds them. Every data folder shares it."""
    return next(filter(_can_serve, _candidates()), None) or _fetch()


def server_identity() -> dict[str, Any]:
    """Options of `subprocess.run` for whom to run the server as: PostgreSQL refuses root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def major_version(program: Path, **identity: Any) -> int:
    """0 for a program that does not run."""
    try:
        result = subprocess.run([program, "--version"], capture_output=True, text=True, **identity)
    except OSError:
        return 0
    found = re.search(r"\(PostgreSQL\) (\d+)", result.stdout)
    return int(found[1]) if found else 0


def _candidates() -> Iterator[Path]:
    if on_path := shutil.which("postgres"):
        yield Path(on_path).resolve().parent
    yield from map(Path, _USUAL_FOLDERS)
    yield from (folder / _PREFIX / "bin" for folder in (_MACHINE_CACHE, _own_cache()))


def _can_serve(folder: Path) -> bool:
    is_whole = all(os.access(folder / name, os.X_OK) for name in _NEEDED)
    return is_whole and major_version(folder / "postgres", **server_identity()) == MAJOR


def _own_cache() -> Path:
    return _MACHINE_CACHE if os.geteuid() == 0 else platformdirs.user_cache_path("callqa")


def _fetch() -> Path:
    prefix = _own_cache() / _PREFIX
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with prefix.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _can_serve(prefix / "bin"):  # Another process may have just fetched it.
                print(f"Fetching PostgreSQL {MAJOR} into {prefix}, once…", file=sys.stderr)
                _install(prefix)
    except Exception as error:  # rattler's errors have no base class of their own.
        raise _unavailable(f"could not be fetched from conda-forge ({error})") from error
    if not _can_serve(prefix / "bin"):
        raise _unavailable(f"was fetched into {prefix}, but does not run there")
    return prefix / "bin"


def _unavailable(problem: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"PostgreSQL {MAJOR} {problem}.\nTry again, install it with this machine's package "
        "manager, or set DATABASE_URL to a server of your own."
    )


def _install(prefix: Path) -> None:
    # Built aside, so that an interrupted download leaves nothing half made.
    scratch = prefix.with_suffix(".new")
    shutil.rmtree(scratch, ignore_errors=True)
    draft = scratch / "prefix"
    try:
        asyncio.run(_download(draft, for_prefix=prefix, downloads=scratch / "downloads"))
        contents = [path for path in draft.rglob("*") if not path.is_symlink()]
        for path in (prefix.parent, draft, *contents):  # Whatever the umask, others may run it.
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        flush_to_disk(contents)
        shutil.rmtree(prefix, ignore_errors=True)
        draft.rename(prefix)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


async def _download(target: Path, *, for_prefix: Path, downloads: Path) -> None:
    import rattler

    records = await rattler.solve(
        [_CHANNEL],
        [f"postgresql={MAJOR}"],
        gateway=rattler.Gateway(cache_dir=downloads / "index", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, target, cache_dir=downloads / "packages", alternative_target_prefix=for_prefix
    )


if __name__ == "__main__":
    try:
        print(programs())
    except ImproperlyConfigured as error:
        sys.exit(str(error))
