"""What can be wrong with the installation itself, in the words that every answer uses for it."""

import errno
import os
import time
from enum import Enum
from pathlib import Path

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError

from qa.hosting.presence import unserved_queues

LEAST_FREE_BYTES = 64 * 2**20
"""PostgreSQL adds to its log 16 MB at a time, and stops if it cannot."""
LEAST_FREE_FILES = 100
FULL_FOR_S = 60

_DISK_FULL_STATE = "53100"
_CONNECTION_STATES = ("08", "57P")

# A quota, or the disk of an external database, shows only in the writes that fail.
_full_until = 0.0


class Fault(Enum):
    DISK_FULL = "The server's disk is full"
    DATABASE_UNREACHABLE = "The database is away"
    NO_WORKER = "No worker is running"

    @property
    def code(self) -> str:
        return self.name.lower()


def current_fault() -> Fault | None:
    """The disk comes first, since a full one stops the other two."""
    if _is_disk_full():
        return Fault.DISK_FULL
    try:
        return Fault.NO_WORKER if unserved_queues() else None
    except Error:
        return Fault.DATABASE_UNREACHABLE


def diagnose(error: BaseException | None) -> Fault | None:
    """The fault behind an error, if there is one. A full disk is remembered for a while."""
    global _full_until
    state = getattr(error and error.__cause__, "sqlstate", None)
    has_no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if has_no_room or state == _DISK_FULL_STATE:
        _full_until = time.monotonic() + FULL_FOR_S
        return Fault.DISK_FULL
    is_of_database = isinstance(error, OperationalError | InterfaceError)
    if is_of_database and (state is None or state.startswith(_CONNECTION_STATES)):
        return Fault.DISK_FULL if _is_disk_full() else Fault.DATABASE_UNREACHABLE
    return None


def _is_disk_full() -> bool:
    data_dir = settings.CALLQA_DATA_DIR
    # Any of them may be a link to a disk of its own.
    folders = (data_dir, data_dir / "postgres", Path(settings.MEDIA_ROOT))
    return time.monotonic() < _full_until or any(map(_is_full, folders))


def _is_full(folder: Path) -> bool:
    try:
        disk = os.statvfs(folder)
    except OSError:
        return False  # It is not made yet, or this process keeps nothing there.
    lacks_files = disk.f_files > 0 and disk.f_favail < LEAST_FREE_FILES  # Some do not count them.
    return lacks_files or disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES
