import io
import json

import openpyxl
import pytest

from scoring.call import MAX_TURNS
from scoring.errors import InputError
from scoring.formats import BadRecord, files, read_call, read_calls

RECORD = {
    "id": "c-1",
    "started_at": "2026-07-14T16:00:00Z",
    "turns": [
        {"speaker": "caller", "text": "Soy Inés.", "at_s": 0},
        {"speaker": "agent", "text": "Booked, at eight.", "at_s": 64.5, "latency_ms": 820},
    ],
}
CALL = read_call(RECORD)
LINE = json.dumps(RECORD, ensure_ascii=False)
PRETTY = json.dumps(RECORD, indent=2)


def read(content, name="calls", **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read_calls(io.BytesIO(data), name, **options))


@pytest.mark.parametrize(
    "content",
    [
        f"{LINE}\n{LINE}",
        f"\r\n{LINE}\r\n\r\n{LINE}\r\n",
        f"\ufeff{LINE}\n\ufeff{LINE}\n",
        f"{LINE}\r\n{LINE}".encode("utf-16"),
        f"[{LINE}, {LINE}]",
        f"[\n{LINE},\n{LINE}\n]",
        f"[{LINE},\n{LINE}\n]",
        f'{{"calls": [\n{LINE},\n{LINE}\n]}}',
        f"{PRETTY}\n{PRETTY}",
    ],
)
def test_json_reads_the_same_however_it_is_saved(content):
    assert read(content) == [CALL, CALL]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:40].encode(), "not valid JSON"),
        (b'{"id": "x"}', "no conversation found"),
        (b'{"turns": [{"speaker": "dog", "text": "Woof"}]}', "turns[1].speaker 'dog'"),
        (b'{"turns": [{"speaker": "agent", "words": "Hi"}]}', "turns[1].text"),
        (b'{"turns": [], "started_at": "01/02/2026"}', "could be 2 January or 1 February"),
        (b'{"turns": [], "started_at": "0001-01-01T00:00:00Z"}', "not the time of a call"),
        (b'{"messages": [' + b'{"role":"tool","content":1},' * 20_001 + b"1]}", "at most 20000"),
        (LINE.encode("cp1252"), "not UTF-8"),
        (b"[" * 100_000, "nested more than"),
        (b'{"turns": [], "metadata": ' + b'{"a":' * 99 + b"1" + b"}" * 100, "nested more than"),
        (b'{"turns": [], "id": ' + b"9" * 5000 + b"}", "too many digits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_line_is_named_and_its_neighbours_are_kept(line, cause):
    first, bad, last = read(b"\n".join([LINE.encode(), line, LINE.encode()]))
    assert first == last == CALL
    assert str(bad).startswith("calls, line 2: ")
    assert cause in bad.cause


def test_broken_first_line_does_not_lose_the_file():
    bad, call = read(f"{LINE[:40]}\n{LINE}")
    assert (bad.position, call) == ("line 1", CALL)


def test_bad_record_of_an_array_is_counted_from_one():
    call, bad = read(f"[{LINE}, 7]")
    assert (call, bad.position) == (CALL, "record 2")


@pytest.mark.parametrize("content", ["", " \n", "[]", "call_id,speaker,text\n"])
def test_file_with_nothing_in_it_is_a_bad_record(content):
    assert read(content) == [BadRecord("calls", "", "holds no calls")]


def test_json_lines_are_read_as_they_are_needed():
    file = io.BytesIO(f"{LINE}\n".encode() * 20_000)
    assert next(read_calls(file)) == CALL
    assert file.tell() < 100_000


@pytest.mark.parametrize("content", [f"{LINE}\n" * 200, json.dumps([RECORD] * 200)], ids=len)
def test_progress_climbs_to_the_size_of_the_file(content):
    seen = []
    read(content, progress=seen.append)
    assert len(seen) > 2
    assert seen == sorted(seen)
    assert seen[-1] == len(content.encode())


def test_line_over_the_limit_is_refused_alone(monkeypatch):
    monkeypatch.setattr(files, "MAX_JSON_CHARACTERS", 1000)
    first, bad, last = read(f"{LINE}\n{'x' * 5000}\n{LINE}")
    assert (first, bad.position, last) == (CALL, "line 2", CALL)
    assert "in one piece" in bad.cause


@pytest.mark.parametrize("key", ["turns", "messages"])
def test_too_many_turns_are_refused(key):
    with pytest.raises(InputError, match="over 5,000 turns"):
        read_call({key: [{"role": "user", "content": "Hi"}] * (MAX_TURNS + 1)})


def test_nul_and_lone_surrogate_do_not_lose_the_call():
    (call,) = read('{"id": "c", "turns": [{"speaker": "agent", "text": "a\\u0000b\\ud83d"}]}')
    assert call.turns[0].text == "a\ufffdb\ufffd"


@pytest.mark.parametrize(
    "started", [1784044800, 1784044800000, "2026-07-14 16:00", "14 July 2026 11:00 AM -0500"]
)
def test_usual_spellings_give_the_same_call(started):
    turns = [
        {"Role": "Customer", "Content": "Soy Inés.", "atS": "0"},
        {"speaker": " BOT", "text": "Booked, at eight.", "at_s": 64.5, "latency_ms": 820.4},
    ]
    assert (
        read_call({"Call ID": " c-1", "startedAt": started, "Turns": turns, "intent": ""}) == CALL
    )


def test_entries_that_are_not_turns_leave_tool_calls_where_they_were():
    said = [
        ("system", "Be kind"),
        ("caller", "Hi"),
        ("agent", " "),
        ("agent", None),
        ("agent", "Hi"),
    ]
    call = read_call(
        {
            "turns": [{"speaker": speaker, "text": text} for speaker, text in said],
            "tool_calls": [{"name": "a", "after_turn": position} for position in (1, 2, 4, 5)],
        }
    )
    assert [tool.after_turn for tool in call.tool_calls] == [0, 1, 1, 2]


def test_missing_tool_calls_differ_from_none_made():
    assert CALL.tool_calls is None
    assert read_call(RECORD | {"tool_calls": []}).tool_calls == ()


@pytest.mark.parametrize(
    "content",
    [
        "call_id,speaker,text,at_s,latency_ms,started_at\n"
        'c-1,caller,Soy Inés.,0,,2026-07-14T16:00Z\nc-1,agent,"Booked, at eight.",64.5,820,\n',
        "July calls\r\n\r\nConversation ID;Turn;Role;Message;Time;Latency (ms);Date\r\n"
        "c-1;2;Bot;Booked, at eight.;64,5;820;14.07.2026 16:00\r\n"
        "c-1;1;User;Soy Inés.;0:00;;14.07.2026 16:00\r\n".encode("cp1252"),
        "id\tspeaker\ttext\ttimestamp\tlatency_ms\n"
        "c-1\tcustomer\tSoy Inés.\t2026-07-14 16:00:00\t\n"
        "\tassistant\tBooked, at eight.\t2026-07-14 16:01:04.5\t820\n".encode("utf-16"),
    ],
)
def test_table_with_a_row_a_turn_gives_the_same_call(content):
    assert read(content) == [CALL]


def test_workbook_with_tool_rows():
    book = openpyxl.Workbook()
    for row in (
        ["Call ID", "Speaker", "Text", "Tool name", "Arguments", "Result"],
        [1042, "caller", "Book me in."],
        [1043, "caller", "Hello?"],
        [1042, "tool", None, "create_job", '{"day": 15}', "Error: full"],
    ):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    first, second = read(saved.getvalue())
    (tool,) = first.tool_calls
    assert (first.id, tool.after_turn, tool.arguments, tool.status) == (
        "1042",
        1,
        {"day": 15},
        "error",
    )
    assert second.tool_calls == ()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("b,1,dog,Woof,", '"dog" is not one of'),
        ("b,1,agent,Hi,\nb,1,agent,Hello,", "comes twice in one call"),
        ("b,1,agent,Hi,v1\nb,2,caller,Hi,v2", "differs from an earlier row"),
        ("b,1,agent,Hi,\nb,2,caller,Hi,\n,3,agent,Bye,", "Fill in the id"),
    ],
)
def test_bad_row_loses_only_its_own_call(rows, cause):
    good, bad = read(f"call_id,turn,speaker,text,agent_version\na,1,agent,Hi,\n{rows}")
    assert good.id == "a"
    assert bad.position.startswith(f"line {3 + rows.count(chr(10))}, column")
    assert cause in bad.cause


def test_unquoted_comma_or_no_words_loses_only_that_call():
    split, silent, good = read("call_id,speaker,text\na,agent,Hi, Jo\nb,agent,\nc,agent,Hi\n")
    assert (split.position, "Put quotes around" in split.cause) == ("line 2", True)
    assert ("blank on every row" in silent.cause, good.id) == (True, "c")


@pytest.mark.parametrize("latency", ["2820 ms", '"2,820"', "2820.4"])
def test_numbers_may_carry_their_unit(latency):
    (call,) = read(f"call_id,speaker,text,at_s,latency_ms\na,agent,Hi,4.5 s,{latency}")
    assert (call.turns[0].at_s, call.turns[0].latency_ms) == (4.5, 2820)


def test_json_from_a_data_frame_reads_as_meant():
    turn = {"speaker": "agent", "text": "Hi", "latency_ms": float("nan")}
    (call,) = read(json.dumps({"id": 41.0, "duration_s": "n/a", "turns": [turn]}))
    assert (call.id, call.duration_s, call.turns[0].latency_ms) == ("41", None, None)


def test_table_without_our_columns_says_which():
    (bad,) = read("who,said\nagent,Hi\n")
    assert str(bad).startswith("calls: has no column named call_id")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,agent,Hi,1.820,", "could be 1.8200 or 1820 ms"),
        ("a,agent,Hi,,1.78404E+12", "rounded by a spreadsheet"),
        ("1.23457E+15,agent,Hi,,", "rounded by a spreadsheet"),
    ],
)
def test_a_number_that_a_spreadsheet_made_ambiguous_is_named_not_guessed(row, cause):
    (bad,) = read(f"call_id,speaker,text,latency_ms,started_at\n{row}")
    assert cause in bad.cause


def test_half_a_surrogate_pair_written_as_bytes_does_not_lose_the_call():
    (call,) = read(LINE.replace("Inés", "Inés\ud83d").encode(errors="surrogatepass"))
    assert call.turns[0].text == "Soy Inés\ufffd."


@pytest.mark.parametrize("key", ["turns", "messages"])
@pytest.mark.parametrize(
    ("lengths", "words"),
    [([100_001], "100,000 characters in one turn"), ([90_000] * 6, "500,000 characters of speech")],
)
def test_more_speech_than_any_call_has_is_refused(key, lengths, words):
    turns = [{"role": "user", "content": "a" * length} for length in lengths]
    with pytest.raises(InputError, match=words):
        read_call({key: turns})
