"""A backup is one zip file: a manifest, the database and the recordings.

The secret key stays out, because the vendors' keys and the erasure keys are encrypted with it.
"""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from qa.disk import flush_to_disk
from qa.hosting.dumps import dump_database, replace_database
from qa.hosting.environment import (
    SECRET_KEY_FILE,
    make_data_dir,
    replace_secret_key,
    stored_secret_key,
    text,
)
from scoring.errors import InputError

_MANIFEST = "manifest.json"
_DATABASE = "database.sql"
_MEDIA = "media"
_UPGRADE_BACKUPS_KEPT = 3


def back_up(path: Path, *, with_media: bool = True) -> None:
    """Safe while callqa runs. The file appears only once it is whole, readable by its owner."""
    from qa.privacy.restores import encrypted_keys  # This module is loaded before the apps.

    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    if not migrations:
        raise InputError("There is nothing to back up. Check CALLQA_DATA_DIR and DATABASE_URL.")
    manifest = {"made_at": timezone.now().isoformat(), "migrations": migrations}
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
            draft = Path(scratch, "draft")
            draft.touch(mode=0o600)
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as out:
                with out.open(_DATABASE, "w", force_zip64=True) as dump:
                    dump_database(dump)
                # After the database, so that every key and recording which it needs is included.
                rest = {"with_media": with_media, "erasure_keys": encrypted_keys()}
                out.writestr(_MANIFEST, json.dumps(manifest | rest))
                if with_media:
                    _add_media(out)
            flush_to_disk([draft])
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def back_up_before_upgrade() -> Path:
    """Named for the schema that it holds, so a failing upgrade never displaces the good copy."""
    folder: Path = settings.CALLQA_DATA_DIR / "backups"
    folder.mkdir(exist_ok=True)
    path = folder / f"before-upgrade-{len(MigrationRecorder(connection).applied_migrations())}.zip"
    back_up(path, with_media=False)
    backups = sorted(folder.glob("before-upgrade-*.zip"), key=lambda file: file.stat().st_mtime)
    for old in backups[:-_UPGRADE_BACKUPS_KEPT]:
        old.unlink()
    return path


def restore(path: Path, *, replace: bool) -> None:
    """Nothing changes unless the whole backup can be read."""
    make_data_dir(settings.CALLQA_DATA_DIR)
    try:
        with ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            _refuse_newer(path, {(app, name) for app, name in manifest["migrations"]})
            _refuse_if_occupied(replace=replace)
            _unpack(archive, manifest.get("erasure_keys", []), with_media=manifest["with_media"])
    except OSError as error:
        raise InputError(f"Cannot restore {path}: {error.strerror}.") from error
    except (BadZipFile, EOFError, KeyError, json.JSONDecodeError, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or was not made by `callqa backup`. Nothing was changed."
        ) from error


def _add_media(archive: ZipFile) -> None:
    media = Path(settings.MEDIA_ROOT)
    for name in _files_in(media):
        with suppress(FileNotFoundError):  # Its retention period ended just now.
            archive.write(media / name, _MEDIA / name, ZIP_STORED)


def _files_in(root: Path) -> Iterator[Path]:
    """Relative to it. Unlike `rglob`, this enters a folder that is a link to another disk."""
    for folder, _, names in os.walk(root, followlinks=True):
        yield from (Path(folder, name).relative_to(root) for name in names)


def _refuse_newer(path: Path, migrations: set[tuple[str, str]]) -> None:
    if migrations - MigrationLoader(None).disk_migrations.keys():
        raise InputError(f"{path} was made by a newer callqa. Upgrade, then restore it.")


def _refuse_if_occupied(*, replace: bool) -> None:
    has_data = connection.introspection.table_names() or any(Path(settings.MEDIA_ROOT).glob("*"))
    if has_data and not replace:
        raise InputError(
            "This installation already holds data. Add --replace to discard it, "
            "or restore into another CALLQA_DATA_DIR or an empty database."
        )
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        if cursor.fetchone():
            raise InputError("The database is in use. Stop `callqa serve` and any workers first.")


def _unpack(archive: ZipFile, erasure_keys: list[tuple[str, str]], *, with_media: bool) -> None:
    from qa.privacy.restores import set_erasures_aside  # This module is loaded before the apps.

    with tempfile.TemporaryDirectory(dir=settings.CALLQA_DATA_DIR, prefix=".restore-") as scratch:
        staged = Path(scratch)
        recordings = [name for name in archive.namelist() if name.startswith(f"{_MEDIA}/")]
        archive.extractall(staged, recordings)
        # Release 0.1.0 put the key in its backups.
        key = archive.read(SECRET_KEY_FILE) if SECRET_KEY_FILE in archive.namelist() else b""
        set_erasures_aside(
            secret_key=_own_secret_key(), backups_secret_key=key.decode(), backups_keys=erasure_keys
        )
        with archive.open(_DATABASE) as dump:
            replace_database(dump)
        if key:
            replace_secret_key(settings.CALLQA_DATA_DIR, key.decode())
        if with_media:
            _replace_media(staged / _MEDIA)


def _own_secret_key() -> str:
    """Not from the settings, which would keep it though the backup may be about to replace it."""
    return text("CALLQA_SECRET_KEY") or stored_secret_key(settings.CALLQA_DATA_DIR)


def _replace_media(staged: Path) -> None:
    """File by file rather than by swapping folders: any of them may be a link or a mount."""
    media = Path(settings.MEDIA_ROOT)
    media.mkdir(mode=0o700, exist_ok=True)
    for name in _files_in(media):
        (media / name).unlink()
    for name in _files_in(staged):
        (media / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        (staged / name).chmod(0o600)
        shutil.move(staged / name, media / name)
