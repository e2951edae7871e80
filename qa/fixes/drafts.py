"""Edits of the baseline's prompt: asked of a model, typed by a person, or drafted each week."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role, require_role_if_user
from qa.agents.judges import drafting_model
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls.rows import load_call
from qa.deployments.passes import baseline_to_edit
from qa.fixes.candidates import candidate_with, send_to_gate
from qa.fixes.models import Draft, Fix
from qa.fixes.services import (
    choose_candidate,
    default_title,
    findings_of,
    fixes_for,
    lock_in_hand,
    open_fix,
)
from qa.insights.days import zone_of
from qa.insights.history import load_history
from qa.insights.patterns import ranked_patterns
from qa.insights.periods import Period
from qa.insights.totals import count_all_changes
from qa.jobs.kinds import Attempt, job
from qa.jobs.leases import minutes
from qa.jobs.models import Queue
from qa.scenarios.under_test import prompt_of
from scoring.drafting.prompt_edit import Evidence, PromptEditReply, draft_edit
from scoring.errors import InputError
from scoring.llm import ModelError, Usage
from scoring.vendors.prompts import same_prompt

FINDINGS_SHOWN = 10
RANKED_OVER_DAYS = 28
WEEKLY_HYPOTHESIS = "The prompt lacks a rule that would prevent this. Opened by the weekly draft."


@transaction.atomic
def request_draft(*, fix: Fix, user: User | None) -> Draft:
    """Queue a draft for the worker. Asked twice, it drafts once."""
    require_role_if_user(user, Role.REVIEWER)
    lock_in_hand(fix)
    baseline = baseline_to_edit(fix.agent)
    model = drafting_model(fix.agent).name
    if not _evidence(fix):
        raise InputError("A draft is made from confirmed findings. Confirm one in review first.")
    asked = {"baseline": baseline, "author": user, "model": model}
    draft, is_new = fix.drafts.get_or_create(state=Draft.State.WAITING, defaults=asked)
    if is_new:
        write_draft.enqueue(draft.pk)
    return draft


@transaction.atomic
def save_edit(*, fix: Fix, prompt: str, user: User) -> Draft:
    require_role(user, Role.REVIEWER)
    lock_in_hand(fix)
    baseline = baseline_to_edit(fix.agent)
    if not prompt.strip() or same_prompt(prompt, prompt_of(baseline)):
        raise InputError("That is empty, or the same as the baseline's prompt.")
    draft = Draft(fix=fix, baseline=baseline, author=user, state=Draft.State.READY)
    _adopt(draft, prompt.replace("\r\n", "\n"))
    return draft


def _fail(problem: str, draft_id: int) -> None:
    waiting = Draft.objects.filter(pk=draft_id, state=Draft.State.WAITING)
    waiting.update(state=Draft.State.FAILED, problem=problem)


def _reopen(draft_id: int) -> None:
    Draft.objects.filter(pk=draft_id).update(state=Draft.State.WAITING, problem="")


@job("Draft a prompt edit", Queue.JUDGE, waits=minutes(2, 2), on_stop=_fail, on_retry=_reopen)
def write_draft(attempt: Attempt, draft_id: int) -> None:
    """No transaction is open while the model answers."""
    mine = Draft.objects.filter(pk=draft_id, state=Draft.State.WAITING)
    if not (
        draft := mine.select_related("fix__agent", "fix__pattern", "baseline", "author").first()
    ):
        return
    try:
        drafted = _ask(draft)
        with attempt.finish():
            draft.rationale, draft.state = drafted.rationale, Draft.State.READY
            _adopt(draft, drafted.prompt)
            try:
                with transaction.atomic():
                    if draft.author is None:
                        send_to_gate(fix=draft.fix, user=None)
            except InputError as error:
                draft.problem = f"It could not be sent to the gate: {error}"
                draft.save(update_fields=["problem"])
    except PermissionDenied as error:
        raise InputError(str(error)) from error
    except ModelError as error:
        mine.update(problem=str(error))
        raise


def draft_weekly(agent: Agent) -> Draft | None:
    """Draft for the costliest confirmed pattern that has no candidate and is not being verified."""
    count_all_changes(agent)
    with transaction.atomic():
        lock_agent(agent)
        lately = timezone.now() - timedelta(days=6)
        if Draft.objects.filter(fix__agent=agent, author=None, created_at__gt=lately).exists():
            return None
        fix = _next_to_draft(agent)
        return request_draft(fix=fix, user=None) if fix else None


def _next_to_draft(agent: Agent) -> Fix | None:
    zone = zone_of(agent.pk)
    recent = Period.ending(timezone.localdate(timezone=zone), days=RANKED_OVER_DAYS, zone=zone)
    history = load_history(agent, recent, None)
    failed = [Fix.Result.NOT_FIXED, Fix.Result.REGRESSED]
    for ranked in ranked_patterns(history):
        new = Fix(agent=agent, pattern=ranked.pattern)
        if not (ranked.confirmed and _evidence(new)):
            continue
        # A fix that someone dropped is a decision, which holds while its calls are in the ranking.
        holds = Q(closed_at=None) | Q(closed_at__gte=history.period.moments[0])
        known = fixes_for(ranked.pattern).filter(holds).exclude(verdict__in=failed)
        if (fix := known.first()) is None:
            owner = agent.automation.owner
            return open_fix(
                pattern=ranked.pattern, owner=owner, hypothesis=WEEKLY_HYPOTHESIS, user=None
            )
        if fix.is_in_hand and not (fix.candidate_id or fix.drafts.exists()):
            return fix
    return None


def _evidence(fix: Fix) -> list[Evidence]:
    confirmed = findings_of(fix, None).filter(
        is_confirmed=True, awaits_audit=False, call__expired_at=None
    )
    return [
        Evidence(item.reason, item.quote, load_call(item.call))
        for item in confirmed[:FINDINGS_SHOWN]
    ]


def _ask(draft: Draft) -> PromptEditReply:
    def count(usage: Usage) -> None:
        draft.cost_usd += usage.cost_usd
        Draft.objects.filter(pk=draft.pk).update(cost_usd=draft.cost_usd)

    fix = draft.fix
    model = drafting_model(fix.agent, on_spend=count)
    draft.model, draft.unpriced = model.name, not model.is_priced
    criterion = fix.agent.current_rubric().rubric.criteria.get(fix.pattern.criterion)
    return draft_edit(
        model,
        prompt=prompt_of(draft.baseline),
        failure=f"{default_title(fix.pattern)}. {criterion.wording if criterion else ''}",
        hypothesis=fix.hypothesis,
        findings=_evidence(fix),
    )


def _adopt(draft: Draft, prompt: str) -> None:
    fix, user = draft.fix, draft.author
    lock_in_hand(fix)
    draft.candidate = candidate_with(prompt, fix=fix, baseline=draft.baseline, user=user)
    draft.problem = ""
    draft.save()
    choose_candidate(fix=fix, candidate=draft.candidate, user=user)
    record_event(user=user, action="fix.drafted", subject=f"fix {fix.pk}", model=draft.model)
