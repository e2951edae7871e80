from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from qa.accounts.models import Role
from qa.agents.models import agent_names, current_rubrics
from qa.reviews.models import Review
from qa.reviews.queue import claim, reasons, with_holder
from qa.web.access import Request, get_call, role_required
from qa.web.review.screen import (
    SORTS,
    queue_of,
    queue_query,
    show_ahead,
    show_call,
    show_next,
)

QUEUE_SHOWN = 50
RECENT_SHOWN = 10


@require_safe
@never_cache
def next_call(request: Request) -> HttpResponse:
    return show_next(request) if request.user.can_review else redirect("calls:list")


@require_safe
@never_cache
def queued_call(request: Request, pk: int) -> HttpResponse:
    call = get_call(request, pk)
    if not request.user.can_review:
        return redirect(call)
    claim(call, request.user)
    return show_call(request, call, queue=queue_of(request))


@require_safe
@never_cache
@role_required(Role.REVIEWER)
def call_ahead(request: Request, pk: int) -> HttpResponse:
    return show_ahead(request, pk)


@require_safe
@never_cache
def call_detail(request: Request, pk: int) -> HttpResponse:
    return show_call(request, get_call(request, pk))


@require_safe
@role_required(Role.REVIEWER)
def queue_list(request: Request) -> HttpResponse:
    queue = queue_of(request)
    flagged = with_holder(queue.flagged()).select_related("agent", "judge").defer("judge__examples")
    rubrics = current_rubrics()
    recent = Review.objects.open_to(request.user).standing().filter(reviewer=request.user)
    context = {
        "queue": queue,
        "query": queue_query(queue),
        "sorts": SORTS,
        "agents": agent_names(),
        "progress": queue.progress(),
        "mine": queue.assigned(),
        "tab": "mine" if queue.only == "mine" else "queue",
        "flagged": [
            (call, reasons(call, rubrics[call.agent_id]))
            for call in flagged.prefetch_related("flags__author")[:QUEUE_SHOWN]
        ],
        "recent": recent.order_by("-created_at").select_related("call", "scorecard")[:RECENT_SHOWN],
    }
    return render(request, "review/queue.html", context)
