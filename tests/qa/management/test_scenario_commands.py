import json
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def suite(tmp_path, capsys):
    call_command("copy_example", str(tmp_path / "my suite"))
    capsys.readouterr()
    return tmp_path / "my suite"


def run_scenarios(suite, version, *options):
    agent = suite / "agents" / f"{version}.yaml"
    call_command("run_scenarios", str(suite / "scenarios"), f"--candidate={agent}", *options)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_passing_suite_exits_0(suite, capsys):
    run_scenarios(suite, "v2", "--runs=2")
    assert "48 runs: 48 passed, 0 failed, 0 errors." in capsys.readouterr().out


def test_a_failure_exits_1_and_shows_expected_beside_actual(suite, capsys):
    with pytest.raises(SystemExit, match="1"):
        run_scenarios(suite, "v1")
    output = capsys.readouterr().out
    assert "expected  exactly reschedule_appointment(appointment_id=990301" in output
    assert "actual    reschedule_appointment(appointment_id=990300" in output


def test_a_run_that_cannot_be_scored_exits_3(suite):
    edit(suite / "scenarios/book-declined.yaml", "  writes:\n    exactly: []\n", "")
    with pytest.raises(SystemExit, match="3"):
        run_scenarios(suite, "v2", "--records-only")


def test_the_copy_runs_its_own_code_and_rubric_with_no_database(suite, pytestconfig, monkeypatch):
    monkeypatch.setenv("CALLQA_DATA_DIR", str(suite / "data"))
    edit(suite / "rubric.yaml", "name: juniper-creek", "name: mine")
    edit(
        suite / "agents/wren/agent.py", 'GOODBYE = "Thank you', 'print("noise")\nGOODBYE = "Cheers'
    )
    command = [sys.executable, pytestconfig.rootpath / "manage.py", "run_scenarios", "--json"]
    command += ["scenarios/book-repair.yaml", "--candidate", "agents/v2.yaml"]
    report = json.loads(subprocess.run(command, cwd=suite, capture_output=True, check=True).stdout)
    [run] = report["runs"]
    assert report["status"] == "passed"
    assert run["call"]["turns"][-1]["text"].startswith("Cheers")
    assert run["scorecard"]["rubric"].startswith("mine@")
    assert not list(suite.rglob("PG_VERSION"))


def test_copying_again_overwrites_nothing(suite):
    (suite / "rubric.yaml").write_text("mine")
    with pytest.raises(CommandError, match="already exists") as error:
        call_command("copy_example", str(suite))
    assert error.value.returncode == 2
    assert (suite / "rubric.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("version", "option", "cause"),
    [("v2", "--runs=0", "--runs must be from 1"), ("v9", "--json", "cannot read v9.yaml")],
)
def test_bad_input_exits_2(suite, version, option, cause):
    with pytest.raises(CommandError, match=cause) as error:
        run_scenarios(suite, version, option)
    assert error.value.returncode == 2
