from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.calls.storing import find_call
from qa.ingest.deliveries import discard_delivery, replay_deliveries
from qa.ingest.models import Delivery, Sender
from qa.privacy.models import Retention
from qa.web.access import Request, acts_on, acts_on_agent, current_agent, role_required
from qa.web.paging import keyset_page
from scoring.errors import InputError
from scoring.storable import storable

BYTES_SHOWN = 100_000


@require_safe
@role_required(Role.ADMIN)
def delivery_list(request: Request) -> HttpResponse:
    agent, chosen = current_agent(request), request.GET.get("status")
    deliveries = agent.deliveries.defer("body")
    if chosen in Delivery.Status.values:
        deliveries = deliveries.filter(status=chosen)
    context = {
        "agent": agent,
        "page": keyset_page(deliveries, "-id", request.GET),
        "statuses": Delivery.Status,
        "chosen": chosen if chosen in Delivery.Status.values else None,
        "kept_days": Retention.current().delivery_days,
    }
    return render(request, "connections/deliveries.html", context)


@require_safe
@role_required(Role.ADMIN)
def delivery_detail(request: Request, pk: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery.objects.select_related("agent"), pk=pk)
    try:
        body, problem = storable(delivery.content(BYTES_SHOWN).decode(errors="replace")), ""
    except InputError as error:
        body, problem = "", str(error)
    context = {
        "agent": delivery.agent,
        "delivery": delivery,
        "call": find_call(delivery.agent, delivery.call_ids),
        "body": body,
        "problem": problem,
        "bytes_shown": BYTES_SHOWN,
    }
    return render(request, "connections/delivery.html", context)


@acts_on(Delivery.objects.defer("body"), Role.ADMIN)
def replay(request: Request, delivery: Delivery) -> HttpResponse:
    one = Delivery.objects.filter(pk=delivery.pk)
    replay_deliveries(agent=delivery.agent, deliveries=one, user=request.user)
    return redirect("connections:delivery", delivery.pk)


@acts_on_agent(Role.ADMIN)
def replay_unreadable(request: Request, agent: Agent) -> HttpResponse:
    unreadable = Delivery.objects.filter(status=Delivery.Status.UNREADABLE)
    count = replay_deliveries(agent=agent, deliveries=unreadable, user=request.user)
    messages.success(request, f"{count:,} queued. Any that still cannot be read will return here.")
    return _unreadable(agent)


@acts_on_agent(Role.ADMIN)
def read_again(request: Request, agent: Agent) -> HttpResponse:
    platforms = (Sender.ELEVENLABS, Sender.RETELL, Sender.VAPI)
    read = Delivery.objects.filter(status=Delivery.Status.READ, sender__in=platforms)
    count = replay_deliveries(agent=agent, deliveries=read, user=request.user)
    messages.success(request, f"{count:,} queued. A call that now reads differently is rescored.")
    return redirect(agent.page_url("connections:deliveries"))


@acts_on(Delivery, Role.ADMIN)
def discard(request: Request, delivery: Delivery) -> HttpResponse:
    pk = delivery.pk
    discard_delivery(delivery=delivery, user=request.user)
    messages.success(request, f"Delivery {pk} is discarded.")
    return _unreadable(delivery.agent)


def _unreadable(agent: Agent) -> HttpResponse:
    return redirect(agent.page_url("connections:deliveries", status=Delivery.Status.UNREADABLE))
