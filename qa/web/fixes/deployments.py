"""What went live, and recording, retrying or taking back a deployment."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from qa.accounts.models import Role
from qa.deployments import services
from qa.deployments.models import Deployment
from qa.deployments.passes import with_gate_verdict
from qa.deployments.routes import automation_of
from qa.fixes import shipments
from qa.fixes.deployment_records import correct_deployment, record_deployment, remove_deployment
from qa.fixes.verdicts import verify_fixes
from qa.web.access import Request, acts_on, current_agent, role_required
from qa.web.fixes.forms import CorrectionForm, RecordForm
from qa.web.forms import showing_refusals
from qa.web.paging import keyset_page


@require_safe
def deployment_list(request: Request) -> HttpResponse:
    agent = current_agent(request)
    rows = agent.deployments.select_related("author", "reverts", "rollback", "gate_run")
    context = {
        "agent": agent,
        "automation": automation_of(agent),
        "page": keyset_page(with_gate_verdict(rows).prefetch_related("fixes"), "-id", request.GET),
    }
    return render(request, "fixes/deployments.html", context)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    rows = Deployment.objects.select_related("agent", "author", "reverts", "rollback", "gate_run")
    deployment = get_object_or_404(with_gate_verdict(rows).prefetch_related("fixes"), pk=pk)
    context = {"deployment": deployment, "can_roll_back": services.can_roll_back(deployment)}
    return render(request, "fixes/deployment.html", context)


@role_required(Role.ADMIN)
def record(request: Request) -> HttpResponse:
    agent = current_agent(request)
    form = RecordForm(agent, request.POST or None, initial={"fixes": request.GET.getlist("fix")})
    if form.is_valid():
        with showing_refusals(form):
            asked_at = timezone.now()
            deployment = record_deployment(agent=agent, user=request.user, **form.cleaned_data)
            if deployment.created_at < asked_at:
                kept = "callqa saw it go live, so its time stands" if deployment.is_ours else ""
                messages.info(
                    request, f"{deployment} was already known: {kept or 'it is updated'}."
                )
            verify_fixes(agent)
            return redirect(deployment)
    context = {
        "form": form,
        "heading": "Record a deployment",
        "intro": f"For a change to {agent} that is live already. Nothing is sent to the agent.",
        "back": agent.page_url("fixes:deployments"),
    }
    return render(request, "fixes/form.html", context)


@role_required(Role.ADMIN)
def correct(request: Request, pk: int) -> HttpResponse:
    deployment = get_object_or_404(Deployment.objects.exclude(live_at=None), pk=pk)
    form = CorrectionForm(deployment, request.POST or None)
    if form.is_valid():
        with showing_refusals(form):
            correct_deployment(deployment=deployment, user=request.user, **form.cleaned_data)
            verify_fixes(deployment.agent)
            messages.success(request, "Saved.")
            return redirect(deployment)
    context = {
        "form": form,
        "heading": f"Correct {deployment}",
        "intro": "If its time changes, its fixes are counted again from the new one.",
        "back": deployment.get_absolute_url(),
    }
    return render(request, "fixes/form.html", context)


@acts_on(Deployment)
def remove(request: Request, deployment: Deployment) -> HttpResponse:
    name = str(deployment)
    remove_deployment(deployment=deployment, user=request.user)
    messages.success(request, f"Removed {name}.")
    return redirect(deployment.agent.page_url("fixes:deployments"))


@acts_on(Deployment)
def roll_back(request: Request, deployment: Deployment) -> HttpResponse:
    return redirect(services.roll_back(deployment=deployment, user=request.user))


@acts_on(Deployment)
def try_again(request: Request, deployment: Deployment) -> None:
    services.try_again(deployment=deployment, user=request.user)


@acts_on(Deployment)
def discard(request: Request, deployment: Deployment) -> None:
    shipments.discard(deployment=deployment, user=request.user)
