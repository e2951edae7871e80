from django.contrib import messages
from django.http import HttpResponse
from django.views.decorators.debug import sensitive_post_parameters

from qa.accounts.models import Role
from qa.agents.elevenlabs import link_elevenlabs
from qa.agents.models import Agent
from qa.agents.secrets import ELEVENLABS_KEY, remove_secret
from qa.ingest import backfills
from qa.ingest.models import Backfill, Sender
from qa.web.access import Request, acts_on, acts_on_agent
from qa.web.connections.views import back_to
from qa.web.fields import whole_number


@sensitive_post_parameters("api_key")
@acts_on_agent(Role.ADMIN)
def link(request: Request, agent: Agent) -> HttpResponse:
    link_elevenlabs(
        agent=agent,
        agent_id=request.POST.get("agent_id", ""),
        api_key=request.POST.get("api_key", ""),
        user=request.user,
    )
    messages.success(request, "Saved. A backfill will show whether ElevenLabs accepts them.")
    return back_to(Sender.ELEVENLABS, agent)


@acts_on_agent(Role.ADMIN)
def remove_key(request: Request, agent: Agent) -> HttpResponse:
    remove_secret(agent=agent, name=ELEVENLABS_KEY, user=request.user)
    backfills.schedule_backfill(agent=agent, on=False, user=request.user)
    messages.success(request, "The API key is removed, and no backfill is scheduled.")
    return back_to(Sender.ELEVENLABS, agent)


@acts_on_agent(Role.ADMIN)
def start(request: Request, agent: Agent) -> HttpResponse:
    days = whole_number(request.POST, "days")
    backfills.start_backfill(agent=agent, days=days, user=request.user)
    return back_to(Sender.ELEVENLABS, agent)


@acts_on_agent(Role.ADMIN)
def schedule(request: Request, agent: Agent) -> HttpResponse:
    backfills.schedule_backfill(agent=agent, on="on" in request.POST, user=request.user)
    return back_to(Sender.ELEVENLABS, agent)


@acts_on(Backfill, Role.ADMIN)
def resume(request: Request, backfill: Backfill) -> HttpResponse:
    backfills.resume_backfill(backfill=backfill, user=request.user)
    return back_to(Sender.ELEVENLABS, backfill.agent)


@acts_on(Backfill, Role.ADMIN)
def stop(request: Request, backfill: Backfill) -> HttpResponse:
    backfills.stop_backfill(backfill=backfill, user=request.user)
    return back_to(Sender.ELEVENLABS, backfill.agent)
