from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from qa.calls.backlog import Count
from qa.calls.models import Call
from qa.insights.follow_ups import (
    HARMFUL,
    IS_EMERGENCY,
    MAX_NOTE_LENGTH,
    follow_ups,
    mark_contacted,
    reopen_follow_up,
)
from qa.insights.models import Occurrence
from qa.insights.totals import catch_up
from qa.web.access import Request, acts_on, current_agent, get_call
from qa.web.paging import keyset_page


@require_safe
def follow_up_list(request: Request) -> HttpResponse:
    agent = current_agent(request)
    is_up_to_date = catch_up(agent)
    is_done = request.GET.get("show") == "contacted"
    faults = Occurrence.objects.filter(pattern__criterion__in=HARMFUL).select_related("pattern")
    rows = follow_ups(agent, request.user, contacted=is_done)
    if is_urgent := request.GET.get("show") == "emergencies":
        rows = rows.filter(IS_EMERGENCY)
    rows = rows.select_related("call__contact__user").prefetch_related(
        Prefetch("call__occurrences", faults.order_by("pk"), "faults")
    )
    context = {
        "agent": agent,
        "rubric": agent.current_rubric().rubric,
        "is_done": is_done,
        "is_urgent": is_urgent,
        "is_up_to_date": is_up_to_date,
        "page": keyset_page(rows, "-occurred_at", request.GET),
        "blind": Count.of(agent.calls.blind_to(request.user)),
        "max_note_length": MAX_NOTE_LENGTH,
    }
    return render(request, "fixes/follow_ups.html", context)


@acts_on(get_call)
def contacted(request: Request, call: Call) -> HttpResponse:
    mark_contacted(call=call, user=request.user, note=request.POST.get("note", ""))
    return _answer(request, call, "Marked as contacted.")


@acts_on(get_call)
def reopen(request: Request, call: Call) -> HttpResponse:
    reopen_follow_up(call=call, user=request.user)
    return _answer(request, call, "Back on the list.")


def _answer(request: Request, call: Call, message: str) -> HttpResponse:
    """With htmx the row stays where it is, so that a slip can be undone."""
    if request.htmx:
        context = {
            "call": get_call(request, call.pk),
            "max_note_length": MAX_NOTE_LENGTH,
        }
        return render(request, "fixes/contact.html", context)
    messages.success(request, message)
    return redirect(call.agent.page_url("fixes:follow_ups"))
