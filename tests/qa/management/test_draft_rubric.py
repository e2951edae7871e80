"""None of these tests has a database."""

import json

import pytest
from django.core.management import CommandError, call_command

from scoring.rubric import parse_rubric
from tests.support.front_desk import BOOK, FIND, PROMPT, desk_call


@pytest.fixture
def files(tmp_path):
    calls = (desk_call("a", tools=[FIND]), desk_call("b", "A crown is $1,200.", tools=[BOOK]))
    for call in calls:
        (tmp_path / f"{call.id}.json").write_text(call.model_dump_json())
    (tmp_path / "prompt.txt").write_text(PROMPT, encoding="utf-16", newline="\r\n")
    return [tmp_path / "a.json", tmp_path / "b.json", "--instructions", tmp_path / "prompt.txt"]


def test_a_rubric_is_drafted_from_several_files(files, capsys):
    call_command("draft_rubric", *files, "--extends", "clinic")
    rubric = parse_rubric(capsys.readouterr().out)

    assert (rubric.name, len(rubric.tools), rubric.facts.instructions) == ("clinic", 2, PROMPT)


def test_calls_are_held_to_the_instructions_given(files, capsys):
    call_command("score_calls", *files, "--json")
    cards = map(json.loads, capsys.readouterr().out.splitlines())

    assert ["invented_price" in str(card["caps"]) for card in cards] == [True, False]


@pytest.mark.parametrize("command", ["draft_rubric", "score_calls"])
def test_instructions_that_cannot_be_read_are_refused(command, files, tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    for name, cause in (("empty.txt", "holds no text"), ("absent.txt", "cannot be read")):
        with pytest.raises(CommandError, match=cause):
            call_command(command, files[0], "--instructions", tmp_path / name)
