"""Rendering the review screen: whole for a link, or just its inside for htmx."""

from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from qa.agents.models import Agent
from qa.calls.models import Call, SourceEvent
from qa.calls.rows import load_call
from qa.reviews.audits import audited_criteria, owes_audit
from qa.reviews.models import Review
from qa.reviews.queue import Progress, Queue, holder, reasons
from qa.web.access import Request
from qa.web.review.verdict import verdict_context
from scoring import call as plain

SORTS = {"": "Flagged and audits", "flagged": "Flagged only", "audits": "Audits only"}
CONFLICTS_SHOWN = 3


def get_call(pk: int) -> Call:
    return get_object_or_404(Call.objects.select_related("agent"), pk=pk)


def queue_of(request: Request) -> Queue:
    slug, only = request.GET.get("agent", "").replace("\0", ""), request.GET.get("only", "")
    agent = get_object_or_404(Agent, slug=slug) if slug else None
    return Queue(request.user, agent, only if only in SORTS else "")


def queue_query(queue: Queue) -> str:
    """The choices that follow a reviewer from call to call."""
    query = QueryDict(mutable=True)
    chosen = {"agent": queue.agent.slug if queue.agent else "", "only": queue.only}
    query.update({name: value for name, value in chosen.items() if value})
    return f"?{query.urlencode()}" if query else ""


def show_next(request: Request, *, saved: Review | None = None) -> HttpResponse:
    queue = queue_of(request)
    progress = queue.progress()
    if call := queue.take_next(progress.done):
        return show_call(
            request, call, queue=queue, progress=progress, saved=saved, is_claimed=True
        )
    context = _queue_context(queue, progress) | {
        "saved": saved,
        "skipped": queue.skipped(),
        "has_calls": Call.objects.exists(),
        "address": reverse("review:next") + queue_query(queue),
    }
    return _render(request, "review/finished.html", context)


def show_call(
    request: Request,
    call: Call,
    *,
    queue: Queue | None = None,
    progress: Progress | None = None,
    saved: Review | None = None,
    undone: Review | None = None,
    is_claimed: bool = False,
) -> HttpResponse:
    """Nothing that rests on the verdict is even loaded while the call is blind to this user."""
    user, conversation = request.user, load_call(call)
    rubric = call.agent.current_rubric().rubric
    conflicts = call.source_events.filter(kind=SourceEvent.Kind.CONFLICT)[:CONFLICTS_SHOWN]
    held_by = user if is_claimed else holder(call)
    context: dict[str, Any] = {
        "call": call,
        "conversation": conversation,
        "rubric": rubric,
        "facts": rubric.facts.for_call(conversation),
        "conflicts": [plain.Call.model_validate(event.payload) for event in conflicts],
        "held_by": held_by if held_by != user else None,
        "saved": saved,
        "address": call.get_absolute_url(),
    }
    if queue:
        context |= _queue_context(queue, progress or queue.progress())
        context["address"] = reverse("review:call", args=[call.pk]) + queue_query(queue)
    if owes_audit(call, user):
        context |= {"step": "audit", "audited_criteria": audited_criteria(rubric)}
    if call.is_blind_to(user):
        context["is_blind"] = True
    elif call.scorecard_id:
        context |= verdict_context(request, call, conversation, undone)
        context["reasons"] = reasons(call, context["rubric"])
        if user.can_review and not context["is_earlier"]:
            context.setdefault("step", "review")
    return _render(request, "review/call.html", context)


def _queue_context(queue: Queue, progress: Progress) -> dict[str, Any]:
    return {"queue": queue, "progress": progress, "query": queue_query(queue), "sorts": SORTS}


def _render(request: Request, template: str, context: dict[str, Any]) -> HttpResponse:
    if request.htmx:
        return render(request, template, context)
    return render(request, "review/page.html", context | {"screen": template})
