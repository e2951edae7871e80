"""None of these tests has a database."""

import json
import threading

import pytest
from django.core.management import CommandError, call_command

from scoring.score import build_scorecard
from tests.support.messages_server import fails, says, verdict

SPARSE = "tests/fixtures/vendors/elevenlabs_sparse_nulls.json"


@pytest.fixture
def score(capsys):
    def score(*arguments):
        try:
            call_command("score_calls", *map(str, arguments))
            status = 0
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return score


def line(call_id, said="Goodbye."):
    turns = [{"speaker": "caller", "text": f"I am {call_id}"}, {"speaker": "agent", "text": said}]
    return json.dumps({"id": call_id, "turns": turns, "tool_calls": []})


def calls_file(tmp_path, *lines):
    path = tmp_path / "calls.jsonl"
    path.write_text("\n".join(lines))
    return path


def cards(printed):
    return [json.loads(text) for text in printed.splitlines()]


def test_a_crashing_check_leaves_one_call_incomplete(score, tmp_path, monkeypatch):
    def build(call, *args, **kwargs):
        return 1 / 0 if call.id == "odd" else build_scorecard(call, *args, **kwargs)

    monkeypatch.setattr("qa.management.commands.score_calls.build_scorecard", build)
    path = calls_file(tmp_path, line("odd"), line("fine"))
    assert [card["status"] for card in cards(score(path, "--json")[1])] == ["incomplete", "scored"]
    assert "A check crashed" in score(path)[1]


def test_scorecard_shows_the_cap_and_the_turn_it_cites(score):
    status, printed, _ = score(SPARSE, "--rubric", "scoring/example/rubric.yaml")
    assert status == 0
    assert "False confirmation (accuracy, cap 40)" in printed
    assert "turn 5, agent: I have you down for tomorrow morning." in printed


def test_bad_record_is_reported_and_the_others_are_scored(score, tmp_path):
    path = calls_file(tmp_path, line("a"), "{oops", line("b"))
    status, printed, notes = score(path, tmp_path / "absent.json", "--json")
    assert (status, [card["call_id"] for card in cards(printed)]) == (2, ["a", "b"])
    assert f"{path}, line 2: not valid JSON" in notes
    assert "absent.json: cannot be read" in notes


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_control_characters_never_reach_the_terminal(score, tmp_path, options):
    noise = "\x1b[2J\x9b31m\x07\u202e\r"
    path = calls_file(tmp_path, line(f"a{noise}b", f"You are booked. {noise}"))
    _, printed, _ = score(path, *options)
    assert "[2J" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--judge", "claude"), "needs ANTHROPIC_API_KEY"),
        (("--rubric", "florist"), "one of: general"),
        (("--concurrency", "0"), "from 1 to"),
        (("--judge", "local", "--batch"), "are for --judge claude"),
    ],
)
def test_what_cannot_work_exits_2_and_says_why(score, options, cause):
    with pytest.raises(CommandError, match=cause) as caught:
        score(SPARSE, *options)
    assert caught.value.returncode == 2


def test_claude_is_asked_about_several_calls_at_once_and_order_is_kept(
    score, tmp_path, messages_server
):
    together = threading.Barrier(3, timeout=20)

    def respond(request):
        together.wait()
        return fails(529) if "I am b" in request["messages"][0]["content"] else says(verdict())

    messages_server.respond = respond
    _, printed, notes = score(calls_file(tmp_path, *map(line, "abc")), "--json")
    statuses = [(card["call_id"], card["status"]) for card in cards(printed)]
    assert statuses == [("a", "scored"), ("b", "incomplete"), ("c", "scored")]
    assert "2 scored, 1 incomplete" in notes
    assert "Cost $0.0080" in notes


def test_batch_leaves_out_calls_that_records_settle(score, tmp_path, messages_server):
    messages_server.respond = lambda request: says(verdict(not_scorable="spam"))
    path = calls_file(tmp_path, '{"id": "empty", "turns": []}', line("a"))
    _, printed, _ = score(path, "--batch", "--json")
    assert [card["status"] for card in cards(printed)] == ["scored", "not_scorable"]
    assert [len(batch) for batch in messages_server.batches.values()] == [1]


def test_estimate_needs_no_key(score):
    status, printed, _ = score(SPARSE, "--estimate", "--json")
    assert status == 0
    assert 0.01 < json.loads(printed)["cost_usd"] < 0.1
