"""Files that a row points to: on disk before the row is, and gone after it."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from django.core.files import File
from django.db import transaction
from django.db.models.fields.files import FieldFile

from qa.disk import flush_to_disk
from qa.ingest.models import Delivery, Recording


def save_durably(field: FieldFile, content: IO[bytes]) -> None:
    field.save("content", File(content), save=False)
    # A storage without paths is remote, and has the file once it has answered.
    with suppress(NotImplementedError):
        flush_to_disk([Path(field.path), Path(field.path).parent])


def delete_on_commit(field: FieldFile) -> None:
    if field.name:
        delete = partial(field.storage.delete, field.name)
        transaction.on_commit(lambda: delete(), robust=True)


def delete_file_of(instance: Delivery | Recording, **_: object) -> None:
    delete_on_commit(instance.file)
