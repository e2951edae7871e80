"""From a file to its calls, keeping the good records and naming each bad one."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from scoring.call import Call
from scoring.errors import InputError, printable
from scoring.formats import rows
from scoring.formats.records import TOO_DEEP, read_call, records_in

MAX_JSON_CHARACTERS = 100_000_000
"""Of one line of JSON Lines, or of a whole JSON document. JSON Lines files have no limit."""

_HEAD_BYTES = 4096
_TOO_LONG = f"over {MAX_JSON_CHARACTERS // 10**6} MB of JSON in one piece. Save one call a line"
_UNDECODED = re.compile("[\udc80-\udcff]")
_ENCODED_SURROGATE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")
_BLANK = " \t\r\n\ufeff"
_SEPARATORS = re.compile(f"[{_BLANK},]*")
# pandas and Python write a missing number as NaN, which JSON does not have.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)

Report = Callable[[float], None]


@dataclass(frozen=True)
class BadRecord:
    """What could not be read. `position`, such as "line 3", is blank for the file as a whole."""

    file: str
    position: str
    cause: str

    def __str__(self) -> str:
        return printable(f"{', '.join(filter(None, (self.file, self.position)))}: {self.cause}")


def read_calls(
    source: Path | IO[bytes],
    name: str | None = None,
    *,
    progress: Callable[[int], object] | None = None,
) -> Iterator[Call | BadRecord]:
    """Read a file of any supported format, told by its content. Bad input never raises.

    `progress` is given the number of bytes read so far.
    """
    name = name or str(source if isinstance(source, Path) else getattr(source, "name", "upload"))
    found = False
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            metered = _Metered(file, progress)
            for item in _read(metered, name):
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


def _read(file: _Metered, name: str) -> Iterator[Call | BadRecord]:
    encoding = json.detect_encoding(file.head)
    start = file.head.decode(encoding, "ignore").lstrip(_BLANK)
    stream = io.BufferedReader(file)
    is_named_json = name.lower().endswith((".json", ".jsonl", ".ndjson"))
    if start and not is_named_json and not re.match(r'\{|\[\s*([\[{\]"]|$)', start):
        yield from _table(stream, name, file.report)
    else:
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        yield from _json(text, name, file.report)


def _table(stream: IO[bytes], name: str, report: Report) -> Iterator[Call | BadRecord]:
    groups = rows.read_rows(stream, name)
    for done, group in enumerate(groups):
        report(done / len(groups))
        try:
            yield rows.read(group)
        except InputError as error:
            yield _located(error, name, f"{group[0].table.unit} {group[0].line}")


def _located(error: InputError, name: str, position: str = "") -> BadRecord:
    """The table reader's messages start with the file's name and, if there is one, the line."""
    place = re.match(rf"{re.escape(name)}(?:, ([^:]+):)? ", str(error))
    if place is None:
        return BadRecord(name, position, str(error))
    return BadRecord(name, place[1] or position, str(error)[place.end() :])


def _json(text: IO[str], name: str, report: Report) -> Iterator[Call | BadRecord]:
    lines = _lines(text)
    head: list[str] = []
    filled: list[str] = []
    for line in lines:
        head.append(line if line.strip(_BLANK) else "\n")
        filled += [line] if line.strip(_BLANK) else []
        if len(filled) == 3:
            break
    if not _is_json_lines(filled):
        start = "".join(head)
        rest = text.read(max(MAX_JSON_CHARACTERS + 1 - len(start), 0))
        yield from _document(start + rest, name, report)
        return
    for number, line in enumerate(chain(head, lines), 1):
        if line.strip(_BLANK):
            yield from _document(line, name, report, number)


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
    first = first_lines[0].strip(_BLANK)
    if _is_whole(first):
        return True
    opens_a_document = first == "{" or first.endswith(("[", "},"))
    return not opens_a_document and any(
        line.startswith(("{", "[")) and _is_whole(line) for line in first_lines[1:]
    )


def _is_whole(line: str) -> bool:
    try:
        return isinstance(_DECODER.decode(line), dict | list)
    except (ValueError, RecursionError):
        return False


def _document(
    text: str, name: str, report: Report, line: int | None = None
) -> Iterator[Call | BadRecord]:
    """The calls in a whole file or in one line, either of which may hold several JSON values."""
    position = f"line {line}" if line else ""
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
        for above, value in _values(text):
            place = position or (f"line {above + 1}" if above else "")
            yield from _calls(value, name, place, report)
    except json.JSONDecodeError as error:
        column = min(error.pos, len(text.rstrip())) + 1 if line else error.colno
        cause = f"not valid JSON at character {column}: {error.msg.removesuffix(' at')}"
        yield BadRecord(name, position or f"line {error.lineno}", cause)
    except RecursionError:
        yield BadRecord(name, position, TOO_DEEP)
    except ValueError:
        yield BadRecord(name, position, "holds a number with too many digits")


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the number of lines above it."""
    lines_above, start, end = 0, 0, 0
    while (gap := _SEPARATORS.match(text, end)) and gap.end() < len(text):
        lines_above += text.count("\n", start, gap.end())
        start = gap.end()
        value, end = _DECODER.raw_decode(text, start)
        yield lines_above, value


def _calls(value: object, name: str, position: str, report: Report) -> Iterator[Call | BadRecord]:
    listed = records_in(value)
    records = [value] if listed is None else listed
    for number, record in enumerate(records, 1):
        try:
            yield read_call(record)
        except InputError as error:
            places = (position, "" if listed is None else f"record {number}")
            yield BadRecord(name, ", ".join(filter(None, places)), str(error))
        report(number / len(records))
