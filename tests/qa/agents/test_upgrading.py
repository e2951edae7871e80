from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps

from qa.agents.judges import current_judge
from qa.agents.services import create_agent
from qa.fixes.models import Fix
from qa.scenarios.edits import create_scenario
from scoring.example import SCENARIOS
from tests.support.pages import Page
from tests.support.stored_release import RELEASES

RELEASED = (RELEASES / "0.1.0" / "rubric.yaml").read_text(encoding="utf-8")
WORK = {
    "scenario": lambda agent, user: create_scenario(
        agent=agent, text=(SCENARIOS / "book-repair.yaml").read_text(), user=user
    ),
    "acceptance": lambda agent, user: current_judge(agent).acceptances.create(action="accepted"),
    "fix": lambda agent, user: Fix.objects.create(
        agent=agent, owner=user, pattern=agent.patterns.create(criterion="loop", features=[])
    ),
}


def upgraded(agent):
    then = SimpleNamespace(
        get_model=lambda app, name: Fix if name == "Fix" else apps.get_model(app, name)
    )
    import_module("qa.agents.migrations.0006_move_to_general").move_to_general(then, None)
    return [version.rubric.name for version in agent.rubric_versions.all()]


@pytest.fixture
def old(client, admin):
    client.force_login(admin)
    return create_agent(slug="old", name="Old", rubric_text=RELEASED)


def test_an_agent_on_the_untouched_rubric_moves_as_a_new_version(old):
    assert upgraded(old) == ["general", "home-services"]


@pytest.mark.parametrize("work", WORK)
def test_one_with_work_that_rests_on_it_is_offered_the_move(old, work, client, admin):
    WORK[work](old, admin)
    assert upgraded(old) == ["home-services"]

    Page(client, "/rubric/?agent=old").follow("See what the move would change").send("save")
    assert old.current_rubric().rubric.name == "general"


def test_an_edited_rubric_stays_and_is_offered_nothing(old, client):
    edited = create_agent(slug="own", name="Own", rubric_text=RELEASED.replace(": 89", ": 99"))

    assert upgraded(edited) == ["home-services"]
    assert "the move" not in Page(client, "/rubric/?agent=own").text
