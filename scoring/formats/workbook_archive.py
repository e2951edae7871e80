"""A workbook's zip file, which measures each part before openpyxl may parse it.

openpyxl builds a whole row, or a whole list of styles, before it hands anything over. A few
kilobytes of empty cells can take a gigabyte that way, while counting them takes no memory.
"""

import io
from contextlib import suppress
from typing import IO, Any
from xml.parsers import expat
from zipfile import ZipFile

MAX_IN_A_RECORD = 100_000
"""XML elements in one row or shared text. Excel's widest row has 16,384 cells."""
MAX_RECORDS = 4 * 2**20
MAX_OUTSIDE_RECORDS = 200_000
"""Styles, links, merged ranges and the like, in all parts together. These stay in memory."""

_RECORDS = {"row", "si"}


class OversizedError(Exception):
    """The message says what the workbook has too much of."""


class WorkbookArchive(ZipFile):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._measured: set[str] = set()
        self._records = self._outside = self._inside = self._depth = 0

    def open(self, name: Any, *args: Any, **options: Any) -> IO[bytes]:
        if name not in self._measured:
            self._measured.add(name)
            self._depth = 0
            parser = expat.ParserCreate()
            parser.StartElementHandler, parser.EndElementHandler = self._enter, self._leave
            # Whether a part should have been XML is for openpyxl to say.
            with super().open(name) as part, suppress(expat.ExpatError):
                parser.ParseFile(part)
        return super().open(name, *args, **options)

    def _enter(self, tag: str, _attributes: object) -> None:
        if self._depth:
            self._depth += 1
            self._inside += 1
            if self._inside > MAX_IN_A_RECORD:
                raise OversizedError("a row that is wider than Excel allows")
        elif tag.rpartition(":")[2] in _RECORDS:
            self._depth, self._inside = 1, 0
            self._records += 1
            if self._records > MAX_RECORDS:
                raise OversizedError("too many rows")
        else:
            self._outside += 1
            if self._outside > MAX_OUTSIDE_RECORDS:
                raise OversizedError("too many styles, links or merged cells")

    def _leave(self, _tag: str) -> None:
        if self._depth:
            self._depth -= 1
