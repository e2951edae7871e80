"""A challenger judging new live calls beside the current judge. It changes no scorecard."""

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.contrib.postgres.expressions import ArraySubquery
from django.db import IntegrityError, transaction
from django.db.models import Exists, Max, OuterRef

from calibration.rates import Rate
from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.acceptance import required_criteria
from qa.agents.judges import current_judge, spent_today, usable_rubric
from qa.agents.models import JudgeVersion
from qa.calls.models import Call, Deduction
from qa.calls.rows import load_calls
from qa.calls.scoring import LOCAL_BATCH, PAID_BATCH
from qa.gold.models import JudgeRun, RunResult
from qa.gold.runs import LIMIT_WAIT, mark_stopped, reopen, take_step
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from scoring.errors import InputError

MOST_CALLS = 1_000
MOST_BUDGET_USD = 10_000
LOOK_EVERY = timedelta(minutes=2)
SHARE_OF_THE_DAY = 0.5
"""Of the agent's daily limit. The rest is kept for the judge whose scores count."""

State, Status = JudgeRun.State, Call.Status


@transaction.atomic
def start_shadow(*, judge: JudgeVersion, budget_usd: float, user: User) -> JudgeRun:
    require_role(user, Role.ADMIN)
    rubric_version, model = usable_rubric(judge), judge.build().model
    if judge == current_judge(judge.agent):
        raise InputError("This version already scores the live calls.")
    if model and not 0 < budget_usd <= MOST_BUDGET_USD:
        raise InputError(f"Give a budget of more than $0 and at most ${MOST_BUDGET_USD:,}.")
    try:
        run = judge.runs.create(
            rubric_version=rubric_version,
            is_shadow=True,
            after_call=Call.objects.aggregate(last=Max("pk", default=0))["last"],
            budget_usd=budget_usd if model else None,
            unpriced=bool(model and not model.is_priced),
            author=user,
        )
    except IntegrityError:
        raise InputError("This version is already shadowing.") from None
    record_event(user=user, action="judge.shadowed", subject=judge.version, budget=run.budget_usd)
    advance_shadow.enqueue(run.pk)
    return run


@job("Shadow live calls with a judge", Queue.BULK, on_stop=mark_stopped, on_retry=reopen)
def advance_shadow(attempt: Attempt, run_id: int) -> timedelta | None:
    running = JudgeRun.objects.filter(pk=run_id, state=State.RUNNING)
    if not (run := running.select_related("judge__agent", "rubric_version").first()):
        return None
    agent = run.judge.agent
    if run.judge.is_paid and spent_today(agent) >= SHARE_OF_THE_DAY * float(
        agent.daily_spend_limit_usd
    ):
        running.update(note="Waiting: half of today's spending limit is used.")
        return LIMIT_WAIT
    pending = run.results.filter(status=Status.PENDING)
    ending = "" if pending.exists() else _take_calls(run)
    running.update(state=State.FINISHED if ending else State.RUNNING, note=ending)
    if not pending.exists():
        return None if ending else LOOK_EVERY
    wait = take_step(attempt, run)
    attempt.report(run.results.count(), MOST_CALLS)
    return wait


def _take_calls(run: JudgeRun) -> str:
    """Add as many new calls as one step and the budget allow, or say why the shadow is over."""
    judge, room = run.judge, MOST_CALLS - run.results.count()
    if judge == current_judge(judge.agent):
        return "It has become the current judge."
    if not room:
        return f"It has seen {MOST_CALLS:,} calls."
    new = (
        judge.agent.calls.live()
        .filter(pk__gt=run.after_call or 0, status=Status.SCORED, expired_at=None)
        .exclude(Exists(run.results.filter(call=OuterRef("pk"))))
    )
    calls = list(new.order_by("pk")[: min(room, PAID_BATCH if judge.is_paid else LOCAL_BATCH)])
    if calls and run.budget_usd is not None:
        built, loaded, rubric = judge.build(), load_calls(calls), run.rubric_version.rubric
        while run.cost_usd + built.estimate(loaded[: len(calls)], rubric).cost_usd > run.budget_usd:
            calls.pop()
            if not calls:
                return "Its budget is used up."
    RunResult.objects.bulk_create(RunResult(run=run, call=call) for call in calls)
    return ""


class Difference(NamedTuple):
    call: int
    name: str
    criterion: str
    is_found: bool
    """By the challenger, and not by the judge that scored the call; or the other way about."""


@dataclass(frozen=True)
class Shadow:
    run: JudgeRun
    differing: Rate
    """Of the calls that both judges scored, those on which they differ about a cap."""
    unscored: int
    unchecked: int
    """Those on which it left a cap unchecked that the other judge checked."""
    differences: list[Difference]


def latest_shadow(judge: JudgeVersion, user: User) -> Shadow | None:
    """A call that awaits this user's audit is in none of the figures."""
    if not (run := judge.runs.filter(is_shadow=True).select_related("rubric_version").first()):
        return None
    live = Deduction.objects.filter(scorecard=OuterRef("call__scorecard")).values("criterion")
    seen = Call.objects.filter(pk=OuterRef("call")).open_to(user)
    results = run.results.filter(Exists(seen)).exclude(status=Status.PENDING).order_by("-call_id")
    rows = results.annotate(live=ArraySubquery(live)).values_list(
        *("call", "call__external_id", "status", "call__status", "failed", "live"),
        *("unchecked", "call__scorecard__unchecked"),
    )
    caps, differences = required_criteria(run.rubric_version.rubric), []
    scored = unscored = unchecked = 0
    for pk, name, status, live_status, own, theirs, own_gaps, their_gaps in rows:
        unscored += status != Status.SCORED
        if status == live_status == Status.SCORED:
            scored += 1
            unchecked += any(cap in own_gaps and cap not in their_gaps for cap in caps)
            differences += [
                Difference(pk, name, cap, cap in own)
                for cap in caps
                if (cap in own) != (cap in theirs)
            ]
    differing = Rate.of(len({each.call for each in differences}), scored)
    return Shadow(run, differing, unscored, unchecked, differences)
