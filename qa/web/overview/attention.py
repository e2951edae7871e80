"""What needs a person today. To add to it, write a function and list it in `SOURCES`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import User
from qa.agents.judges import current_judge
from qa.agents.models import Acceptance, Agent
from qa.agents.rubric_upgrades import is_first_default
from qa.alerts.conditions import ongoing_alerts
from qa.alerts.messages import OUTAGE
from qa.alerts.outbox import is_any_channel_failing
from qa.calls.backlog import Count, backlog
from qa.deployments.routes import GITHUB_TOKEN
from qa.fixes.models import Fix
from qa.gold.labels import unsettled_labels
from qa.hosting.faults import current_fault
from qa.hosting.lost_keys import ALERT_ADDRESS, lost_keys
from qa.ingest.status import STALLED_AFTER, status
from qa.insights.follow_ups import IS_EMERGENCY, follow_ups
from qa.privacy.models import Retention, UncleanCall
from qa.reviews.queue import Queue

Tone = Literal["bad", "warn", "info"]
_URGENCY: tuple[Tone, ...] = ("bad", "warn", "info")


@dataclass(frozen=True)
class Task:
    text: str
    action: str = ""
    url: str = ""
    tone: Tone = "info"


def breakdowns(agent: Agent, user: User) -> Iterator[Task]:
    """What keeps calls from arriving or being scored. Seen live: alerts need a worker."""
    yield from _stalled(agent)
    if user.is_admin:
        yield from _refused_webhooks(agent)
        yield from _lost_keys(agent)


def _stalled(agent: Agent) -> Iterator[Task]:
    if fault := current_fault():
        text = f"{fault.value}, so new calls are not being scored. Tell whoever runs callqa"
        yield Task(text, tone="bad")
        return
    late = timezone.now() - STALLED_AFTER
    if count := Count.of(agent.deliveries.filter(status="waiting", due_at__lte=late)):
        deliveries = count.some(
            "delivery from your platform is", "deliveries from your platform are"
        )
        yield Task(f"Scoring has stalled: {deliveries} still unread", tone="bad")
    count = Count.of(agent.calls.sealed().filter(scoring_is_bulk=False, scoring_due_at__lte=late))
    if count and not backlog(agent).over_limit:
        url = agent.page_url("calls:list", status="pending")
        text = f"Scoring has stalled: {count.some('call is', 'calls are')} overdue"
        yield Task(text, "See calls", url, "bad")


def _refused_webhooks(agent: Agent) -> Iterator[Task]:
    if not agent.refusals.exists():
        return
    yesterday = timezone.now() - timedelta(days=1)
    for each in status(agent).connections:
        url = agent.page_url("connections:sender", each.sender)
        if each.is_refusing:
            text = f"Webhooks from {each.sender.label} are being refused, so calls may be missing"
            yield Task(text, "See why", url, "bad")
        elif each.refusals and each.refusals[0].last_at > yesterday:
            text = f"Some webhooks from {each.sender.label} were refused in the last day"
            yield Task(text, "See why", url, "warn")


def _lost_keys(agent: Agent) -> Iterator[Task]:
    pages = {ALERT_ADDRESS: "alerts:index", GITHUB_TOKEN: "settings:deployment"}
    for key in lost_keys(agent):
        url = agent.page_url(pages.get(key.name, "connections:index"))
        yield Task(f"The {key} was saved under another secret key", "Enter it again", url, "bad")


def _callers_to_contact(agent: Agent, user: User) -> Iterator[Task]:
    listed, url = follow_ups(agent, user), agent.page_url("fixes:follow_ups")
    urgent, count = Count.of_each(listed.filter(IS_EMERGENCY), listed.exclude(IS_EMERGENCY))
    if urgent:
        text = f"{urgent.some('caller', 'callers')} had an emergency that the agent missed"
        yield Task(text, "Call back", f"{url}&show=emergencies", "bad")
    if count:
        callers = count.some("caller was", "callers were")
        yield Task(f"{callers} wrongly booked or misinformed", "Follow up", url, "bad")


def _review_queue(agent: Agent, user: User) -> Iterator[Task]:
    if not user.can_review:
        return
    queue, url = Queue(user, agent), agent.page_url("review:next")
    if count := Count(queue.assigned()):
        calls = count.some("call is", "calls are")
        yield Task(f"{calls} assigned to you", "Review mine", f"{url}&only=mine", "warn")
    if count := Count.of(queue.flagged()):
        calls = count.some("flagged call is", "flagged calls are")
        yield Task(f"{calls} waiting for review", "Review", url, "warn")
    if count := Count.of(queue.audits()):
        calls = count.some("call is", "calls are")
        yield Task(f"{calls} waiting for a blind audit", "Audit", f"{url}&only=audits")
    if count := Count.of(unsettled_labels(agent).open_to(user)):
        url = agent.page_url("calibration:adjudication")
        yield Task(f"{count.some('label is', 'labels are')} unsure or disputed", "Settle", url)


def _held_up(agent: Agent, user: User) -> Iterator[Task]:
    held = backlog(agent)
    if held.over_limit:
        url = agent.page_url("calls:list", status="pending")
        yield Task("The judge has reached today's spending limit", "See calls", url, "bad")
    if held.conflicts:
        calls = held.conflicts.some("transcript conflicts", "transcripts conflict")
        yield Task(f"{calls} with a stored call", "Compare", reverse("calls:conflicts"), "warn")
    if user.is_admin and (count := Count.of(agent.deliveries.filter(status="unreadable"))):
        url = agent.page_url("connections:deliveries", status="unreadable")
        deliveries = count.some("delivery", "deliveries")
        yield Task(f"{deliveries} from your platform could not be read", "See why", url, "warn")


def _trouble(agent: Agent, user: User) -> Iterator[Task]:
    for alert in ongoing_alerts(agent):
        if alert.kind in OUTAGE:
            yield Task(alert.text, "See calls", alert.path, "bad")
    if user.is_admin and is_any_channel_failing():
        yield Task("Alerts are not getting through", "See why", reverse("alerts:index"), "warn")


def _scenarios(agent: Agent, user: User) -> Iterator[Task]:
    waiting = agent.scenarios.open_to(user).filter(awaits_approval=True, state="draft")
    if user.can_review and (count := Count.of(waiting)):
        scenarios = count.some("scenario is", "scenarios are")
        yield Task(f"{scenarios} waiting for approval", "Open", waiting[0].get_absolute_url())


def _judge(agent: Agent, user: User) -> Iterator[Task]:
    if not user.can_review or (judge := current_judge(agent)).is_accepted:
        return
    url = agent.page_url("calibration:index")
    if judge.acceptances.values_list("action", flat=True).first() == Acceptance.Action.SUSPENDED:
        yield Task("The judge was suspended, so its scores are provisional", "See why", url, "bad")
    else:
        yield Task("The judge is not accepted, so its scores are provisional", "Calibrate", url)


def _privacy(agent: Agent, user: User) -> Iterator[Task]:
    if user.is_admin and not Retention.current().is_decided:
        text = "Some calls are exempt from your retention periods"
        yield Task(text, "Decide", reverse("settings:privacy"), "warn")
    if user.is_admin and UncleanCall.objects.filter(is_to_be_cleaned=False).exists():
        text = "Some older calls hold card or id numbers"
        yield Task(text, "Remove", reverse("settings:privacy"), "warn")


def _rubric(agent: Agent, user: User) -> Iterator[Task]:
    if user.is_admin and not settings.CALLQA_DEMO and is_first_default(agent.current_rubric().text):
        url = agent.page_url("rubric:index")
        yield Task("Calls are judged by an invented company's prices", "Move", url, "warn")


def _fixes(agent: Agent, user: User) -> Iterator[Task]:
    undone = Q(deployment__rollback__live_at__isnull=False)
    for fix in agent.fixes.filter(~undone, closed_at=None, verdict=Fix.Result.REGRESSED)[:3]:
        yield Task(f"A fix has regressed: {fix}", "Open", fix.get_absolute_url(), "bad")
    holds_up = Q(fixes__closed_at=None, fixes__isnull=False) | Q(
        reverts__fixes__closed_at=None, reverts__fixes__isnull=False
    )
    stuck = agent.deployments.filter(holds_up, state__in=["failed", "awaiting_merge"]).distinct()
    for each in stuck[:3]:
        text = f"{each}: {each.get_state_display().lower()}"
        yield Task(text, "Open", each.get_absolute_url(), "warn")


SOURCES: tuple[Callable[[Agent, User], Iterable[Task]], ...] = (
    breakdowns,
    _trouble,
    _privacy,
    _rubric,
    _fixes,
    _callers_to_contact,
    _review_queue,
    _held_up,
    _scenarios,
    _judge,
)


def tasks_for(agent: Agent, user: User) -> list[Task]:
    tasks = (task for source in SOURCES for task in source(agent, user))
    return sorted(tasks, key=lambda task: _URGENCY.index(task.tone))
