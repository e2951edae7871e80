"""From the bytes of a CSV, Excel or JSON file to a header and lines of text cells.

CSV may have commas, semicolons, tabs or bars, in UTF-8, UTF-16 with a byte-order mark, or
Windows-1252. A title above the header, blank lines and a repeated header are passed over. Refused
are `.xls`, a workbook with a password, the same table on several sheets, and more cells than
headings.
"""

import csv
import io
import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from scoring.errors import InputError
from scoring.formats.json_text import json_values
from scoring.formats.workbook_archive import OversizedError, WorkbookArchive

MAX_BYTES = 100 * 1024 * 1024
MAX_UNPACKED_BYTES = 4 * MAX_BYTES
MAX_CELL_CHARACTERS = 10 * 1024 * 1024
MAX_CELLS = 20_000_000
MAX_COLUMNS = 500
MAX_ROWS = 1_000_000
MAX_TITLE_LINES = 50

Line = tuple[int, list[str]]
HeaderFit = Callable[[Sequence[str]], float]
"""The share of the required columns that a line names."""

_EXCEL_ROWS = 2**20


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    lines: Iterator[Line]
    unit: str = "line"
    delimiter: str = ""


def decode_text(data: bytes) -> str:
    """Text as Notepad and spreadsheets save it: by its BOM, else UTF-8, else Windows-1252."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from bs4.dammit import UnicodeDammit

        return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def open_sheet(data: bytes, name: str, fit: HeaderFit) -> Sheet:
    """Content decides the format, because uploads and pipes often have no useful name."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES >> 20} MB. Split it into smaller files.")
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data, name, fit)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{name} is an old or password-protected Excel file. Save it as .xlsx or CSV."
        )
    text = decode_text(data)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    if re.match(r'\s*(\[\s*[{\]]|\{\s*["}])', text):
        return _json(text, name)
    return _delimited(text, name, fit)


def _delimited(text: str, name: str, fit: HeaderFit) -> Sheet:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    stream = io.StringIO(text, newline="")
    # Each line is split alone, so that a stray quote in a title cannot swallow the header.
    candidates = (
        (number, mark, next(csv.reader([line[:65_536]], delimiter=mark, skipinitialspace=True)))
        for number, line in enumerate(islice(stream, MAX_TITLE_LINES), 1)
        for mark in ",;\t|"
    )
    above, delimiter, header = max(candidates, key=lambda c: (fit(c[2]), any(c[2]), -c[0]))
    stream.seek(0)
    reader = csv.reader(
        islice(stream, above, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )

    def lines() -> Iterator[Line]:
        number = above + 1
        try:
            for cells in reader:
                yield number, cells
                number = above + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{name}, line {number}: the row cannot be read ({error}). "
                'Close every quoted cell, and write a quote inside one as "".'
            ) from None

    return Sheet(header, lines(), delimiter=delimiter)


def _json(text: str, name: str) -> Sheet:
    is_array = text.lstrip().startswith("[")
    unit = "item" if is_array else "line"
    try:
        lines_of = ((above + 1, value) for above, value in json_values(text))
        records = list(enumerate(json.loads(text), 1) if is_array else lines_of)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, character {error.colno}: not valid JSON ({error.msg})."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} holds JSON nested too deeply, or too long a number.") from None
    for number, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{name}, {unit} {number}: expected an object, one for each row.")
    header = list(dict.fromkeys(key for _, record in records for key in record))
    lines = ((number, [_text(record.get(key)) for key in header]) for number, record in records)
    return Sheet(header, lines, unit)


def _workbook(data: bytes, name: str, fit: HeaderFit) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and add-ins we do not read
            sheets = _worksheets(data, name)
    except InputError:
        raise
    except OversizedError as error:
        raise InputError(
            f"{name} has {error}. Copy the table alone into a new workbook, or save it as CSV."
        ) from None
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{name} is not an Excel workbook that can be read. Save it again as .xlsx or CSV."
        ) from error
    headers = {
        title: max(lines[:MAX_TITLE_LINES], key=lambda line: fit(line[1]))
        for title, lines in sheets.items()
        if lines
    }
    if not headers:
        raise InputError(f"{name} is empty.")
    complete = [title for title, (_, cells) in headers.items() if fit(cells) == 1]
    if len(complete) > 1:
        raise InputError(
            f"{name} has such a table on several sheets ({', '.join(complete)}). "
            "Put the rows on one sheet, or save each as its own file."
        )
    title = max(headers, key=lambda title: fit(headers[title][1]))
    above, header = headers[title]
    # A spreadsheet's cells cannot slip sideways, so anything right of the header is a note.
    lines = ((number, cells[: len(header)]) for number, cells in sheets[title] if number > above)
    return Sheet(header, lines, "row")


def _worksheets(data: bytes, name: str) -> dict[str, list[Line]]:
    from openpyxl.reader.excel import ExcelReader

    archive = WorkbookArchive(data)
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Split it into smaller files."
        )
    reader: Any = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.archive = archive
    reader.read()
    sheets: dict[str, list[Line]] = {}
    cells = 0
    for sheet in reader.wb.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some writers record a wrong size, which would drop rows
            lines = sheets[sheet.title] = []
            for number, whole in enumerate(islice(sheet.iter_rows(), _EXCEL_ROWS), 1):
                row = whole[:MAX_COLUMNS]
                cells += len(row)  # with the gaps, which take room here and none in the file
                if cells > MAX_CELLS:
                    raise OversizedError("too many cells")
                if any(cell.value is not None for cell in row):
                    lines.append((number, [_excel_text(cell) for cell in row]))
    return sheets


def _excel_text(cell: Any) -> str:
    if type(cell.value) in (int, float) and "%" in (cell.number_format or ""):
        return f"{cell.value * 100:.12g}%"
    return _text(cell.value)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
