import shutil

import pytest
from django.core.management import CommandError, call_command

from qa.agents.services import save_rubric
from scoring.example import SCENARIOS
from tests.support.calls import booking, store


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rubric.yaml").write_text("extends: general\nname: theirs")
    (tmp_path / "scenarios").mkdir()
    shutil.copy(SCENARIOS / "book-repair.yaml", tmp_path / "scenarios")
    return tmp_path / "scenarios"


@pytest.mark.parametrize(
    ("use", "name"),
    [
        (lambda agent: None, "theirs"),
        (lambda agent: store(booking(), agent=agent), "general"),
        (lambda agent: save_rubric(agent=agent, text="extends: hotel", user=None), "hotel"),
    ],
    ids=["unused", "with a call", "with a rubric"],
)
def test_only_an_unused_agent_takes_the_rubric_beside_its_scenarios(new_agent, folder, use, name):
    use(new_agent)
    call_command("import_scenarios", folder, "--agent", "new")

    assert new_agent.current_rubric().rubric.name == name


def test_a_refused_import_leaves_the_rubric_alone(new_agent, folder):
    (folder / "bad.yaml").write_text("name: [")
    with pytest.raises(CommandError):
        call_command("import_scenarios", folder, "--agent", "new")

    assert new_agent.current_rubric().number == 1
