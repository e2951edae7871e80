"""The panel in which an admin tries a model, beside the agent's unsaved settings."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from qa.accounts.models import Role
from qa.agents.judges import judge_kind
from qa.agents.models import Agent, JudgeTrial
from qa.calls.judge_trial import Outcome, start_trial
from qa.calls.rows import load_call
from qa.web.access import Request, role_required
from qa.web.settings.agents import AgentForm
from scoring.errors import InputError
from scoring.llm import make_model
from scoring.llm.prices import DEAR

PANEL = "settings/judge_trial.html"


@require_POST
@role_required(Role.ADMIN)
def start(request: Request, slug: str) -> HttpResponse:
    agent, chosen = get_object_or_404(Agent, slug=slug), Agent()
    form = AgentForm(request.POST, instance=chosen)
    try:
        if faults := [form.errors[name][0] for name in form.errors if name.startswith("judge_")]:
            raise InputError(str(faults[0]))
        trial = start_trial(
            agent=agent,
            kind=judge_kind(chosen),
            model=chosen.judge_model,
            mask=chosen.mask_for_judge,
            user=request.user,
        )
    except InputError as error:
        return render(request, PANEL, {"agent": agent, "refusal": error})
    return render(request, PANEL, {"agent": agent, "trial": trial})


@require_safe
@role_required(Role.ADMIN)
def panel(request: Request, pk: int) -> HttpResponse:
    trial = get_object_or_404(JudgeTrial, pk=pk, user=request.user)
    agent, outcome = trial.agent, Outcome.of(trial)
    shown = agent.calls.open_to(request.user).filter(expired_at=None).in_bulk(trial.calls)
    rows: list[Any] = []
    for tried in outcome.calls:
        if call := shown.get(tried.call_pk):
            turns = list(load_call(call).numbered_turns())
            cited = [(name, [t for t in turns if t[0] in some]) for name, some in tried.findings]
            rows.append((call, tried, cited))
    context = {
        "agent": agent,
        "trial": trial,
        "outcome": outcome,
        "failed": len(outcome.calls) - outcome.judged,
        "rows": rows,
        "rubric": agent.current_rubric().rubric,
        "model": make_model(trial.kind, trial.model),
        "dear": DEAR,
    }
    return render(request, PANEL, context)
