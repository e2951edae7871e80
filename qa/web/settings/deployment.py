"""How an agent's fixes are drafted, deployed and rolled back."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.agents.secrets import secret_states
from qa.deployments.passes import baseline_to_edit
from qa.deployments.routes import GITHUB_TOKEN, automation_of, live_prompt, save_automation
from qa.scenarios.under_test import prompt_of
from qa.web.access import Request, acts_on_agent, current_agent, role_required
from qa.web.fixes.forms import AutomationForm
from qa.web.forms import showing_refusals
from scoring.vendors.prompts import same_prompt


@role_required(Role.ADMIN)
def edit(request: Request) -> HttpResponse:
    agent = current_agent(request)
    automation = automation_of(agent)
    is_on = bool(automation.route)
    automation.owner_id = automation.owner_id or request.user.pk
    form = AutomationForm(request.POST or None, instance=automation)
    if form.is_valid():
        token = form.cleaned_data["github_token"]
        with showing_refusals(form):
            save_automation(automation=form.instance, github_token=token, user=request.user)
            messages.success(request, "Saved.")
            return redirect(request.get_full_path())
    token_state = secret_states(agent, [GITHUB_TOKEN])[GITHUB_TOKEN]
    context = {"agent": agent, "form": form, "token": token_state, "is_on": is_on}
    return render(request, "settings/deployment.html", context)


@acts_on_agent(Role.ADMIN)
def check(request: Request, agent: Agent) -> HttpResponse:
    live = live_prompt(automation_of(agent))
    if same_prompt(live, prompt_of(baseline_to_edit(agent))):
        messages.success(request, "callqa can read the live prompt, and it is the baseline's.")
    else:
        messages.warning(
            request,
            "callqa can read the live prompt, but it is not the baseline's, so a deployment would "
            "be refused. Make the live prompt the baseline first.",
        )
    return redirect("settings:deployment")
