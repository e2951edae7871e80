import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from qa.agents.services import create_agent
from qa.calls import file_reader
from qa.calls.models import Call
from scoring.example import RUBRIC_FILE
from tests.support.calls import LINES, booking, false_booking, store


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def write(path, *lines):
    path.write_text(
        "\n".join(line if isinstance(line, str) else json.dumps(line.to_json()) for line in lines)
    )
    return path


def test_an_import_stores_and_scores_and_a_second_changes_nothing(agent, tmp_path):
    path = write(tmp_path / "calls.jsonl", booking("a"), false_booking("b"))
    assert run("import_calls", path) == f"{path}: 2 imported\nAgent default: 2 scored.\n"
    assert "0 imported, 2 already stored" in run("import_calls", path)


def test_a_bad_record_is_named_and_the_good_ones_kept(agent, tmp_path, capsys):
    path = write(tmp_path / "calls.jsonl", booking("a"), '{"id": "b", "turns": 3}', booking("c"))
    with pytest.raises(SystemExit, match="2"):
        run("import_calls", path)
    assert "calls.jsonl, line 2" in capsys.readouterr().err
    assert Call.objects.filter(status="scored").count() == 2


def test_a_conflict_fails_the_import(agent, tmp_path, capsys):
    path = write(tmp_path / "calls.jsonl", booking(), booking(lines=LINES[::-1]))
    with pytest.raises(SystemExit, match="2"):
        run("import_calls", path)
    assert "a different call is already stored" in capsys.readouterr().err


def test_the_audit_rate_is_set_for_one_import(agent, tmp_path):
    path = write(tmp_path / "calls.jsonl", booking())
    with pytest.raises(CommandError, match="0 to 1"):
        run("import_calls", path, "--audit-rate", 50)
    run("import_calls", path, "--audit-rate", 1)
    assert Call.objects.get(drawn_for_audit=True).audit_probability == 1


def test_an_export_imports_back_as_the_same_calls_and_scorecards(agent, tmp_path):
    store(false_booking(metadata={"queue": "north"}))
    path = write(tmp_path / "export.jsonl", run("export_calls"))
    assert json.loads(path.read_text())["scorecard"]["caps"][0]["criterion"] == "false_confirmation"
    assert "1 already stored" in run("import_calls", path)

    create_agent(slug="copy", name="Copy", rubric_text=RUBRIC_FILE.read_text())
    run("import_calls", path, "--agent", "copy")
    assert run("export_calls", "--agent", "copy") == path.read_text()


def test_an_exported_cell_is_never_a_formula(agent):
    store(booking("=1+1"))
    (row,) = csv.DictReader(io.StringIO(run("export_calls", "--format", "csv")))
    assert (row["call_id"], row["caller"], row["score"]) == ("'=1+1", "'+15125550142", "100.0")


@pytest.mark.parametrize("threshold", [0, 10**9], ids=["another process", "this process"])
def test_a_file_is_read_whole_in_order_and_without_cards(threshold, tmp_path, monkeypatch):
    monkeypatch.setattr(file_reader, "WORTH_A_PROCESS_BYTES", threshold)
    turns = [{"speaker": "caller", "text": "My card is 4111 1111 1111 1111."}]
    lines = [json.dumps({"id": f"c-{n}", "turns": turns}) for n in range(file_reader.PART + 1)]
    path, progress = tmp_path / "calls.jsonl", []
    path.write_text("\n".join([*lines, "{broken"]))
    *calls, bad = file_reader.clean_records(path, agent_speaker="", progress=progress.append)
    assert [call.id for call in calls] == [f"c-{n}" for n in range(len(lines))]
    assert {call.turns[0].text for call in calls} == {"My card is [card removed]."}
    assert (bad.position, progress[-1]) == (f"line {len(lines) + 1}", path.stat().st_size)
