"""From draft to open to protected, and out again by quarantine or retirement."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_reason, require_role, require_role_if_user
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from qa.rows import lock
from qa.scenarios.models import AgentUnderTest, Scenario
from qa.scenarios.runs import current_runs
from scoring.errors import InputError
from scoring.scenarios.stability import STABILITY_RUNS, Stability, check_stability

State = Scenario.State
MAX_QUARANTINE_DAYS = 90


def stability(scenario: Scenario, under_test: AgentUnderTest) -> Stability:
    """On four checks' worth of this text's runs, so that one more try cannot shed a bad run."""
    runs = current_runs().filter(scenario=scenario, under_test=under_test).exclude(score=None)
    return check_stability([run.plain.scorecard for run in runs[: 4 * STABILITY_RUNS]])


@transaction.atomic
def protect_if_stable(*, scenario: Scenario, baseline: AgentUnderTest, user: User | None) -> bool:
    """Admit an approved draft or an open scenario that the baseline passes steadily."""
    lock(scenario)
    if scenario.state not in (State.DRAFT, State.OPEN) or scenario.awaits_approval:
        return False
    result = stability(scenario, baseline)
    if result.verdict != "stable":
        return False
    reason = f"{baseline} passed {result.uncapped} of {result.runs} runs."
    move(scenario, State.PROTECTED, user, reason)
    return True


@transaction.atomic
def protect_unchecked(*, scenario: Scenario, user: User | None) -> None:
    _begin(scenario, user, State.DRAFT, State.OPEN)
    if scenario.origin != Scenario.Origin.WRITTEN:
        raise InputError("Only a scenario that you wrote may skip the stability check.")
    move(scenario, State.PROTECTED, user, "The stability check was skipped.")


@transaction.atomic
def quarantine(*, scenario: Scenario, reason: str, days: int, user: User | None) -> None:
    """Keep running and showing it, but let it block nothing for a while."""
    _begin(scenario, user, State.PROTECTED, State.QUARANTINED)
    if not 1 <= days <= MAX_QUARANTINE_DAYS:
        raise InputError(f"A quarantine lasts from 1 to {MAX_QUARANTINE_DAYS} days.")
    scenario.quarantined_until = timezone.now() + timedelta(days=days)
    move(scenario, State.QUARANTINED, user, require_reason(reason))


@transaction.atomic
def end_quarantine(*, scenario: Scenario, user: User | None) -> None:
    _begin(scenario, user, State.QUARANTINED)
    move(scenario, State.PROTECTED, user, "The quarantine was lifted.")


@job("End expired quarantines", Queue.LIVE, every=timedelta(minutes=5))
@transaction.atomic
def sweep_scenarios(attempt: Attempt) -> None:
    expired = Scenario.objects.gating().filter(state=State.QUARANTINED)
    for scenario in expired.select_for_update(no_key=True):
        move(scenario, State.PROTECTED, None, "The quarantine expired.")


@transaction.atomic
def retire(*, scenario: Scenario, reason: str, user: User | None) -> None:
    _begin(scenario, user, State.DRAFT, State.OPEN, State.PROTECTED, State.QUARANTINED)
    move(scenario, State.RETIRED, user, require_reason(reason))


@transaction.atomic
def restore(*, scenario: Scenario, user: User | None) -> None:
    """Bring a retired scenario back. It has to earn its place in the gate again."""
    _begin(scenario, user, State.RETIRED)
    reopens = scenario.origin == Scenario.Origin.FAILURE and not scenario.awaits_approval
    move(scenario, State.OPEN if reopens else State.DRAFT, user, "Restored.")


@transaction.atomic
def delete_draft(*, scenario: Scenario, user: User) -> None:
    require_role(user, Role.REVIEWER)
    lock(scenario)
    if scenario.origin == Scenario.Origin.FAILURE:
        raise InputError("A scenario from a confirmed failure is never deleted. Retire it instead.")
    if scenario.state != State.DRAFT or scenario.changes.exists():
        raise InputError("It has been in the suite, so its history is kept. Retire it instead.")
    scenario.delete()


def move(scenario: Scenario, state: str, user: User | None, reason: str) -> None:
    scenario.state = state
    scenario.quarantine_reason = reason if state == State.QUARANTINED else ""
    if state != State.QUARANTINED:
        scenario.quarantined_until = None
    scenario.save(update_fields=["state", "quarantine_reason", "quarantined_until"])
    scenario.changes.create(state=state, reason=reason, user=user)
    record_event(user=user, action=f"scenario.{state}", subject=scenario.name)


def _begin(scenario: Scenario, user: User | None, *allowed: str) -> None:
    require_role_if_user(user, Role.ADMIN)
    lock(scenario)
    if scenario.state not in allowed:
        raise InputError(f"That cannot be done while {scenario} is {scenario.state}.")
