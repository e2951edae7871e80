"""Tables as people save them: one reader for CSV, TSV, Excel and JSON rows, and one CSV writer.

    for row in read_table(path, required=("call_id", "label")):
        row.text("call_id"), row.choice("label", ("pass", "fail")), row.integers("turns")

Column names match whatever their case, spacing or punctuation. A blank or absent cell reads as
None (or "" for text), except in a required column, where it is an error that names its line.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, TypeVar
from unicodedata import normalize

from scoring.errors import InputError, printable
from scoring.formats import cells
from scoring.formats.sheets import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, Sheet, open_sheet

T = TypeVar("T")
Source = str | Path | IO[bytes]

# Counting apostrophes too makes the escape reversible for text that already starts with one.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


class MissingColumnError(InputError):
    """The file is not a table with the columns asked for. It may be a file of another kind."""


class Table:
    """The rows under a file's header. `columns` holds the header's names in snake case."""

    def __init__(
        self, name: str, sheet: Sheet, columns: Sequence[str], required: Collection[str]
    ) -> None:
        self.name = name
        self.unit = sheet.unit
        self.delimiter = sheet.delimiter
        self.columns = tuple(dict.fromkeys(filter(None, columns)))
        self.required = frozenset(map(cells.squeeze, required))
        self.rows: list[Row] = []
        # One cell often cannot tell how its file writes numbers or dates, but its column can.
        self.decimal_mark = cache(lambda column: cells.decimal_mark(self._texts(column)))
        self.day_comes_first = cache(lambda column: cells.day_comes_first(self._texts(column)))

    def __iter__(self) -> Iterator["Row"]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, column: str) -> bool:
        return cells.squeeze(column) in map(cells.squeeze, self.columns)

    def _texts(self, column: str) -> set[str]:
        return {row.values.get(cells.squeeze(column), "") for row in self.rows}


@dataclass(frozen=True, slots=True)
class Row:
    table: Table
    line: int
    values: Mapping[str, str]
    fault: InputError | None = None

    @property
    def place(self) -> str:
        return f"{self.table.name}, {self.table.unit} {self.line}"

    def error(self, column: str, cause: str) -> InputError:
        """An error that reads `<file>, line 3, column <column>: "<value>" <cause>.`"""
        value = self.values.get(cells.squeeze(column), "")
        shown = f'"{_shorten(value)}"' if value else "the cell"
        return InputError(f"{self.place}, column {column}: {shown} {cause}.")

    def text(self, column: str) -> str:
        key = cells.squeeze(column)
        value = self.values.get(key, "")
        if not value and key in self.table.required:
            raise self.error(column, "is blank. Fill it in or remove the row")
        return value

    def name(self, column: str) -> str:
        """The cell as an identifier: `Invented Price` is `invented_price`."""
        return cells.snake(self.text(column))

    def choice(self, column: str, options: Mapping[str, T] | Sequence[T]) -> T:
        """One of the options, or what it maps to. A blank cell is an error."""
        meanings = options if isinstance(options, Mapping) else {str(o): o for o in options}
        typed = cells.squeeze(self.text(column))
        for spelling, meaning in meanings.items():
            if cells.squeeze(spelling) == typed:
                return meaning
        raise self.error(column, f"is not one of: {', '.join(meanings)}")

    def boolean(self, column: str) -> bool | None:
        return self._read(column, cells.boolean)

    def number(
        self, column: str, *, low: float = -math.inf, high: float = math.inf, whole: float = 1
    ) -> float | None:
        """A number from `low` to `high`. `whole` is what 100% is worth in this column."""
        if (text := self._value(column)) is None:
            return None
        readings = cells.number_readings(text)
        if not readings:
            raise self.error(column, "is not a number")
        if text.endswith("%"):
            readings = {mark: value / (100 / whole) for mark, value in readings.items()}
        readings = {mark: value for mark, value in readings.items() if low <= value <= high}
        if not readings:
            limits = f"from {low:g} to {high:g}" if high < math.inf else f"{low:g} or more"
            raise self.error(column, f"is out of range. It must be {limits}")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        # 1.234 is a plain decimal, except in the semicolon files of decimal-comma countries.
        usual = "." if "." in text and self.table.delimiter != ";" else None
        if mark := self.table.decimal_mark(column) or usual:
            return readings[mark]
        small, large = sorted(readings.values(), key=abs)
        raise self.error(
            column, f"could be {small:g} or {large:.0f}. Write {small:.4f} or {large:.0f}"
        )

    def integer(self, column: str) -> int | None:
        if (text := self._value(column)) is None:
            return None
        wholes = [value for value in cells.number_readings(text).values() if value.is_integer()]
        value = wholes[0] if len(wholes) == 1 else self.number(column)
        if value is None or not value.is_integer():
            raise self.error(column, "is not a whole number")
        return int(value)

    def integers(self, column: str) -> tuple[int, ...]:
        """A list such as `3 7`, `3;7`, `[3, 7]` or `3-5`."""
        text = re.sub(r"\s*[-–]\s*", "-", self._value(column) or "")
        numbers: list[int] = []
        for part in re.findall(r"[^\s,;|&\[\]()]+", text):
            span = re.fullmatch(r"(\d{1,4})(?:\.0|-(\d{1,4}))?", part)
            if not span or int(span[2] or span[1]) < int(span[1]):
                raise self.error(column, "is not a list of whole numbers, such as 3 7 or 3-5")
            numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
        return tuple(dict.fromkeys(numbers))

    def moment(self, column: str, *, zone: tzinfo = UTC) -> datetime | None:
        """A date and time, taken to be in `zone` unless it names its own."""
        order = self.table.day_comes_first
        return self._read(column, lambda it: cells.moment(it, zone=zone, day_first=order(column)))

    def _read(self, column: str, reader: Callable[[str], T]) -> T | None:
        text = self._value(column)
        try:
            return None if text is None else reader(text)
        except ValueError as error:
            raise self.error(column, str(error)) from None

    def _value(self, column: str) -> str | None:
        text = self.text(column)
        if text.casefold() not in cells.NOTHING:
            return text
        if cells.squeeze(column) in self.table.required:
            raise self.error(column, "is not a value. Fill it in or remove the row")
        return None


def read_table(
    source: Source,
    *,
    required: Collection[str],
    may_be_blank: Collection[str] = (),
    aliases: Mapping[str, str] | None = None,
    name: str | None = None,
    keep_faulty: bool = False,
) -> Table:
    """Read a path or a binary file. Raises InputError, naming the file, line and cause.

    The header is the first line that names every `required` column. Those also listed in
    `may_be_blank` can have empty cells. `aliases` maps other headings to ours, and gives way
    when the file also has the column under our name. With `keep_faulty`, a row with too many
    cells is returned with its `fault` set, and does not end the reading.
    """
    name, data = _load(source, name)
    ours = {cells.squeeze(column): column for column in required}
    known = {cells.squeeze(other): column for other, column in (aliases or {}).items()} | ours

    def columns_of(header: Sequence[str]) -> list[str]:
        keys = [cells.squeeze(heading) for heading in header]
        names = [known.get(key, "") for key in keys]
        return [
            column
            if column and (key in ours or cells.squeeze(column) not in keys)
            else cells.snake(heading)
            for heading, key, column in zip(header, keys, names, strict=True)
        ]

    def fit(header: Sequence[str]) -> float:
        return len(set(required).intersection(columns_of(header[:MAX_COLUMNS]))) / len(required)

    sheet = open_sheet(data, name, fit)
    if len(sheet.header) > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS} columns. Remove those not needed.")
    columns = columns_of(sheet.header)
    if missing := [column for column in required if column not in columns]:
        found = _shorten(", ".join(filter(None, sheet.header)), 200) or "nothing"
        raise MissingColumnError(
            f"{name} has no column named {' or '.join(missing)}. "
            f"Its header must name {', '.join(required)}; found: {found}."
        )
    table = Table(name, sheet, columns, set(required) - set(may_be_blank))
    for row in _rows(table, sheet, columns):
        if row.fault and not keep_faulty:
            raise row.fault
        table.rows.append(row)
    return table


def _load(source: Source, name: str | None) -> tuple[str, bytes]:
    if not isinstance(source, str | Path):
        return name or str(getattr(source, "name", "The file")), source.read(MAX_BYTES + 1)
    try:
        with Path(source).open("rb") as file:
            return name or str(source), file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}.") from None


def _rows(table: Table, sheet: Sheet, columns: Sequence[str]) -> Iterator[Row]:
    keys = [cells.squeeze(column) for column in columns]
    header = [_clean(heading) for heading in sheet.header]
    for count, (line, raw) in enumerate(sheet.lines):
        if count >= MAX_ROWS:
            raise InputError(f"{table.name} has over {MAX_ROWS:,} rows. Split it up.")
        texts = [_clean(cell) for cell in raw]
        # Joined files repeat their header, and a table pasted from a chat ends in a code fence.
        if "".join(texts) in ("", "```") or texts == header:
            continue
        values: dict[str, str] = {}
        row = Row(table, line, values)
        if any(texts[len(keys) :]):
            fault = InputError(
                f"{row.place}: there are {len(texts)} cells under {len(keys)} headings. "
                f"Put quotes around any cell that holds {sheet.delimiter!r}."
            )
            row = Row(table, line, values, fault)
        for column, key, text in zip(columns, keys, texts, strict=False):
            if key and text and values.setdefault(key, text) != text:
                raise row.error(column, "differs from another column of that name. Remove one")
        yield row


def _clean(cell: str) -> str:
    text = normalize("NFC", cell).replace("\r\n", "\n").strip().strip("\0\ufeff\u200b")
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _shorten(text: str, length: int = 60) -> str:
    return printable(text[:length]) + ("…" if len(text) > length else "")


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The header and rows as CSV, a line at a time, for a file or a streaming response.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_table`
    takes off again. Numbers stay numbers, and None is a blank cell.
    """
    for row in chain([columns], rows):
        line = io.StringIO()
        csv.writer(line).writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
        yield line.getvalue()
