import io
import shutil

import pytest
from django.core.management import CommandError, call_command

from qa.agents.services import create_agent
from qa.scenarios import lifecycle
from qa.scenarios.edits import edit_scenario
from qa.scenarios.models import Scenario
from qa.scenarios.under_test import baseline_of
from scoring.example import AGENTS, SCENARIOS
from scoring.scenarios.files import load_scenarios

pytestmark = pytest.mark.django_db
NAMES = ("book-repair", "question-hours", "reschedule-right-visit")


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name in NAMES:
        shutil.copy(SCENARIOS / f"{name}.yaml", tmp_path / "in")
    return tmp_path / "in"


def test_files_and_states_survive_an_export_and_an_import(folder, tmp_path):
    assert run("import_scenarios", folder) == "Scenarios: 3 added. They are: 3 protected.\n"
    first, second, _ = Scenario.objects.all()
    lifecycle.quarantine(scenario=first, reason="Flaky", days=3, user=None)
    lifecycle.retire(scenario=second, reason="Obsolete", user=None)
    run("export_scenarios", tmp_path / "a")
    create_agent(slug="other", name="Other")
    run("import_scenarios", tmp_path / "a", "--agent", "other")
    run("export_scenarios", tmp_path / "b", "--agent", "other")

    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a")["book-repair.yaml"] == contents(folder)["book-repair.yaml"]
    assert [item.name for item in load_scenarios(tmp_path / "a")] == [NAMES[0], NAMES[2]]
    assert Scenario.objects.get(agent__slug="other", name=NAMES[0]).quarantine_reason == "Flaky"


def test_importing_again_adds_a_version_only_to_what_changed(folder):
    run("import_scenarios", folder)
    with (folder / "book-repair.yaml").open("a") as file:
        file.write("# A comment.\n")

    assert "2 unchanged, 1 updated" in run("import_scenarios", folder)
    assert list(Scenario.objects.values_list("version", flat=True)) == [2, 1, 1]


def test_one_bad_file_refuses_the_folder(folder):
    with (folder / "reschedule-right-visit.yaml").open("a") as file:
        file.write("  never_fires: [rudeness]\n")

    with pytest.raises(CommandError, match=r"right-visit\.yaml.*no criterion rudeness"):
        run("import_scenarios", folder)
    assert not Scenario.objects.exists()


def test_an_export_follows_a_rename_and_never_overwrites_an_edit(folder):
    run("import_scenarios", folder)
    scenario = Scenario.objects.get(name="book-repair")
    edit_scenario(scenario=scenario, text=scenario.text.replace("book-repair", "fix"), user=None)
    run("export_scenarios", folder)
    assert {item.name for item in load_scenarios(folder)} == {"fix", *NAMES[1:]}

    with (folder / "fix.yaml").open("a") as file:
        file.write("# Mine.\n")
    with pytest.raises(CommandError, match="changes that are not stored"):
        run("export_scenarios", folder)
    assert (folder / "fix.yaml").read_text().endswith("# Mine.\n")


def test_an_export_loses_no_scenario_to_a_file_that_bears_anothers_name(folder):
    run("import_scenarios", folder)
    file = folder / "book-repair.yaml"
    file.write_text(file.read_text().replace("book-repair", "fix"))
    run("import_scenarios", folder)
    run("export_scenarios", folder)
    assert {item.name for item in load_scenarios(folder)} == {"fix", *NAMES}


def test_a_baseline_sorts_the_files_and_the_stored_suite_runs(folder, agent):
    assert "2 protected, 1 open" in run(
        "import_scenarios", folder, "--baseline", AGENTS / "v1.yaml"
    )
    assert baseline_of(agent).name == "v1"

    assert "3 passed" in run("run_scenarios", "--candidate", AGENTS / "v2.yaml", "--records-only")
    assert agent.under_test.get(name="v2").runs.count() == 3
    with pytest.raises(CommandError, match="Promote a release"):
        run("register_agent", AGENTS / "v2.yaml", "--baseline")


def test_an_empty_stored_suite_is_not_a_pass():
    with pytest.raises(CommandError, match="no stored suite"):
        run("run_scenarios", "--candidate", AGENTS / "v2.yaml")
