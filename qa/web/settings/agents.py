from copy import copy
from datetime import timedelta

from django import forms
from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from qa.accounts.models import Role
from qa.agents.edits import add_agent, update_agent
from qa.agents.judges import current_judge, judge_kind
from qa.agents.models import Agent
from qa.web.access import Request, role_required
from qa.web.fields import PercentField
from scoring.domains import TEMPLATES
from scoring.judges import default_kind, judge_kinds
from scoring.llm.prices import DEAR
from scoring.rubric_text import RubricText

SPEND_DAYS = 30


class NewAgentForm(forms.ModelForm):  # type: ignore[type-arg]
    rubric = forms.ChoiceField(
        label="Start from the template", choices=lambda: [(name, name) for name in TEMPLATES]
    )

    class Meta:
        model = Agent
        fields = ["name", "slug"]
        help_texts = {"slug": "Names the agent in commands and addresses, and cannot be changed."}


class AgentForm(forms.ModelForm):  # type: ignore[type-arg]
    audit_rate = PercentField(
        label="Audit rate (%)",
        help_text="The share of new calls drawn for blind audit. Keep it high until the judge "
        "is accepted.",
    )
    second_audit_share = PercentField(
        label="Second audits (%)",
        help_text="The share of audits that also go to a second reviewer, if there is one.",
    )
    judge_kind = forms.ChoiceField(
        label="Judge",
        required=False,
        choices=lambda: [
            ("", f"Automatic (now {judge_kinds()[default_kind()]})"),
            *judge_kinds().items(),
        ],
        help_text="Automatic is a model when the server has a key. Another judge or model is a new "
        "judge version, which needs its own acceptance.",
    )

    class Meta:
        model = Agent
        fields = [
            "name",
            "audit_rate",
            "second_audit_share",
            "judge_kind",
            "judge_model",
            "mask_for_judge",
            "daily_spend_limit_usd",
        ]
        labels = {"judge_model": "Model"}
        help_texts = {
            "judge_model": "As its provider names it. If blank: the server's CALLQA_JUDGE_MODEL, "
            "or the provider's default. It also drafts fixes and plays simulated callers."
        }


@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    form = NewAgentForm(request.POST or None)
    if form.is_valid():
        text = RubricText.extending(form.cleaned_data.pop("rubric"))
        agent = add_agent(user=request.user, rubric_text=text, **form.cleaned_data)
        messages.success(request, f"{agent} is ready for calls.")
        return redirect("settings:agent", agent.slug)
    today = timezone.now().date()
    lately = Q(spend__day__gt=today - timedelta(days=SPEND_DAYS))
    agents = Agent.objects.annotate(
        spent_today=Sum("spend__cost_usd", filter=Q(spend__day=today), default=0),
        unpriced_today=Count("spend", filter=Q(spend__day=today, spend__unpriced=True)),
        unpriced_lately=Count("spend", filter=lately & Q(spend__unpriced=True)),
        spent_lately=Sum("spend__cost_usd", filter=lately, default=0),
    ).order_by("name")
    rows = [(agent, judge_kind(agent)) for agent in agents]
    return render(request, "settings/agents.html", {"rows": rows, "form": form})


@role_required(Role.ADMIN)
def edit(request: Request, slug: str) -> HttpResponse:
    agent = get_object_or_404(Agent, slug=slug)
    judge = current_judge(agent)
    # A form writes on its instance even when it is invalid, so it gets a copy.
    form = AgentForm(request.POST or None, instance=copy(agent))
    if (kind := request.GET.get("judge")) in judge_kinds() and kind != judge.kind:
        form.initial.update(judge_kind=kind, judge_model="")
    if form.is_valid():
        agent = update_agent(agent=agent, user=request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        if (new := current_judge(agent)) != judge and not new.is_accepted:
            messages.warning(
                request,
                "This is a new judge version, so its scores are provisional until it is accepted. "
                "Earlier calls can be rescored from the Rubric page.",
            )
        return redirect("settings:agent", slug)
    context = {
        "agent": agent,
        "form": form,
        "judge": judge,
        "model": judge.build().model,
        "dear": DEAR,
        "days": agent.spend.all()[:SPEND_DAYS],
        **agent.spend.aggregate(
            total=Sum("cost_usd", default=0), unpriced_days=Count("pk", filter=Q(unpriced=True))
        ),
    }
    return render(request, "settings/agent.html", context)
