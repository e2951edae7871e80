"""Saving a scenario's text."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.scenarios.models import Scenario
from scoring.errors import InputError
from scoring.regression.files import parse_scenario


@transaction.atomic
def create_scenario(
    *, agent: Agent, text: str, user: User | None, origin: str = Scenario.Origin.WRITTEN
) -> Scenario:
    """Store a draft."""
    if user is not None:
        require_role(user, Role.REVIEWER)
    scenario = Scenario(agent=agent, origin=origin)
    add_version(scenario, text, user)
    return scenario


def add_version(scenario: Scenario, text: str, user: User | None) -> None:
    document = parse_scenario(text)
    document.check_against(scenario.agent.current_rubric().rubric)
    lock_agent(scenario.agent)
    if scenario.agent.scenarios.filter(name=document.name).exclude(pk=scenario.pk).exists():
        raise InputError(f"name: another scenario is called {document.name}.")
    copy_text(scenario, text)
    scenario.version += 1
    scenario.save()
    scenario.versions.create(
        number=scenario.version, text=text, fingerprint=scenario.fingerprint, author=user
    )


def copy_text(scenario: Scenario, text: str) -> None:
    scenario.text = text
    document = scenario.document
    scenario.name = document.name
    scenario.description = document.description
    scenario.intent = document.intent or ""
    scenario.tags = list(document.tags)
    scenario.safety_critical = document.safety_critical
    scenario.fingerprint = document.fingerprint
