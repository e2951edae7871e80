"""Files that no row points to, which neither retention nor erasure would ever find.

A crash leaves one behind between writing a file and committing its row, or between deleting a
row and deleting its file.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage as storage
from django.utils import timezone

from qa.agents.models import Agent
from qa.ingest.models import Delivery, Recording, Upload
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue

FOLDERS: dict[str, type[Delivery | Recording | Upload]] = {
    "deliveries": Delivery,
    "recordings": Recording,
    "uploads": Upload,
}
COMMITTED_WITHIN = timedelta(hours=1)


def delete_stray_files() -> None:
    # An older file is another database's: a wrong DATABASE_URL must not cost the recordings.
    since = Agent.objects.earliest("created_at").created_at
    until = timezone.now() - COMMITTED_WITHIN
    for folder, model in FOLDERS.items():
        known = set(model.objects.exclude(file="").values_list("file", flat=True).iterator())
        for name in _files_in(folder):
            with suppress(FileNotFoundError):  # It went with its row just now.
                if name not in known and since < storage.get_modified_time(name) < until:
                    storage.delete(name)


def _files_in(folder: str) -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from _files_in(f"{folder}/{name}")


@job("Delete stray files", Queue.BULK, every=timedelta(days=1), offset=timedelta(minutes=190))
def sweep_stray_files(attempt: Attempt) -> None:
    delete_stray_files()
