"""The agents that the server may run.

Running one imports its code, so a path enters only through `register`, and only commands call it.
Pages and the API choose among the stored rows, and can change their prompt and rules text.
A page can also `define` a model agent, which has no code, file or address.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.connections import scenario_connections
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.models.runs import IS_HERE
from scoring.errors import InputError
from scoring.scenarios.agents.files import defined_agent, load_agent, with_text
from scoring.scenarios.agents.spec import AgentFile
from scoring.storable import storable

_DESCRIBED = ("name", "kind", "description", "revision", "model", "prompt", "rules")


def register(*, agent: Agent, file: AgentFile) -> AgentUnderTest:
    """Store this version, or note the new name and place of one that is known."""
    fields = file.describe() | {"model": file.model or "", "definition": file.definition}
    return AgentUnderTest.objects.update_or_create(
        agent=agent, identity=fields.pop("identity"), defaults=fields
    )[0]


def define(*, agent: Agent, keys: Mapping[str, Any], prompt: str, user: User) -> AgentUnderTest:
    require_role(user, Role.REVIEWER)
    file = defined_agent(keys, storable(prompt), scenario_connections(agent))
    if not prompt.strip():
        raise InputError("Give the prompt.")
    if (model := file.spec.asked_model(file.connections)) and model.obstacle:
        raise InputError(model.obstacle)
    record_event(user=user, action="agent.described", subject=file.name, identity=file.identity)
    return register(agent=agent, file=file)


def record_remote(*, agent: Agent, description: Mapping[str, Any]) -> AgentUnderTest:
    """Store what another machine says it ran. No path is kept, and a known one is left alone."""
    fields = {name: description.get(name) or "" for name in _DESCRIBED}
    return AgentUnderTest.objects.get_or_create(
        agent=agent,
        identity=description["identity"],
        defaults=fields | {"settings": description.get("settings") or {}},
    )[0]


def derive(
    *, base: AgentUnderTest, name: str, prompt: str | None = None, rules: str | None = None
) -> AgentUnderTest:
    """The same code as `base`, with another prompt or rules."""
    file = with_text(
        load(base),
        prompt=base.prompt if prompt is None else prompt,
        rules=base.rules if rules is None else rules,
    )
    known = base.agent.under_test.filter(IS_HERE, identity=file.identity).first()
    return known or register(agent=base.agent, file=replace(file, name=name))


def load(under_test: AgentUnderTest) -> AgentFile:
    """The agent as it was registered. Its text is stored here, but its code must be unchanged."""
    if not under_test.is_here:
        raise InputError(f"{under_test} ran on another machine, so this server cannot run it.")
    saved = scenario_connections(under_test.agent)
    if under_test.definition:
        stored = defined_agent(under_test.definition, under_test.prompt, saved)
    else:
        stored = load_agent(Path(under_test.path), saved)
    file = with_text(stored, prompt=under_test.prompt, rules=under_test.rules)
    if file.identity != under_test.identity:
        raise InputError(
            f"The code, data or settings of {under_test} have changed since it was registered. "
            f"Restore them, or run `callqa register_agent {under_test.path}`."
        )
    return replace(file, name=under_test.name)


def refuse_if_changed(under_test: AgentUnderTest) -> None:
    """Before a stored pass is relied on. What ran on another machine cannot be looked at."""
    if under_test.path:
        load(under_test)


def prompt_of(under_test: AgentUnderTest) -> str:
    """An agent with no prompt is steered by its rules, which then take the prompt's place."""
    return under_test.prompt or under_test.rules


def baseline_of(agent: Agent) -> AgentUnderTest | None:
    return agent.under_test.filter(is_baseline=True).first()


@transaction.atomic
def set_baseline(*, under_test: AgentUnderTest) -> None:
    lock_agent(under_test.agent)
    under_test.agent.under_test.filter(is_baseline=True).update(is_baseline=False)
    under_test.is_baseline = True
    under_test.save(update_fields=["is_baseline"])
