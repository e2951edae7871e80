"""The commands that work on a file or typed counts. None of these tests has a database."""

import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            call_command(*map(str, arguments))
            code = 0
        except SystemExit as stop:
            code = stop.code
        return code, capsys.readouterr().out

    return run


def write(path, *lines):
    path.write_text("\n".join(lines))
    return path


def recorded(tmp_path, candidate, runs=12):
    rows = ["book,baseline,90,", f"book,candidate,{candidate}"] * runs
    return write(tmp_path / "runs.csv", "scenario,side,score,cap", *rows)


def test_verify_fix_gives_a_verdict_and_a_sentence(run):
    arguments = "verify_fix", "--before", "60/200", "--after", "2/30"
    assert run(*arguments)[1].startswith("VERIFIED\nThe fix worked")
    assert json.loads(run(*arguments, "--json")[1])["verdict"] == "verified"


def test_calibrate_judges_a_file_of_pairs_against_the_limit(run, tmp_path):
    cells = ["fail,fail"] * 45 + ["pass,fail"] * 15 + ["fail,pass"] * 5 + ["pass,pass"] * 135
    rows = (f"{n},loop,{cell}" for n, cell in enumerate(cells))
    pairs = write(tmp_path / "pairs.csv", "call_id,criterion,human,judge", *rows)
    loop = json.loads(run("calibrate", "--pairs", pairs, "--json")[1])["criteria"]["loop"]
    assert [loop[key] for key in ("tp", "fp", "fn", "tn")] == [45, 15, 5, 135]
    assert loop["false_pass_upper"] == pytest.approx(0.198833, abs=1e-6)
    assert loop["status"] == "not_enough_evidence"
    assert "within the 20% limit" in run("calibrate", "--pairs", pairs, "--limit", 0.2)[1]


@pytest.mark.parametrize(
    ("candidate", "runs", "code"), [(90, 4, 0), (50, 12, 1), (50, 4, 3), (90, 0, 3)]
)
def test_the_gates_exit_code_is_its_verdict(run, tmp_path, candidate, runs, code):
    assert run("release_gate", "--recorded", recorded(tmp_path, candidate, runs))[0] == code


def test_a_named_cap_takes_its_level_from_the_rubric(run, tmp_path):
    path = recorded(tmp_path, "90,invented_price")
    _, output = run("release_gate", "--recorded", path, "--rule", "baseline", "--json")
    assert json.loads(output)["scenarios"][0]["candidate"] == 50


def test_the_gate_takes_thresholds_and_writes_reports(run, tmp_path):
    lenient = write(tmp_path / "gate.yaml", "confirm: {suite_points: 5}")
    arguments = "release_gate", "--recorded", recorded(tmp_path, 87)
    assert run(*arguments, "--junit", tmp_path / "out/gate.xml")[0] == 1
    assert run(*arguments, "--thresholds", lenient, "--markdown", tmp_path / "gate.md")[0] == 0
    assert 'failures="1"' in (tmp_path / "out/gate.xml").read_text()
    assert (tmp_path / "gate.md").read_text().startswith("## PASS")


def test_recorded_runs_get_a_deciding_round_only_on_request(run, tmp_path):
    capped = {"baseline": range(10, 12), "candidate": range(8, 16)}
    rows = (
        f"gas,{side},90,{40 if n in capped[side] else ''},yes" for side in capped for n in range(70)
    )
    path = write(tmp_path / "runs.csv", "scenario,side,score,cap,safety_critical", *rows)
    assert run("release_gate", "--recorded", path)[0] == 3
    assert run("release_gate", "--recorded", path, "--deciding-round")[0] == 0


def test_bad_input_exits_2_with_its_cause(tmp_path):
    typo = write(tmp_path / "gate.yaml", "confirm: {suite_point: 5}")
    for arguments, cause in [
        (["verify_fix", "--before", "200/60", "--after", "0/15"], "more failures than calls"),
        (["calibrate", "--pairs", tmp_path / "none.csv"], "cannot be read"),
        (["calibrate", "--pairs", typo, "--limit", "10"], "between 0 and 1"),
        (["release_gate", "--recorded", typo, "--thresholds", typo], "confirm.suite_point"),
    ]:
        with pytest.raises(CommandError, match=cause) as caught:
            call_command(*map(str, arguments))
        assert caught.value.returncode == 2


def test_a_name_that_the_terminal_cannot_show_does_not_turn_a_pass_into_a_crash(
    tmp_path, pytestconfig
):
    path = tmp_path / "runs.csv"
    path.write_bytes(
        ("scenario,side,score\n" + "予約,baseline,90\n予約,candidate,90\n" * 4).encode()
    )
    result = subprocess.run(
        [sys.executable, pytestconfig.rootpath / "manage.py", "release_gate", "--recorded", path],
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (result.returncode, result.stdout[:4]) == (0, b"PASS")
