"""The recordings in a file, a folder or a zip archive."""

import shutil
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile

from scoring.call import Call
from scoring.errors import InputError, some_of
from scoring.formats import BadRecord, audio_files

AGENT_CHANNEL = "agent_channel"
"""A key in the metadata of a call that was transcribed here."""
HEADERLESS = (".ul", ".ulaw", ".mulaw")
"""A telephone system's raw μ-law, which is one channel at 8 kHz."""
SUFFIXES = (*(f".{kind}" for kind in audio_files.PLAYABLE), ".opus", ".oga", *HEADERLESS)
MAX_EXPANSION = 50

_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)

Source = Path | IO[bytes]


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    _open: Callable[[], AbstractContextManager[IO[bytes]]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A copy, as an archive's members cannot be read out of order. Raises InputError."""
        if self.size > audio_files.MAX_MB * 10**6:
            raise InputError(audio_files.TOO_LARGE)
        with TemporaryFile() as copy:
            try:
                with self._open() as file:
                    if self.name.lower().endswith(HEADERLESS) and not audio_files.is_audio(
                        audio_files.head_of(file)
                    ):
                        copy.write(_mulaw_header(self.size))
                    shutil.copyfileobj(file, copy)
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror or error}") from error
            except _ZIP_ERRORS as error:
                raise InputError("cannot be unpacked. It is damaged or has a password.") from error
            yield copy


def holds_recordings(source: Source, name: str) -> bool:
    """Whether to read it with `read_recordings`. An Excel workbook is a zip archive too."""
    try:
        if isinstance(source, Path) and not source.is_file():
            return source.is_dir()  # A pipe can be read only once.
        with _opened(source) as file:
            head = audio_files.head_of(file)
    except OSError:
        return False
    if head.startswith(b"PK"):
        is_workbook = any(part in head for part in (b"[Content_Types].xml", b"xl/", b"docProps/"))
        has_one = any(suffix.encode() in head.lower() for suffix in SUFFIXES if len(suffix) > 3)
        return not is_workbook and (has_one or name.lower().endswith(".zip"))
    return audio_files.is_audio(head) or name.lower().endswith(SUFFIXES)


def read_recordings(
    source: Source,
    name: str,
    read: Callable[[IO[bytes], str, Callable[[float], object]], Call | None],
    progress: Callable[[float], object],
) -> Iterator[Call | BadRecord]:
    """What `read` makes of each recording's file and name. Both report the share that is done."""
    with ExitStack() as stack:
        try:
            entries, others = stack.enter_context(recordings_in(source, name))
        except InputError as error:
            yield BadRecord(name, "", str(error))
            return
        if not entries:
            yield BadRecord(name, "", "holds no recordings")
        elif others:
            yield BadRecord(name, "", f"left out, as they are not recordings: {some_of(others)}")
        done, total = 0, sum(entry.size for entry in entries) or 1

        def report(before: int, size: int, share: float) -> None:
            progress((before + size * share) / total)

        for entry in entries:
            try:
                with entry.open() as file:
                    call = read(file, entry.name, partial(report, done, entry.size))
                yield from [call] if call else ()
            except audio_files.CannotTranscribeError:
                raise
            except InputError as error:
                yield BadRecord(name, "" if entry.name == name else entry.name, str(error))
            done += entry.size
            progress(done / total)


@contextmanager
def recordings_in(source: Source, name: str) -> Iterator[tuple[list[Entry], list[str]]]:
    """The recordings, and the names of any other files. Raises InputError."""
    with ExitStack() as stack:
        yield _entries(source, name, stack)


def _entries(source: Source, name: str, stack: ExitStack) -> tuple[list[Entry], list[str]]:
    if isinstance(source, Path) and source.is_dir():
        found = [
            Entry(str(path.relative_to(source)), path.stat().st_size, partial(_opened, path))
            for path in sorted(source.rglob("*"))
            if path.is_file()
        ]
    elif audio_files.head_of(file := stack.enter_context(_opened(source))).startswith(b"PK"):
        found = _members(file, stack)
    else:
        size = file.seek(0, 2)
        file.seek(0)
        return [Entry(name, size, partial(_opened, file))], []
    shown = [entry for entry in found if not _is_the_systems(entry.name)]
    recordings = [entry for entry in shown if entry.name.lower().endswith(SUFFIXES)]
    return recordings, [entry.name for entry in shown if not entry.name.lower().endswith(SUFFIXES)]


def _members(file: IO[bytes], stack: ExitStack) -> list[Entry]:
    try:
        archive = stack.enter_context(ZipFile(file))
    except (*_ZIP_ERRORS, ValueError) as error:
        raise InputError(audio_files.CUT_SHORT) from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    limit = max(MAX_EXPANSION * file.seek(0, 2), audio_files.MAX_MB * 10**6)
    if sum(member.file_size for member in members) > limit:
        raise InputError(f"unpacks to over {MAX_EXPANSION} times its size, as no recordings do")
    return [Entry(one.filename, one.file_size, partial(archive.open, one)) for one in members]


def _is_the_systems(name: str) -> bool:
    parts = PurePath(name).parts
    hidden = (part != ".." and part.startswith((".", "__MACOSX", "Thumbs.db")) for part in parts)
    return any(hidden)


def _opened(source: Source) -> AbstractContextManager[IO[bytes]]:
    return source.open("rb") if isinstance(source, Path) else nullcontext(source)


def _mulaw_header(size: int) -> bytes:
    layout = struct.pack("<IHHIIHH", 16, 7, 1, 8000, 8000, 1, 8)
    return b"RIFF%bWAVEfmt %bdata%b" % (
        struct.pack("<I", size + 36),
        layout,
        struct.pack("<I", size),
    )
