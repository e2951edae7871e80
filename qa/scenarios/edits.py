"""Saving a scenario's text."""

from itertools import chain, count

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.rows import lock
from qa.scenarios.approval import approve_text
from qa.scenarios.models import Scenario
from scoring.errors import InputError
from scoring.scenarios import scenario as plain
from scoring.scenarios.files import dump_scenario, parse_scenario


@transaction.atomic
def create_scenario(
    *, agent: Agent, text: str, user: User | None, origin: str = Scenario.Origin.WRITTEN
) -> Scenario:
    """Store a draft."""
    require_role_if_user(user, Role.REVIEWER)
    scenario = Scenario(agent=agent, origin=origin)
    _add_version(scenario, text, user)
    return scenario


def create_draft(scenario: Scenario, document: plain.Scenario, user: User) -> Scenario:
    """Store what callqa drafted, numbering its name if that is taken."""
    lock_agent(scenario.agent)
    alike = scenario.agent.scenarios.filter(name__startswith=document.name)
    taken = set(alike.values_list("name", flat=True))
    names = chain([document.name], (f"{document.name}-{number}" for number in count(2)))
    name = next(name for name in names if name not in taken)
    _add_version(scenario, dump_scenario(document.model_copy(update={"name": name})), user)
    return scenario


@transaction.atomic
def edit_scenario(
    *,
    scenario: Scenario,
    text: str,
    user: User | None,
    based_on: int | None = None,
    approve: bool = False,
) -> None:
    """Save a new text. `based_on` is the version that was edited, so none is overwritten unseen.

    With `approve`, the user vouches that a text made from a call holds no caller's details.
    """
    lock_agent(scenario.agent)
    lock(scenario)
    require_role_if_user(user, editing_role(scenario))
    if based_on not in (None, scenario.version):
        raise InputError(f"Version {scenario.version} was saved while you were editing.")
    if text != scenario.text:
        if scenario.is_from_a_call and not approve:
            if scenario.state != Scenario.State.DRAFT:
                raise InputError("It came from a call and is in use, so approve the new text too.")
            scenario.awaits_approval = True
        _add_version(scenario, text, user)
    if approve and scenario.is_from_a_call:
        approve_text(scenario, user)


def editing_role(scenario: Scenario) -> str:
    """Editing what the gate runs could weaken it, so that is for admins."""
    in_the_works = scenario.state in (Scenario.State.DRAFT, Scenario.State.OPEN)
    return Role.REVIEWER if in_the_works else Role.ADMIN


def _add_version(scenario: Scenario, text: str, user: User | None) -> None:
    document = parse_scenario(text)
    document.check_against(scenario.agent.current_rubric().rubric)
    lock_agent(scenario.agent)
    if scenario.agent.scenarios.filter(name=document.name).exclude(pk=scenario.pk).exists():
        raise InputError(f"name: another scenario is called {document.name}.")
    _copy_text(scenario, text)
    scenario.version += 1
    scenario.save()
    scenario.versions.create(
        number=scenario.version, text=text, fingerprint=scenario.fingerprint, author=user
    )


def _copy_text(scenario: Scenario, text: str) -> None:
    scenario.text = text
    document = scenario.document
    scenario.name = document.name
    scenario.description = document.description
    scenario.intent = document.intent or ""
    scenario.tags = list(document.tags)
    scenario.safety_critical = document.safety_critical
    scenario.fingerprint = document.fingerprint
