"""Background work. A job holds keys and a cause, and so nothing of a call's verdict."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.jobs.kinds import kind_of
from qa.jobs.models import Job
from qa.jobs.services import cancel_job, retry_job
from qa.web.access import Request, role_required

MOST_SHOWN = 100


@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    now = timezone.now()
    # Periodic work is left out until it runs, is late or has a problem.
    routine = Q(args=[], state=Job.State.WAITING, problem="", due_at__gt=now)
    sections = {
        "Under way": Job.objects.under_way().exclude(routine).order_by("state", "due_at"),
        "Stopped": Job.objects.filter(due_at=None).order_by("-pk"),
    }
    shown = [
        (title, jobs.count(), [(job, kind_of(job)) for job in jobs[:MOST_SHOWN]])
        for title, jobs in sections.items()
    ]
    return render(request, "settings/jobs.html", {"sections": shown, "now": now})


@require_POST
@role_required(Role.ADMIN)
def change(request: Request, pk: int) -> HttpResponse:
    if job := Job.objects.filter(pk=pk).first():
        (cancel_job if "cancel" in request.POST else retry_job)(job=job, user=request.user)
    else:
        messages.info(request, "That work has finished.")
    return redirect("settings:jobs")
