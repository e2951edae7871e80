"""Trying a model as the judge on a few recent calls. No scorecard or judge version is kept."""

import time
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import current_judge, record_spend, spending_limit_reached
from qa.agents.models import Agent, JudgeTrial
from qa.calls.rescoring_preview import KEPT_FOR
from qa.calls.rows import load_call, load_calls
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.models import Queue
from scoring.checks.task import needs_verdict
from scoring.errors import InputError
from scoring.failures import observe
from scoring.judges.base import Judge, JudgeError
from scoring.llm import Usage, make_model, total_usage
from scoring.score import build_scorecard

TRIAL_CALLS = 5
LOOKED_AT = 50


class TriedCall(BaseModel):
    """It holds none of the call's words, so that erasure has nothing to find here."""

    call_pk: int
    seconds: float
    usage: Usage | None
    score: float | None
    band: str | None
    findings: list[tuple[str, tuple[int, ...]]]
    """Each criterion that the model found, with its turns."""
    problem: str


@dataclass(frozen=True)
class Outcome:
    calls: list[TriedCall]

    @classmethod
    def of(cls, trial: JudgeTrial) -> "Outcome":
        return cls([TriedCall.model_validate(each) for each in trial.results])

    @property
    def judged(self) -> int:
        return sum(not call.problem for call in self.calls)

    @property
    def answered(self) -> list[TriedCall]:
        return [call for call in self.calls if call.usage]

    @property
    def seconds(self) -> float:
        """The median, since the first call also loads the provider's library."""
        return median(call.seconds for call in self.answered)

    @property
    def usd_a_thousand(self) -> float | None:
        cost = total_usage(call.usage for call in self.calls).known_cost_usd
        return None if cost is None else 1000 * cost / len(self.answered)


@transaction.atomic
def start_trial(*, agent: Agent, kind: str, model: str, mask: bool, user: User) -> JudgeTrial:
    require_role(user, Role.ADMIN)
    if kind == "local":
        raise InputError("Choose a model to try. The local judge is free, and needs no trial.")
    asked = make_model(kind, model, agent.connections())
    if asked.obstacle:
        raise InputError(asked.obstacle)
    readable = agent.calls.live().open_to(user).filter(expired_at=None)
    rows = list(readable.order_by("-pk")[:LOOKED_AT])
    spoken = [
        row.pk for row, call in zip(rows, load_calls(rows), strict=True) if needs_verdict(call)
    ]
    if not spoken:
        raise InputError("There is no call to try it on, apart from any that await a blind audit.")
    JudgeTrial.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    trial = JudgeTrial.objects.create(
        agent=agent, user=user, kind=kind, model=asked.name, mask=mask, calls=spoken[:TRIAL_CALLS]
    )
    record_event(user=user, action="judge.tried", subject=agent.slug, kind=kind, model=asked.name)
    try_next_call.enqueue(trial.pk)
    return trial


def _stop(problem: str, trial_id: int) -> None:
    JudgeTrial.objects.filter(pk=trial_id).update(problem=problem)


@job("Try a judge", Queue.JUDGE, waits=(), on_stop=_stop, on_retry=lambda pk: _stop("", pk))
def try_next_call(attempt: Attempt, trial_id: int) -> timedelta | None:
    """One at a time, so that each time is the model's own, and later calls meet a warm cache."""
    trial = JudgeTrial.objects.filter(pk=trial_id).first()
    if trial is None or trial.is_over:
        return None
    attempt.report(len(trial.results), len(trial.calls))
    row = trial.agent.calls.filter(pk=trial.calls[len(trial.results)], expired_at=None).first()
    if row is None or spending_limit_reached(trial.agent):
        _stop("Today's spending limit is reached." if row else "A call was erased.", trial_id)
        return None
    call, rubric, judge = load_call(row), trial.agent.current_rubric().rubric, _judge(trial)
    started = time.perf_counter()
    seen = observe(judge, rubric, call)
    seconds, usage = time.perf_counter() - started, seen.usage if seen else None
    record_spend(agent=trial.agent, usage=usage)
    card = build_scorecard(call, rubric, seen, judge=judge.version(rubric))
    tried = TriedCall(
        call_pk=row.pk,
        seconds=seconds,
        usage=usage,
        score=card.score,
        band=card.band,
        findings=[(it.criterion, it.turns) for it in card.deductions if it.source == "judge"],
        problem=str(seen) if isinstance(seen, JudgeError) else "",
    )
    JudgeTrial.objects.filter(pk=trial_id).update(
        results=[*trial.results, tried.model_dump(mode="json")]
    )
    if isinstance(seen, JudgeError) and seen.retryable:
        _stop("The other calls were not tried.", trial_id)
    return AT_ONCE


def _judge(trial: JudgeTrial) -> Judge:
    """Today's judge, with its examples, on the trial's model. These changes are never saved."""
    version = current_judge(trial.agent)
    version.kind, version.model = trial.kind, trial.model
    version.agent.mask_for_judge = trial.mask
    return version.build()
