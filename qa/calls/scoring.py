"""Scoring the calls that are due: claim a batch, ask the judge, store the scorecards."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from qa.agents.judges import current_judge, judge_kind, record_spend, spending_limit_reached
from qa.agents.models import Agent, JudgeVersion
from qa.calls.models import Call, CallQuerySet, Scorecard
from qa.calls.rows import load_calls
from qa.calls.scorecards import Scored, save_scorecards
from scoring import call as plain
from scoring.judges.base import Judge, JudgeError, Verdict
from scoring.rubric import Rubric
from scoring.score import build_scorecard, needs_verdict, verdict_key

logger = logging.getLogger(__name__)

LOCAL_BATCH, LOCAL_LEASE = 25, timedelta(seconds=30)
PAID_BATCH, PAID_LEASE = 4, timedelta(minutes=20)
RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 20, 60))
"""After the last of these, a call that the judge failed on goes to a person."""

Observation = Verdict | JudgeError | None


def score_due_calls(*, agent: Agent, bulk: bool) -> int:
    """Score one batch and return its size. Any number of processes may do this at once."""
    is_paid = judge_kind(agent) != "local"
    if is_paid and spending_limit_reached(agent):
        return 0
    size, lease = (PAID_BATCH, PAID_LEASE) if is_paid else (LOCAL_BATCH, LOCAL_LEASE)
    claimed = _claim(agent, bulk, size, lease)
    if not claimed:
        return 0

    # Read after the claim: any later change raises the calls' revision, and this work is dropped.
    agent.refresh_from_db()
    rubric_version = agent.current_rubric()
    rubric, judge = rubric_version.rubric, current_judge(agent, rubric_version)
    calls = load_calls(claimed)
    keys = [verdict_key(call, rubric) if judge.is_paid else "" for call in calls]
    if judge.is_paid:
        observations = _ask_paid_judge(agent, judge, rubric, claimed, calls, keys)
    else:
        observations = list(map(partial(observe, judge.build(), rubric), calls))

    results = []
    for row, call, key, seen in zip(claimed, calls, keys, observations, strict=True):
        try:
            scorecard = build_scorecard(call, rubric, seen, judge=judge.version)
        except Exception:
            # One call that breaks a check must not hold up the others.
            logger.exception("Could not score call %s", row.pk)
            _same_revision(row).update(scoring_due_at=timezone.now() + RETRY_WAITS[-1])
        else:
            results.append(Scored(row, scorecard, seen if isinstance(seen, Verdict) else None, key))

    errors = {
        row.pk: seen
        for row, seen in zip(claimed, observations, strict=True)
        if isinstance(seen, JudgeError)
    }
    with transaction.atomic():
        for result in save_scorecards(results, rubric_version=rubric_version, judge=judge):
            if error := errors.get(result.call.pk):
                _plan_retry(result.call, error)
    return len(claimed)


def score_all_due(agent: Agent) -> None:
    """Score in this process what a worker otherwise would."""
    for bulk in (False, True):
        while score_due_calls(agent=agent, bulk=bulk):
            pass


@transaction.atomic
def _claim(agent: Agent, bulk: bool, size: int, lease: timedelta) -> list[Call]:
    """Putting the due time off is the claim: if this process dies, the calls fall due again."""
    now = timezone.now()
    due = agent.calls.filter(scoring_is_bulk=bulk, scoring_due_at__lte=now)
    claimed = list(
        due.order_by("scoring_due_at").select_for_update(skip_locked=True, no_key=True)[:size]
    )
    Call.objects.filter(pk__in=[call.pk for call in claimed]).update(scoring_due_at=now + lease)
    return claimed


def _same_revision(call: Call) -> CallQuerySet:
    return Call.objects.filter(pk=call.pk, revision=call.revision)


def _ask_paid_judge(
    agent: Agent,
    judge: JudgeVersion,
    rubric: Rubric,
    rows: Sequence[Call],
    calls: Sequence[plain.Call],
    keys: Sequence[str],
) -> list[Observation]:
    """Ask only about calls that this judge has not already seen, as they now stand."""
    stored = Scorecard.objects.filter(
        call__in=rows, judge=judge, verdict_key__in=keys, verdict__isnull=False
    )
    known: dict[str, Observation] = {
        key: Verdict.model_validate(verdict).model_copy(update={"usage": None})
        for key, verdict in stored.values_list("verdict_key", "verdict")
    }
    unseen = {key: call for key, call in zip(keys, calls, strict=True) if key not in known}
    with ThreadPoolExecutor(PAID_BATCH) as pool:
        answers = pool.map(partial(observe, judge.build(), rubric), unseen.values())
        for key, answer in zip(unseen, answers, strict=True):
            known[key] = answer
            record_spend(agent=agent, usage=answer.usage if answer else None)
    return [known[key] for key in keys]


def observe(judge: Judge, rubric: Rubric, call: plain.Call) -> Observation:
    if not needs_verdict(call):
        return None
    try:
        return judge.observe(call, rubric)
    except JudgeError as error:
        return error
    except Exception as error:
        logger.exception("The judge crashed")
        return JudgeError(f"The judge crashed ({type(error).__name__}). See the worker's log.")


def _plan_retry(call: Call, error: JudgeError) -> None:
    # A refusal or a bad citation gets one more try; an outage gets them all.
    waits = RETRY_WAITS if error.retryable else RETRY_WAITS[:1]
    due = None
    if call.scoring_failures < len(waits):
        asked = timedelta(seconds=error.retry_after_s or 0)
        due = timezone.now() + max(waits[call.scoring_failures], asked)
    Call.objects.filter(pk=call.pk).update(
        scoring_due_at=due, scoring_failures=F("scoring_failures") + 1
    )
