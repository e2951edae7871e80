import shutil

import pytest

from scoring.errors import InputError
from scoring.example import AGENTS
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.runner import interleave, run_many, run_scenario
from tests.support.scenarios import RUBRIC, example, python_agent, wren, write_agent

SERVICE = {"kind": "http", "url": "http://127.0.0.1:8001/respond"}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(AGENTS, tmp_path / "agents")


def saying(folder, text):
    return python_agent(folder, f"def respond(turns, context):\n    return {text!r}")


def test_moving_or_renaming_an_agent_keeps_its_identity(copy):
    renamed = (copy / "v2.yaml").rename(copy / "new.yaml")
    renamed.write_text(renamed.read_text() + "# A comment\nname: other\n")
    assert load_agent(renamed).identity == wren("v2").identity != wren("v1").identity


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("wren/times.py", "X = 1"),
        ("rules/v2.yaml", "x: 1"),
        ("v2.yaml", "model: m"),
        ("v2.yaml", "revision: b"),
    ],
)
def test_any_change_to_code_rules_or_settings_is_a_new_identity(copy, file, line):
    (copy / file).write_text(f"{(copy / file).read_text()}{line}\n")
    assert load_agent(copy / "v2.yaml").identity != wren("v2").identity


def test_code_behind_a_linked_folder_is_part_of_the_identity(copy, tmp_path):
    package = (copy / "wren").rename(tmp_path / "elsewhere")
    (copy / "wren").symlink_to(package)
    (package / "loop").symlink_to(copy)
    assert load_agent(copy / "v2.yaml").identity == wren("v2").identity
    (package / "times.py").write_text("")
    assert load_agent(copy / "v2.yaml").identity != wren("v2").identity


def test_reading_an_agent_file_runs_none_of_its_code(tmp_path):
    agent = python_agent(tmp_path, "raise RuntimeError('imported')")
    with pytest.raises(InputError, match="cannot import bot:respond: RuntimeError: imported"):
        run_scenario(example("question-hours"), agent, rubric=RUBRIC)


def test_two_checkouts_with_the_same_module_names_run_side_by_side(tmp_path):
    agents = {name: saying(tmp_path / name, name) for name in ("old", "new")}
    runs = run_many(interleave([example("question-hours")], agents), rubric=RUBRIC)
    assert [made.call.turns[1].text for made in runs] == ["old", "new"]


def test_edited_code_is_imported_again_and_never_runs_under_its_old_identity(tmp_path):
    scenario = example("question-hours")
    before = saying(tmp_path, "one")
    run_scenario(scenario, before, rubric=RUBRIC)
    after = saying(tmp_path, "two")
    assert run_scenario(scenario, after, rubric=RUBRIC).call.turns[1].text == "two"
    with pytest.raises(InputError, match="the code changed"):
        run_scenario(scenario, before, rubric=RUBRIC)


def test_a_services_revision_comes_from_the_environment(tmp_path, monkeypatch):
    path = write_agent(tmp_path, **SERVICE, revision="${SHA}", headers={"Authorization": "hush"})
    agents = []
    for sha in ("abc", "def"):
        monkeypatch.setenv("SHA", sha)
        agents.append(load_agent(path))
    assert agents[0].revision == "abc"
    assert agents[0].identity != agents[1].identity
    assert "hush" not in str(agents[0].describe())


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kind": "shell"}, "kind: give one of python, http, claude"),
        (SERVICE, "give `revision`"),
        (SERVICE | {"revision": "${CALLQA_UNSET}"}, "set the environment variable CALLQA_UNSET"),
        (SERVICE | {"code": ["missing"]}, "does not exist"),
        ({"kind": "python", "respond": "bot.py"}, "respond: name a function as"),
        ({"kind": "python", "respond": "absent:respond"}, "no module absent"),
        ({"kind": "claude", "model": "m", "prompt": "absent.md"}, "cannot read absent.md"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, keys, cause):
    with pytest.raises(InputError, match=f"agent.yaml: .*{cause}"):
        load_agent(write_agent(tmp_path, **keys))


READS_DATA = """
from pathlib import Path

HERE = Path(__file__).parent
PRICES = (HERE / "prices.json").read_text()
NOTES = HERE / "notes"
LOG = "seen.txt"

def respond(turns, context):
    return PRICES + f"{context.seed}.csv"[:0]
"""


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("prices.json", True),
        ("notes/hours.md", True),
        ("monday.csv", True),
        ("menu.txt", True),
        ("shop/stock.db", True),
        ("shop/debug.log", False),
        ("seen.txt", False),
        ("gate.xml", False),
        ("README.md", False),
    ],
)
def test_the_data_that_an_agent_reads_is_part_of_its_identity(tmp_path, file, counts):
    for name in (file, "prices.json", "shop/__init__.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")
    before = python_agent(tmp_path, READS_DATA, settings={"menu": "menu.txt"}, outputs=["seen.*"])
    (tmp_path / file).write_text("2")

    assert (load_agent(before.path).identity != before.identity) == counts


def test_changed_data_is_read_again(tmp_path):
    for price in ("89", "99"):
        (tmp_path / "prices.json").write_text(price)
        made = run_scenario(
            example("question-hours"), python_agent(tmp_path, READS_DATA), rubric=RUBRIC
        )
        assert made.call.turns[1].text == price


def test_another_version_in_the_same_folder_is_not_part_of_the_identity(copy):
    (copy / "rules/v1.yaml").write_text("x: 1")
    (copy / "hasty.yaml").unlink()
    (copy / "rules/hasty.yaml").unlink()
    assert load_agent(copy / "v2.yaml").identity == wren("v2").identity
