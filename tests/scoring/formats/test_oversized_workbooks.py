import io
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from scoring.errors import InputError
from scoring.formats import sheets, workbook_archive

SHEET = "xl/worksheets/sheet1.xml"


def workbook(part, before, extra):
    """A table of one row, with `extra` XML in one of its parts."""
    book, plain, padded = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["id"])
    book.active.append(["c-1"])
    book.save(plain)
    with ZipFile(plain) as source, ZipFile(padded, "w", ZIP_DEFLATED) as target:
        assert before in source.read(part).decode()
        for name in source.namelist():
            text = source.read(name).decode()
            target.writestr(name, text.replace(before, extra + before) if name == part else text)
    return padded.getvalue()


def lines(data):
    return list(sheets.open_sheet(data, "calls.xlsx", lambda cells: "id" in cells).lines)


def test_a_very_wide_row_is_refused_before_it_fills_memory():
    data = workbook(SHEET, "</sheetData>", f"<row>{'<c/>' * 1_000_000}</row>")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"calls\.xlsx has a row that is wider than Excel"):
            lines(data)
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_a_row_that_is_formatted_to_excels_last_column_is_read():
    assert lines(workbook(SHEET, "</sheetData>", f"<row>{'<c/>' * 16_384}</row>")) == [(2, ["c-1"])]


@pytest.mark.parametrize(
    ("part", "before", "each", "cause"),
    [
        ("xl/styles.xml", "</cellXfs>", "<xf/>", "too many styles"),
        (SHEET, "</sheetData>", "<c/>", "too many styles"),
        (SHEET, "</sheetData>", "<row/>", "too many rows"),
        (SHEET, "</sheetData>", '<row><c r="SF3"><v>1</v></c></row>', "too many cells"),
    ],
)
def test_so_is_too_much_of_anything_else(monkeypatch, part, before, each, cause):
    monkeypatch.setattr(workbook_archive, "MAX_OUTSIDE_RECORDS", 1000)
    monkeypatch.setattr(workbook_archive, "MAX_RECORDS", 1000)
    monkeypatch.setattr(sheets, "MAX_CELLS", 10_000)
    assert lines(workbook(part, before, each))[0] == (2, ["c-1"])
    with pytest.raises(InputError, match=cause):
        lines(workbook(part, before, each * (100 if "cells" in cause else 1000)))
