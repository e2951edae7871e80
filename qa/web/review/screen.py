"""Rendering the review screen: whole for a link, or just its inside for htmx."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.calls.models import Call, SourceEvent
from qa.calls.rows import load_call
from qa.queries import prepared
from qa.reviews.assignments import assignee
from qa.reviews.audits import audited_criteria, owes_audit
from qa.reviews.comments import comments_for
from qa.reviews.models import Comment, Mention, Review
from qa.reviews.queue import Queue, holder, reasons
from qa.web.access import Request
from qa.web.fields import whole_number
from qa.web.review.verdict import verdict_context
from qa.web.way_back import call_url, list_query_of, list_url
from qa.web.worklists.views import get_view
from qa.worklists.models import SavedView
from qa.worklists.saved_views import filter_of
from scoring import call as plain
from scoring.fingerprint import fingerprint
from scoring.instructions import instructions_for

SORTS = {
    "": "Flagged and audits",
    "flagged": "Flagged only",
    "audits": "Audits only",
    "mine": "Mine",
}
CONFLICTS_SHOWN = 3
AHEAD = "Screen-Ahead"
"""The header that names a screen fetched ahead of its turn: see static/js/review/ahead.js."""


@dataclass(frozen=True)
class Saved:
    review: Review
    disputes: int
    """Gold labels on which it leaves its reviewer at odds with another."""


@dataclass(frozen=True)
class ChosenQueue(Queue):
    view: SavedView | None = None


def queue_of(request: Request) -> ChosenQueue:
    slug, only = request.GET.get("agent", "").replace("\0", ""), request.GET.get("only", "")
    agent = get_object_or_404(Agent, slug=slug) if slug else None
    view = get_view(request, whole_number(request.GET, "view")) if request.GET.get("view") else None
    within = filter_of(view.query, request.user).qs if view else None
    return ChosenQueue(request.user, agent, only if only in SORTS else "", within, view)


def comments_on(call: Call, user: User) -> list[Comment]:
    return _comments(user, call=call.pk)


@prepared
def _comments(user: User, *, call: int) -> QuerySet[Comment]:
    names = Mention.objects.filter(comment=OuterRef("pk")).values("user__username")
    own = comments_for(user).filter(call=call)
    return own.select_related("author").annotate(mentioned=ArraySubquery(names))


@prepared
def _conflicts(*, call: int) -> QuerySet[SourceEvent]:
    return SourceEvent.objects.filter(call=call, kind=SourceEvent.Kind.CONFLICT)[:CONFLICTS_SHOWN]


def queue_query(queue: ChosenQueue) -> str:
    """The choices that follow a reviewer from call to call."""
    query = QueryDict(mutable=True)
    chosen = {"agent": queue.agent.slug if queue.agent else "", "only": queue.only}
    chosen["view"] = str(queue.view.pk) if queue.view else ""
    query.update({name: value for name, value in chosen.items() if value})
    return f"?{query.urlencode()}" if query else ""


def show_next(request: Request, *, saved: Saved | None = None) -> HttpResponse:
    queue = queue_of(request)
    progress = queue.progress()
    call = queue.take_next(progress.done)
    context = _queue_context(queue) | {"progress": progress, "saved": saved}
    if call and request.headers.get(AHEAD) == _state(call):
        response = render(request, "review/bar.html", context)
        response[AHEAD] = _state(call)
        return response
    if call:
        return _render(request, "review/call.html", context | _call_context(request, call, queue))
    context |= {
        "mine": 0 if queue.only == "mine" else queue.assigned(),
        "has_calls": Call.objects.exists(),
        "address": reverse("review:next") + queue_query(queue),
    }
    return _render(request, "review/finished.html", context)


def show_ahead(request: Request, pk: int) -> HttpResponse:
    """The screen that is likely to follow this call's, less the bar, which the save will bring."""
    queue = queue_of(request)
    if (call := queue.likely_after(pk)) is None:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    context = _queue_context(queue) | _call_context(request, call, queue) | {"is_ahead": True}
    response = render(request, "review/call.html", context)
    response[AHEAD] = _state(call)
    return response


def show_call(
    request: Request,
    call: Call,
    *,
    queue: ChosenQueue | None = None,
    saved: Saved | None = None,
    undone: Review | None = None,
) -> HttpResponse:
    held_by = holder(call)
    context = _call_context(request, call, queue, undone)
    context |= {"saved": saved, "undone": undone}
    context["held_by"] = held_by if held_by != request.user else None
    if queue:
        context |= _queue_context(queue) | {"progress": queue.progress()}
    return _render(request, "review/call.html", context)


def _call_context(
    request: Request, call: Call, queue: ChosenQueue | None, undone: Review | None = None
) -> dict[str, Any]:
    """Nothing that rests on the verdict is even loaded while the call is blind to this user."""
    user, conversation = request.user, load_call(call)
    rubric = call.agent.current_rubric().rubric
    conflicts = _conflicts(call=call.pk)
    list_query = list_query_of(request)
    context: dict[str, Any] = {
        "call": call,
        "conversation": conversation,
        "has_times": any(turn.start_s is not None for turn in conversation.turns),
        "rubric": rubric,
        "facts": rubric.facts.for_call(conversation),
        "instructions": instructions_for(conversation, rubric.facts),
        "conflicts": [plain.Call.model_validate(event.payload) for event in conflicts],
        "address": reverse("review:call", args=[call.pk]) + queue_query(queue)
        if queue
        else call_url(call, list_query),
        "list_query": list_query,
        "list_url": list_url(list_query),
    }
    if owes_audit(call, user):
        context |= {"step": "audit", "audited_criteria": audited_criteria(rubric)}
    elif not call.expired_at:
        context["comments"] = comments_on(call, user)
        context["may_comment"] = user.can_review and bool(conversation.turns)
        if user.can_review and not call.audits_due and call.scorecard_id:
            context |= {"may_assign": True, "assignee": assignee(call)}
    if call.is_blind:
        context["is_blind"] = True
    elif call.scorecard_id:
        context |= verdict_context(request, call, conversation, undone)
        context["reasons"] = reasons(call, context["rubric"])
        if user.can_review and not (context["is_earlier"] or call.expired_at):
            context.setdefault("step", "review")
    return context


def _queue_context(queue: ChosenQueue) -> dict[str, Any]:
    return {"queue": queue, "query": queue_query(queue), "sorts": SORTS}


def _state(call: Call) -> str:
    """Changes when the call does, or what is asked about it. It owes nothing to the verdict."""
    people = (call.audits_due, call.flagged_at, call.decided_at)
    return fingerprint(call.pk, call.revision, *people)


def _render(request: Request, template: str, context: dict[str, Any]) -> HttpResponse:
    if request.htmx:
        return render(request, template, context)
    return render(request, "review/page.html", context | {"screen": template})
