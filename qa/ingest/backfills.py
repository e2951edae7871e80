"""Fetching calls from ElevenLabs, whose webhook drops a call unless its retries are turned on."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role, require_role_if_user
from qa.agents.models import Agent
from qa.agents.secrets import ELEVENLABS_KEY, get_secret
from qa.ingest.backfill_pages import fetch_page, reopen_backfill
from qa.ingest.models import Backfill, BackfillSchedule
from qa.jobs.services import cancel_job
from scoring.errors import InputError

DEFAULT_DAYS, MAX_DAYS = 7, 730
UNDER_WAY = "A backfill is already under way for this agent. Wait for it, or stop it."


def start_backfill(*, agent: Agent, days: int, user: User | None) -> Backfill:
    require_role_if_user(user, Role.ADMIN)
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"A backfill goes back from 1 to {MAX_DAYS} days.")
    _require_link(agent)
    try:
        with transaction.atomic():
            backfill = agent.backfills.create(
                user=user,
                elevenlabs_agent_id=agent.elevenlabs_agent_id,
                since=timezone.now() - timedelta(days=days),
            )
            record_event(user=user, action="backfill.started", subject=agent.slug, days=days)
            fetch_page.enqueue(backfill.pk)
    except IntegrityError:
        raise InputError(UNDER_WAY) from None
    return backfill


def resume_backfill(*, backfill: Backfill, user: User) -> None:
    """Go on from the page at which it stopped."""
    require_role(user, Role.ADMIN)
    try:
        with transaction.atomic():
            reopen_backfill(backfill.pk)
            fetch_page.enqueue(backfill.pk)
    except IntegrityError:
        raise InputError(UNDER_WAY) from None


def stop_backfill(*, backfill: Backfill, user: User) -> None:
    require_role(user, Role.ADMIN)
    if job := backfill.job:
        cancel_job(job=job, user=user)


@transaction.atomic
def schedule_backfill(*, agent: Agent, on: bool, user: User) -> None:
    """The schedule covers calls from now on. Earlier ones take a backfill of their own."""
    require_role(user, Role.ADMIN)
    if on:
        _require_link(agent)
        BackfillSchedule.objects.get_or_create(
            agent=agent, defaults={"covered_until": timezone.now()}
        )
    else:
        BackfillSchedule.objects.filter(agent=agent).delete()
    record_event(user=user, action="backfill.scheduled", subject=agent.slug, on=on)


def _require_link(agent: Agent) -> None:
    # Without an agent's id, ElevenLabs would list the calls of every agent in the workspace.
    if not (agent.elevenlabs_agent_id and get_secret(agent, ELEVENLABS_KEY)):
        raise InputError(
            f"Save an ElevenLabs agent id and API key for {agent} on the Connections page first."
        )
