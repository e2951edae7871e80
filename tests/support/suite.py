"""Stored scenarios and agents under test, through the real services."""

from qa.agents.models import Agent
from qa.scenarios.editing import create_scenario
from qa.scenarios.lifecycle import move
from qa.scenarios.under_test import register
from scoring.regression.files import dump_scenario
from tests.support.scenarios import example, wren


def stored(name, /, state="protected", agent=None, origin="written", **changes):
    """One of the example's scenarios, stored in a state, with some keys replaced."""
    scenario = create_scenario(
        agent=agent or Agent.objects.get(slug="default"),
        text=dump_scenario(example(name, **changes)),
        origin=origin,
        user=None,
    )
    if state != "draft":
        move(scenario, state, None, "")
    return scenario


def registered(version, agent=None):
    return register(agent=agent or Agent.objects.get(slug="default"), file=wren(version))
