"""What needs a person today. To add to it, write a function and list it in `SOURCES`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from django.urls import reverse

from qa.accounts.models import User
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.calls.backlog import Count, backlog
from qa.insights.follow_ups import follow_ups
from qa.reviews.queue import Queue

Tone = Literal["bad", "warn", "info"]
_URGENCY: tuple[Tone, ...] = ("bad", "warn", "info")


@dataclass(frozen=True)
class Task:
    text: str
    action: str
    url: str
    tone: Tone = "info"


def _misled_callers(agent: Agent, user: User) -> Iterator[Task]:
    if count := Count.of(follow_ups(agent, user)):
        callers = count.some("caller was", "callers were")
        url = f"{reverse('fixes:follow_ups')}?agent={agent.slug}"
        yield Task(f"{callers} wrongly booked or misinformed", "Follow up", url, "bad")


def _review_queue(agent: Agent, user: User) -> Iterator[Task]:
    if not user.can_review:
        return
    queue, url = Queue(user, agent), f"{reverse('review:next')}?agent={agent.slug}"
    if count := Count.of(queue.flagged()):
        calls = count.some("flagged call is", "flagged calls are")
        yield Task(f"{calls} waiting for review", "Review", url, "warn")
    if count := Count.of(queue.audits()):
        calls = count.some("call is", "calls are")
        yield Task(f"{calls} waiting for a blind audit", "Audit", f"{url}&only=audits")


def _held_up(agent: Agent, user: User) -> Iterator[Task]:
    held = backlog(agent)
    if held.over_limit:
        url = f"{reverse('calls:list')}?agent={agent.slug}&status=pending"
        yield Task("The judge has reached today's spending limit", "See calls", url, "bad")
    if held.conflicts:
        calls = held.conflicts.some("transcript conflicts", "transcripts conflict")
        yield Task(f"{calls} with a stored call", "Compare", reverse("calls:conflicts"), "warn")


def _judge(agent: Agent, user: User) -> Iterator[Task]:
    if user.can_review and not current_judge(agent).is_accepted:
        url = f"{reverse('calibration:index')}?agent={agent.slug}"
        yield Task("The judge is not accepted, so its scores are provisional", "Calibrate", url)


SOURCES: tuple[Callable[[Agent, User], Iterable[Task]], ...] = (
    _misled_callers,
    _review_queue,
    _held_up,
    _judge,
)


def tasks_for(agent: Agent, user: User) -> list[Task]:
    tasks = (task for source in SOURCES for task in source(agent, user))
    return sorted(tasks, key=lambda task: _URGENCY.index(task.tone))
