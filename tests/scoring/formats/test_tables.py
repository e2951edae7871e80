import io
import json
from contextlib import suppress
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.formats import tables
from scoring.formats.tables import csv_lines, read_table

CLEAN = "call_id,score,note\nc-1,82.5,café\nc-2,70,\n"
RECORDS = [{"callId": "c-1", "score": 82.5, "note": "café"}, {"call_id": "c-2", "score": 70}]


def read(data, required=("call_id", "score"), **options):
    data = data.encode() if isinstance(data, str) else data
    return read_table(io.BytesIO(data), required=required, name="f.csv", **options)


def cell(*column):
    return read("id\tvalue\n" + "\n".join(f"1\t{text}" for text in column), ("id",)).rows[0]


def workbook(*sheets, formats=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for address, number_format in (formats or {}).items():
            sheet[address].number_format = number_format
    book.save(file)
    return file.getvalue()


SAVES = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "semicolons": "sep=;\ncall_id;score;note\nc-1;82,5;café\nc-2;70;\n",
    "title": '"July, draft\nscore export\n\n' + CLEAN,
    "spacing": ' Call ID , SCORE,Note\n c-1 , 82.5%, "café"\nc-2,70\n',
    "joined files": "call_id,score,note\nc-1,82.5,café\ncall_id,score,note\nc-2,70,\n",
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "padded with NUL": CLEAN.replace("c-1", "c-1\0"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "json": json.dumps(RECORDS, indent=2),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "excel": workbook(
        [["Notes"]],
        [["July"], [], ["Call ID", "Score", "Note"], ["c-1", 0.825, "café"], ["c-2", 70]],
        formats={"B4": "0.0%"},
    ),
}


@pytest.mark.parametrize("save", SAVES)
def test_every_usual_save_reads_like_the_clean_file(save):
    rows = [
        (r.text("call_id"), r.number("score", whole=100), r.text("note")) for r in read(SAVES[save])
    ]
    assert rows == [("c-1", 82.5, "café"), ("c-2", 70, "")]


def test_rows_know_their_line_past_titles_and_cells_of_several_lines():
    table = read('Title\n\ncall_id,score\n"a\nb",1\n\nc,oops\n')
    assert [row.line for row in table] == [4, 7]
    with pytest.raises(InputError, match=r'f\.csv, line 7, column score: "oops" is not a number'):
        table.rows[1].number("score")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        ("call_id,points\na,1", "no column named score.*found: call_id, points"),
        ("call_id,score\na,82,5", "line 2: there are 3 cells under 2 headings"),
        ('call_id,score\na,1\n"b,2\nc,3', "line 3: the row cannot be read"),
        ("call_id,score,Score\na,1,2", "differs from another column"),
        ('{"call_id": "a", "score": 1}\n{"call_id": ', "line 2.*not valid JSON"),
        ('[{"call_id": "a", "score": 1}, 4]', "item 2: expected an object"),
        ('{"a":' + "[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04 cut short", "not an Excel workbook"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx or CSV"),
        (workbook([["call_id", "score"]], [["call_id", "score"]]), "several sheets"),
    ],
    ids=range(11),
)
def test_a_broken_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / "none.csv", required=("id",))


def test_a_file_past_the_row_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="over 1 rows"):
        read(CLEAN)


def test_a_required_cell_may_be_blank_only_when_the_caller_says_so():
    with pytest.raises(InputError, match="line 2, column score: the cell is blank"):
        read("call_id,score\na,").rows[0].number("score")
    assert read("call_id,score\na,", may_be_blank=["score"]).rows[0].number("score") is None


def test_an_alias_gives_way_to_the_column_it_stands_for():
    aliases = {"id": "call_id"}
    assert read("ID,score\n7,1", aliases=aliases).rows[0].text("call_id") == "7"
    assert read("ID,call_id,score\n7,c,1", aliases=aliases).rows[0].text("call_id") == "c"


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (["0,125"], 0.125),
        (["10 %"], 0.1),
        (["1.234"], 1.234),
        (["1,234.5"], 1234.5),
        (["1.234,5"], 1234.5),
        (["1\u202f234"], 1234),
        (["1,234", "2,5"], 1.234),
        (["1,234", "2.5"], 1234),
        (["−1E-2"], -0.01),
        (["N/A"], None),
    ],
)
def test_numbers_are_read_as_typed(column, value):
    assert cell(*column).number("value") == value


def test_an_ambiguous_number_is_settled_by_its_range_or_refused():
    assert cell("82,125").number("value", high=100) == 82.125
    assert cell("1,234").integer("value") == 1234
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234"):
        cell("1,234").number("value")


@pytest.mark.parametrize("text", ["inf", "1e999", "1_000", "1,2,3", "."])
def test_what_only_looks_like_a_number_is_refused(text):
    with pytest.raises(InputError, match="not a number"):
        cell(text).number("value")


@pytest.mark.parametrize(
    "column",
    [
        ["2026-07-04T16:00:00Z"],
        ["2026-07-04 11:00:00-05:00"],
        ["2026/07/04 16:00"],
        ["04.07.2026 16:00"],
        ["July 4, 2026 4:00 PM"],
        ["4 Jul 2026 12:00 EDT"],
        ["2026-07-04 18:00 UTC+2"],
        ["Sat, 04 Jul 2026 16:00:00 GMT"],
        ["7/4/26 16:00", "7/14/26 09:00"],
        ["04/07/2026 16:00", "14/07/2026 09:00"],
        ["1783180800"],
        ["1783180800000"],
        ["46207.6666666667"],
    ],
)
def test_usual_date_spellings_give_the_same_moment(column):
    assert cell(*column).moment("value") == datetime(2026, 7, 4, 16, tzinfo=UTC)


def test_an_ambiguous_date_names_the_line_the_value_and_the_fix():
    with pytest.raises(InputError, match=r'line 2.*"01/02/2026" could be 2 January or 1 Feb.*year'):
        cell("01/02/2026").moment("value")


@pytest.mark.parametrize("text", ["16:00", "July", "12", "4 July 2026 16:00 IST", "soon"])
def test_a_partial_date_is_never_filled_in(text):
    with pytest.raises(InputError, match="not a date"):
        cell(text).moment("value")


def test_words_and_lists_are_read_as_typed():
    assert [cell(t).boolean("value") for t in ("TRUE", "y", "No", "")] == [True, True, False, None]
    assert cell(" PASS").choice("value", ("pass", "fail")) == "pass"
    assert cell("Bot").choice("value", {"bot": "agent"}) == "agent"
    assert cell("Invented Price").name("value") == "invented_price"
    assert cell("[3, 7 - 9]").integers("value") == (3, 7, 8, 9)
    with pytest.raises(InputError, match="neither yes nor no"):
        cell("maybe").boolean("value")


def test_exported_formulas_stay_text_and_numbers_stay_numbers():
    lines = list(csv_lines(["a", "b", "c", "d", "e"], [["=1+1", "+1512", "@x", -3, None]]))
    assert lines[1] == "'=1+1,'+1512,'@x,-3,\r\n"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("=+-@'\",;\n aé1").map(str.strip))
def test_exported_text_reads_back_unchanged(text):
    table = read(
        "".join(csv_lines(["id", "value"], [[1, text]])), ("id", "value"), may_be_blank=["value"]
    )
    assert table.rows[0].text("value") == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from([b"", b"id,value\n1,", b'{"id":1,"value":']),
    st.binary() | st.text('0179.,:/-+e% TZ"}\n').map(str.encode),
)
def test_any_bytes_give_values_or_a_message(start, rest):
    with suppress(InputError):
        for row in read(start + rest, ("id",)):
            for reader in (row.number, row.integer, row.integers, row.boolean, row.moment):
                with suppress(InputError):
                    assert (reader("value") in (None, ())) or row.text("value")
