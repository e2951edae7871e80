from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from qa.accounts.models import Role
from qa.addresses import public_url
from qa.agents.models import Agent
from qa.agents.secrets import ELEVENLABS_KEY, remove_secret, secret_states, set_secret
from qa.ingest import backfills
from qa.ingest.deliveries import clear_refusals
from qa.ingest.models import BackfillSchedule, Mistranscription, Sender
from qa.ingest.providers import PROVIDERS
from qa.ingest.providers.base import Provider
from qa.ingest.status import status
from qa.web.access import Request, acts_on_agent, current_agent, role_required
from qa.web.paging import keyset_page
from scoring import llm
from scoring.errors import InputError

OVERLAP_HOURS = {"24": "for a day", "1": "for an hour", "168": "for a week", "0": "no longer"}
RECENT_SHOWN = 5


def back_to(sender: str, agent: Agent) -> HttpResponse:
    return redirect(agent.page_url("connections:sender", sender))


@require_safe
@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    context = _context(request)
    saved = context["agent"].connections()
    context["models"] = [llm.make_model(provider, connections=saved) for provider in llm.PROVIDERS]
    return render(request, "connections/index.html", context)


@require_safe
@role_required(Role.ADMIN)
def live_status(request: Request) -> HttpResponse:
    return render(request, "connections/status.html", _context(request))


@require_safe
@role_required(Role.ADMIN)
def sender_page(request: Request, sender: str) -> HttpResponse:
    if sender not in Sender.values:
        raise Http404
    context = _context(request)
    agent = context["agent"]
    path = f"/api/v1/events/?agent={agent.slug}"
    if sender in PROVIDERS:
        path = reverse("webhooks:receive", args=[sender, agent.slug])
    recent = agent.deliveries.filter(sender=sender).defer("body").order_by("-pk")
    context |= {
        "connection": context["status"].connections[Sender.values.index(sender)],
        "address": public_url(request, path),
        "steps": f"connections/steps/{sender}.html",
        "overlaps": OVERLAP_HOURS,
        "deliveries": recent[:RECENT_SHOWN],
    }
    if sender == Sender.ELEVENLABS:
        context |= {
            "api_key": secret_states(agent, [ELEVENLABS_KEY])[ELEVENLABS_KEY],
            "backfills": list(agent.backfills.all()[:RECENT_SHOWN]),
            "schedule": BackfillSchedule.objects.filter(agent=agent).first(),
            "default_days": backfills.DEFAULT_DAYS,
            "max_days": backfills.MAX_DAYS,
        }
    template = "connections/activity.html" if request.htmx else "connections/sender.html"
    return render(request, template, context)


@require_safe
@role_required(Role.ADMIN)
def mistranscribed(request: Request) -> HttpResponse:
    agent = current_agent(request)
    tags = Mistranscription.objects.filter(turn__call__agent=agent)
    page = keyset_page(tags.select_related("turn__call", "user"), "-id", request.GET)
    return render(request, "connections/mistranscribed.html", {"agent": agent, "page": page})


@sensitive_post_parameters("secret")
@acts_on_agent(Role.ADMIN)
def save_secret(request: Request, agent: Agent, sender: str) -> HttpResponse:
    provider = _provider(sender)
    if (hours := request.POST.get("overlap", "0")) not in OVERLAP_HOURS:
        raise InputError("Choose how long the old secret is still accepted.")
    set_secret(
        agent=agent,
        name=provider.secret_name,
        value=request.POST.get("secret", ""),
        overlap=timedelta(hours=int(hours)),
        user=request.user,
    )
    messages.success(request, "The secret is saved. It will not be shown again.")
    return back_to(sender, agent)


@acts_on_agent(Role.ADMIN)
def forget_secret(request: Request, agent: Agent, sender: str) -> HttpResponse:
    only_old = "only_old" in request.POST
    name = _provider(sender).secret_name
    remove_secret(agent=agent, name=name, user=request.user, only_old=only_old)
    messages.success(request, f"The {'old ' if only_old else ''}secret is no longer accepted.")
    return back_to(sender, agent)


@acts_on_agent(Role.ADMIN)
def forget_refusals(request: Request, agent: Agent, sender: str) -> HttpResponse:
    clear_refusals(agent=agent, sender=_provider(sender).sender, user=request.user)
    return back_to(sender, agent)


def _provider(sender: str) -> Provider:
    if sender not in PROVIDERS:
        raise Http404
    return PROVIDERS[sender]


def _context(request: Request) -> dict[str, Any]:
    agent = current_agent(request)
    return {"agent": agent, "status": status(agent), "public_url": settings.CALLQA_PUBLIC_URL}
