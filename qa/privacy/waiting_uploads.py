"""A caller's recordings in uploads that the worker has yet to finish."""

from collections.abc import Collection
from contextlib import suppress
from shutil import copyfileobj
from tempfile import TemporaryFile
from zipfile import ZipFile

from django.db import transaction
from django.db.models import QuerySet

from qa.calls.erased_calls import refuse_ids
from qa.ingest.files import delete_on_commit, save_durably
from qa.ingest.models import Upload
from qa.privacy.deletion import UNIMPORTED, CallId
from qa.privacy.mentions import Mention
from scoring.audio.batches import Entry, recordings_in
from scoring.errors import InputError
from scoring.formats.audio_files import alias_of


def count_named(mention: Mention) -> int:
    count = 0
    for upload in _under_way():
        with (
            suppress(InputError, OSError),
            upload.file.open("rb") as file,
            recordings_in(file, upload.name) as (entries, _),
        ):
            count += sum(mention.is_in(entry.name) for entry in entries)
    return count


def take_out(mention: Mention, ids: Collection[CallId]) -> set[CallId]:
    """Those named for the caller, and copies of their calls. Returns the ids that are new."""
    taken: set[CallId] = set()
    for upload in _under_way():
        try:
            with upload.file.open("rb") as file, recordings_in(file, upload.name) as found:
                entries, others = found
                kept = []
                for entry in entries:
                    with entry.open() as audio:
                        named = upload.agent_id, alias_of(audio)
                    if mention.is_in(entry.name) or named in ids:
                        taken.add(named)
                    else:
                        kept.append(entry)
                if not kept:
                    _fail(upload)
                elif others or kept != entries:  # Another file may be a list of the callers.
                    _repack(upload, kept)
        except (InputError, OSError):  # What cannot be read could hold anyone.
            _fail(upload)
    refuse_ids(taken)  # A worker may have the old file open.
    return taken.difference(ids)


def _under_way() -> QuerySet[Upload]:
    statuses = (Upload.Status.WAITING, Upload.Status.RUNNING)
    return Upload.objects.filter(has_recordings=True, status__in=statuses)


def _repack(upload: Upload, entries: list[Entry]) -> None:
    with TemporaryFile() as packed:
        with ZipFile(packed, "w") as archive:
            for entry in entries:
                with entry.open() as file, archive.open(entry.name, "w") as member:
                    file.seek(0)
                    copyfileobj(file, member)
        with transaction.atomic():
            if row := _under_way().filter(pk=upload.pk).select_for_update().first():
                delete_on_commit(row.file)
                save_durably(row.file, packed)
                row.save(update_fields=["file"])


def _fail(upload: Upload) -> None:
    """Its file then goes with those of the other failed uploads."""
    _under_way().filter(pk=upload.pk).update(status=Upload.Status.FAILED, summary=UNIMPORTED)
