import json

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from qa.accounts.models import Role
from qa.accounts.services import record_event
from qa.agents.models import agent_names
from qa.calls import conflicts, exports
from qa.calls.backlog import Count, backlog
from qa.calls.models import Call, SourceEvent
from qa.calls.rows import load_call
from qa.insights.filters import CountedCallFilter
from qa.web.access import Request, acts_on
from qa.web.calls.controls import Controls
from qa.web.calls.fields import TYPED, columns_of
from qa.web.calls.lines import COLUMNS, lines
from qa.web.paging import keyset_page
from scoring import call as plain
from scoring.errors import InputError

CONFLICTS_SHOWN = 10


@require_safe
def call_list(request: Request) -> HttpResponse:
    if any("" in values or name.startswith(TYPED) for name, values in request.GET.lists()):
        # A form sends its empty fields too, and people share these addresses.
        return redirect(f"{request.path}?{_filled(request.GET).urlencode()}".rstrip("?"))
    filterset = CountedCallFilter(request.GET, request=request)
    agents = agent_names()
    controls = Controls(filterset, request.GET, agents)
    page = keyset_page(filterset.qs.only(*COLUMNS), filterset.ordering, request.GET)
    is_whole = not (page.after or {"before", "after"} & request.GET.keys())
    context = {
        "filter": filterset,
        "controls": controls,
        "page": page,
        "columns": columns_of(request.GET),
        "lines": lines(
            page.rows,
            query=filterset.chosen.get("q", ""),
            list_query=request.GET.urlencode(),
            columns=columns_of(request.GET),
            matches=filterset.matches,
            titles=controls.titles,
            rubrics=filterset.rubrics,
            agents={agent.pk: agent.name for agent in agents if len(agents) > 1},
        ),
        "count": Count(len(page.rows)) if is_whole else Count.of(filterset.qs),
        "withheld": Count.of(filterset.withheld()),
        "backlog": backlog(filterset.chosen.get("agent")),
        "has_calls": bool(page.rows) or Call.objects.exists(),
    }
    return render(request, "calls/list.html", context)


@require_POST
def export(request: Request) -> HttpResponseBase:
    """The list as its query string filters it. A POST, since it is recorded."""
    filterset = CountedCallFilter(request.GET, request=request)
    if not filterset.is_valid():
        raise InputError("Nothing was exported. Correct the filters first.")
    as_csv = request.POST.get("format") == "csv"
    extension = "csv" if as_csv else "jsonl"
    agent = filterset.chosen.get("agent")
    record_event(
        user=request.user,
        action="calls.exported",
        subject=agent.slug if agent else "all agents",
        format=extension,
        # Their names only: a search may be for a caller, and this log cannot be erased.
        filters=sorted(filterset.chosen),
    )
    filename = f"calls-{timezone.localdate()}.{extension}"
    return StreamingHttpResponse(
        exports.export_lines(filterset.qs, extension, columns_of(request.GET)),
        content_type="text/csv; charset=utf-8" if as_csv else "application/jsonl",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


@require_safe
def conflict_list(request: Request) -> HttpResponse:
    events = SourceEvent.objects.filter(kind=SourceEvent.Kind.CONFLICT)
    page = keyset_page(events.select_related("call", "agent"), "pk", request.GET, CONFLICTS_SHOWN)
    pairs = [
        (event, _as_text(load_call(event.call)), _as_text(plain.Call(**event.payload)))
        for event in page.rows
        if event.call
    ]
    return render(request, "calls/conflicts.html", {"page": page, "pairs": pairs})


@acts_on(SourceEvent.objects.filter(kind=SourceEvent.Kind.CONFLICT), Role.ADMIN)
def settle_conflict(request: Request, conflict: SourceEvent) -> HttpResponse:
    if "discard" in request.POST:
        conflicts.discard(conflict=conflict, user=request.user)
        messages.success(request, "The later call was discarded.")
    else:
        new_id = conflicts.keep_both(conflict=conflict, user=request.user)
        messages.success(request, f"The later call is now stored as {new_id}.")
    return redirect("calls:conflicts")


def _filled(parameters: QueryDict) -> QueryDict:
    filled = QueryDict(mutable=True)
    for name, values in parameters.lists():
        for value in filter(None, values):
            if name.startswith(TYPED):
                filled.appendlist("field", f"{name.removeprefix(TYPED)}:{value.strip()}")
            else:
                filled.appendlist(name, value)
    return filled


def _as_text(call: plain.Call) -> str:
    """All that decides whether two calls are one, a line each."""
    said = (f"{turn.speaker}: {turn.text}" for turn in call.turns)
    done = (
        f"tool: {tool.name} {json.dumps(tool.arguments, sort_keys=True)}"
        for tool in call.tool_calls or ()
    )
    return "\n".join([f"from: {call.caller or 'unknown'}", *said, *done])
