"""From a file to its calls, keeping the good records and naming each bad one."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain, filterfalse
from pathlib import Path
from typing import IO, Any

from scoring.call import Call
from scoring.errors import InputError, explained
from scoring.formats import call_rows, captions, plain_text, rows
from scoring.formats.audio_files import is_audio
from scoring.formats.file_records import BadRecord, Records
from scoring.formats.json_text import BLANK, is_whole, json_values
from scoring.formats.own_columns import with_own_columns
from scoring.formats.records import KINDS
from scoring.formats.sheets import MAX_BYTES, decode_text
from scoring.formats.tables import MissingColumnError
from scoring.storable import TOO_DEEP

MAX_JSON_CHARACTERS = 100_000_000
"""Of one line of JSON Lines, or of a whole JSON document. JSON Lines files have no limit."""

_HEAD_BYTES = 4096
_TOO_LONG = f"over {MAX_JSON_CHARACTERS // 10**6} MB of JSON in one piece. Save one call a line"
_UNDECODED = re.compile("[\udc80-\udcff]")
_ENCODED_SURROGATE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")


def read_calls(
    source: Path | IO[bytes],
    name: str | None = None,
    *,
    progress: Callable[[int], object] | None = None,
    agent_speaker: str = "",
) -> Iterator[Call | BadRecord]:
    """Read a file of any supported format, told by its content. Bad input never raises.

    `progress` is given the number of bytes read so far. `agent_speaker` is the agent's label, for
    a source whose speakers are only numbered or named.
    """
    name = name or str(source if isinstance(source, Path) else getattr(source, "name", "upload"))
    found = False
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            metered = _Metered(file, progress)
            for item in _read(metered, Records(name, metered.report, agent_speaker)):
                found = True
                yield item
            metered.report(1)
    except OSError as error:
        yield BadRecord(name, "", f"cannot be read: {error.strerror or error}")
    except UnicodeError:
        yield BadRecord(name, "", "is not readable text. Save it as UTF-8")
    except InputError as error:
        yield _located(error, name)
    else:
        if not found:
            yield BadRecord(name, "", "holds no calls")


class _Metered(io.RawIOBase):
    """A file that reports how much was read, and whose start can be looked at without seeking."""

    def __init__(self, file: IO[bytes], progress: Callable[[int], object] | None) -> None:
        self._file, self._progress = file, progress
        self._count = self._reported = 0
        self.head = self._unread = file.read(_HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread[: len(buffer)] or self._file.read(len(buffer))
        self._unread = self._unread[len(data) :]
        buffer[: len(data)] = data
        self._count += len(data)
        return len(data)

    def report(self, share: float) -> None:
        """A document is read at once, so its bytes count as done in step with its records."""
        done = int(self._count * share)
        if self._progress and done > self._reported:
            self._reported = done
            self._progress(done)


def _read(file: _Metered, records: Records) -> Iterator[Call | BadRecord]:
    if is_audio(file.head):
        raise InputError(
            "is a recording, which the upload page, import_calls and /recordings/ take"
        )
    encoding = json.detect_encoding(file.head)
    start = file.head.decode(encoding, "ignore").lstrip(BLANK)
    stream = io.BufferedReader(file)
    is_named_json = records.file.lower().endswith((".json", ".jsonl", ".ndjson"))
    is_json = re.match(r'\{|\[\s*([\[{\]"]|$)', start)
    if start and not is_json and (not is_named_json or plain_text.is_transcript(start)):
        yield from _table_or_text(stream.read(MAX_BYTES + 1), start, records)
    else:
        yield from _json(io.TextIOWrapper(stream, encoding, errors="surrogateescape"), records)
    yield from records.gathered()


def _table_or_text(data: bytes, start: str, records: Records) -> Iterator[Call | BadRecord]:
    name = records.file
    if len(data) <= MAX_BYTES and captions.are_captions(start):
        with explained():
            yield captions.transcribe(decode_text(data), records.agent_speaker).finish()
        return
    if len(data) <= MAX_BYTES and plain_text.opens_with_a_turn(start):
        yield from _texts(data, records)
        return
    try:
        groups = rows.read_rows(io.BytesIO(data), name)
    except MissingColumnError as not_turns:
        yield from _rows_of_calls(data, start, records, not_turns)
        return
    for done, group in enumerate(groups):
        records.report(done / len(groups))
        try:
            yield rows.read(group)
        except InputError as error:
            yield _located(error, name, f"{group[0].table.unit} {group[0].line}")


def _rows_of_calls(
    data: bytes, start: str, records: Records, not_turns: InputError
) -> Iterator[Call | BadRecord]:
    table = None
    with suppress(MissingColumnError):
        table = call_rows.read_rows(io.BytesIO(data), records.file)
    # A text's title can be the word "Transcript", and a table of turns has that column too.
    if table is not None and not table.has("speaker") and call_rows.holds_calls(table):
        for done, row in enumerate(filterfalse(call_rows.is_total, table)):
            place = f"{table.unit} {row.line}"
            try:
                for read in records.read_one(call_rows.record_of(row), place):
                    if isinstance(read, Call):
                        yield with_own_columns(read, [row], call_rows.KNOWN)
                    else:
                        yield read
            except InputError as error:
                yield _located(error, records.file, place)
            records.report(done / len(table))
    elif plain_text.is_transcript(start):
        yield from _texts(data, records)
    else:
        is_table = data.startswith(b"PK") or re.match(r"(?:[\w ]{1,30}[,;\t|])+\w+\r?\n", start)
        cause = not_turns if is_table else "is of no kind that is known."
        raise InputError(f"{cause} {KINDS}.")


def _texts(data: bytes, records: Records) -> Iterator[Call | BadRecord]:
    for call_id, text in plain_text.calls_in(decode_text(data)):
        place = f"call {call_id}" if call_id else ""
        yield from records.read_one({"id": call_id, "transcript": text}, place)


def _located(error: InputError, name: str, position: str = "") -> BadRecord:
    """The table reader's messages start with the file's name and, if there is one, the line."""
    place = re.match(rf"{re.escape(name)}(?:, ([^:]+):)? ", str(error))
    if place is None:
        return BadRecord(name, position, str(error))
    return BadRecord(name, place[1] or position, str(error)[place.end() :])


def _json(text: IO[str], records: Records) -> Iterator[Call | BadRecord]:
    lines = _lines(text)
    head: list[str] = []
    filled: list[str] = []
    for line in lines:
        head.append(line if line.strip(BLANK) else "\n")
        filled += [line] if line.strip(BLANK) else []
        if len(filled) == 3:
            break
    if not _is_json_lines(filled):
        start = "".join(head)
        rest = text.read(max(MAX_JSON_CHARACTERS + 1 - len(start), 0))
        yield from _document(start + rest, records)
        return
    for number, line in enumerate(chain(head, lines), 1):
        if line.strip(BLANK):
            yield from _document(line, records, number)


def _lines(text: IO[str]) -> Iterator[str]:
    """Each line, with one that is over the limit cut just past it."""
    while line := text.readline(MAX_JSON_CHARACTERS + 1):
        yield line
        while len(line) > MAX_JSON_CHARACTERS and not line.endswith("\n"):
            line = text.readline(MAX_JSON_CHARACTERS + 1)


def _is_json_lines(first_lines: list[str]) -> bool:
    """Whole records on lines of their own. The first may be the broken one."""
    if len(first_lines) < 2:
        return False
    first = first_lines[0].strip(BLANK)
    if is_whole(first):
        return True
    opens_a_document = first == "{" or first.endswith(("[", "},"))
    return not opens_a_document and any(
        line.startswith(("{", "[")) and is_whole(line) for line in first_lines[1:]
    )


def _document(text: str, records: Records, line: int | None = None) -> Iterator[Call | BadRecord]:
    """The calls in a whole file or in one line, either of which may hold several JSON values."""
    name, position = records.file, f"line {line}" if line else ""
    if len(text) > MAX_JSON_CHARACTERS:
        yield BadRecord(name, position, _TOO_LONG)
        return
    if not text.isascii():
        text = _ENCODED_SURROGATE.sub("\ufffd", text)
    if not text.isascii() and (stray := _UNDECODED.search(text)):
        number = line or text.count("\n", 0, stray.start()) + 1
        yield BadRecord(name, f"line {number}", "is not UTF-8 text. Save the file as UTF-8")
        return
    try:
        for above, value in json_values(text):
            place = position or (f"line {above + 1}" if above else "")
            yield from records.read(value, place)
    except json.JSONDecodeError as error:
        column = min(error.pos, len(text.rstrip())) + 1 if line else error.colno
        cause = f"not valid JSON at character {column}: {error.msg.removesuffix(' at')}"
        yield BadRecord(name, position or f"line {error.lineno}", cause)
    except RecursionError:
        yield BadRecord(name, position, TOO_DEEP)
    except ValueError:
        yield BadRecord(name, position, "holds a number with too many digits")
