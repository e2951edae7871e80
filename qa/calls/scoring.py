"""Scoring the calls that are due: claim a batch, ask the judge, store the scorecards."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, Func, JSONField, Min, Value
from django.utils import timezone

from qa.agents.judges import current_judge, judge_kind, record_spend, spending_limit_reached
from qa.agents.models import Agent, JudgeVersion, RubricVersion
from qa.calls.models import Call, CallQuerySet, Scorecard
from qa.calls.rows import load_call, load_calls
from qa.calls.scorecards import Scored, save_scorecards
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.leases import MOST_ATTEMPTS, Lease, back_off, minutes
from qa.jobs.models import Queue
from scoring import call as plain
from scoring.failures import Observation, incomplete_scorecard, observe
from scoring.judges.base import Judge, JudgeError
from scoring.judges.local.model import SENTENCE_MODEL, sentence_model
from scoring.pretrained_model import ModelUnavailableError
from scoring.score import build_scorecard, verdict_key
from scoring.separate_process import OverranError, SeparateProcess, run_within
from scoring.verdict import Verdict

logger = logging.getLogger(__name__)

LOCAL_BATCH, PAID_BATCH = 25, 4
RETRY_WAITS = minutes(1, 5, 20, 60)
"""After the last of these, a call that the judge failed on goes to a person."""


ORDINARY_CHARACTERS = 30_000
"""Half an hour of speech, which takes the local judge about two seconds."""
ORDINARY_JSON = 1_000_000
IN_BATCH_LIMIT_S, ALONE_LIMIT_S = 10, 120
CUT_SHORT = f"Scoring was cut short {MOST_ATTEMPTS} times, so the call was set aside."
HELD_UP_WAIT = timedelta(seconds=15)

Run = Callable[[Callable[[], Any]], Any]

# By `bulk`. However many calls wait to be tried alone, they take one thread of each queue.
_trying_alone = {False: threading.Lock(), True: threading.Lock()}


@dataclass(frozen=True)
class _Terms:
    """What calls are scored with."""

    agent: Agent
    rubric_version: RubricVersion
    judge_version: JudgeVersion
    judge: Judge


@dataclass(frozen=True)
class _Result:
    scored: Scored
    error: JudgeError | None = None
    is_final: bool = False


def queue_scoring(agent: Agent, *, bulk: bool) -> None:
    """One job drains the agent's calls, whose own due times are the work list."""
    (score_bulk_calls if bulk else score_live_calls).enqueue(agent.pk)


@job("Score live calls", Queue.JUDGE, is_upkeep=True, is_parallel=True)
def score_live_calls(attempt: Attempt, agent_id: int) -> timedelta | None:
    return _drain(Agent.objects.filter(pk=agent_id).first(), bulk=False)


@job("Score imported and rescored calls", Queue.BULK, is_upkeep=True, is_parallel=True)
def score_bulk_calls(attempt: Attempt, agent_id: int) -> timedelta | None:
    return _drain(Agent.objects.filter(pk=agent_id).first(), bulk=True)


@job("Look for unscored calls", Queue.LIVE, every=timedelta(minutes=5))
def sweep_unscored_calls(attempt: Attempt) -> None:
    """Those that fell due with no job, as by an upgrade."""
    for agent in Agent.objects.all():
        for bulk in (False, True):
            if agent.calls.filter(scoring_is_bulk=bulk, scoring_due_at__isnull=False).exists():
                queue_scoring(agent, bulk=bulk)


@job("Score again once the sentence model is here", Queue.BULK, is_upkeep=True)
def rescore_calls_that_waited(attempt: Attempt) -> timedelta | None:
    with suppress(ModelUnavailableError):
        if SENTENCE_MODEL.is_fetched and sentence_model():
            _rescore_those_without_the_model()
            return None
    return HELD_UP_WAIT


def score_due_calls(*, agent: Agent, bulk: bool) -> int:
    """Score some calls and say how many were taken. Any number of processes may do this at once."""
    return _score_batch(agent, bulk) or _score_each_alone(agent, bulk)


def score_all_due(agent: Agent) -> None:
    """Score in this process what a worker otherwise would."""
    for bulk in (False, True):
        while score_due_calls(agent=agent, bulk=bulk):
            pass


def _drain(agent: Agent | None, bulk: bool) -> timedelta | None:
    if agent is None:
        return None
    if (taken := score_due_calls(agent=agent, bulk=bulk)) >= PAID_BATCH:
        queue_scoring(agent, bulk=bulk)  # So that an idle thread joins in on the next batch.
        score_due_calls(agent=agent, bulk=bulk)
    waiting = agent.calls.filter(scoring_is_bulk=bulk, scoring_due_at__isnull=False)
    if (first := waiting.aggregate(first=Min("scoring_due_at"))["first"]) is None:
        return None
    wait: timedelta = first - timezone.now()
    return max(wait, AT_ONCE) if taken or wait > AT_ONCE else HELD_UP_WAIT


def _score_batch(agent: Agent, bulk: bool) -> int:
    with _claim(agent, bulk, alone=False) as lease:
        if not lease.rows:
            return 0
        terms, batch = _terms(agent, lease.rows), {}
        for row, call in zip(lease.rows, load_calls(lease.rows), strict=True):
            spoken = sum(len(turn.text) for turn in call.turns)
            if spoken > ORDINARY_CHARACTERS or len(call.model_dump_json()) > ORDINARY_JSON:
                _leave_for_alone(row)
            else:
                batch[row] = call
        results = _score(terms, batch, partial(run_within, IN_BATCH_LIMIT_S), alone=False)
        _save(terms, results, alone=False)
    return len(lease.rows)


def _leave_for_alone(row: Call) -> None:
    """It keeps the attempt that its claim counted."""
    _same_revision(row).update(scoring_due_at=row.scoring_due_at)


def _score_each_alone(agent: Agent, bulk: bool) -> int:
    """Long or slow calls, and those whose claim lapsed, in a process that can be stopped."""
    if not _trying_alone[bulk].acquire(blocking=False):
        return 0
    count, process = 0, SeparateProcess(ALONE_LIMIT_S)
    try:
        while (lease := _claim(agent, bulk, alone=True)).rows:
            with lease:
                (row,), terms = lease.rows, _terms(agent, lease.rows)
                if row.scoring_attempts >= MOST_ATTEMPTS:
                    results = [_given_up(terms, row, CUT_SHORT, is_final=True)]
                else:
                    results = _score(terms, {row: load_call(row)}, process.run, alone=True)
                _save(terms, results, alone=True)
            count += 1
    finally:
        _trying_alone[bulk].release()
        process.close()
    return count


def _claim(agent: Agent, bulk: bool, *, alone: bool) -> Lease[Call]:
    is_paid = judge_kind(agent) != "local"
    size = 1 if alone else PAID_BATCH if is_paid else LOCAL_BATCH
    due = agent.calls.filter(scoring_is_bulk=bulk)
    due = due.filter(scoring_attempts__gt=0) if alone else due.filter(scoring_attempts=0)
    if is_paid and spending_limit_reached(agent):
        due = due.none()
    return Lease(due, size, due="scoring_due_at", attempts="scoring_attempts")


def _same_revision(call: Call) -> CallQuerySet:
    return Call.objects.filter(pk=call.pk, revision=call.revision)


def _terms(agent: Agent, claimed: Sequence[Call]) -> _Terms:
    """Read after the claim: any later change raises the calls' revision, and drops this work."""
    try:
        agent.refresh_from_db()
        rubric_version = agent.current_rubric()
        judge = current_judge(agent, rubric_version)
        return _Terms(agent, rubric_version, judge, judge.build())
    except Exception:
        for row in claimed:  # The fault is not theirs, so it is not counted against them.
            _same_revision(row).update(scoring_attempts=row.scoring_attempts)
        raise


def _score(
    terms: _Terms, calls: Mapping[Call, plain.Call], run: Run, *, alone: bool
) -> list[_Result]:
    rubric, is_paid = terms.rubric_version.rubric, terms.judge_version.is_paid
    keys = {row: verdict_key(call, rubric) if is_paid else "" for row, call in calls.items()}
    answers = _ask_paid_judge(terms, calls, keys) if is_paid else {}
    if not is_paid:
        with suppress(ModelUnavailableError):
            sentence_model()  # It is fetched and loaded here, outside the time limit.
    results = []
    for row, call in calls.items():
        seen, key = answers.get(keys[row]), keys[row]
        try:
            if not is_paid:
                seen = run(partial(observe, terms.judge, rubric, call))
            card = run(
                partial(build_scorecard, call, rubric, seen, judge=terms.judge_version.version)
            )
        except OverranError:
            if not (alone or is_paid):  # A verdict that was paid for is stored instead.
                _leave_for_alone(row)
                continue
            limit_s = ALONE_LIMIT_S if alone else IN_BATCH_LIMIT_S
            reason = f"Scoring took over {limit_s} seconds, so the call was set aside."
            results.append(_given_up(terms, row, reason, seen, key, is_final=alone))
        except Exception as error:
            logger.exception("Could not score call %s", row.pk)
            reason = f"A check crashed ({type(error).__name__}). See the worker's log."
            results.append(_given_up(terms, row, reason, seen, key, is_final=False))
        else:
            scored = Scored(row, card, seen if isinstance(seen, Verdict) else None, key)
            results.append(_Result(scored, seen if isinstance(seen, JudgeError) else None))
    return results


def _given_up(
    terms: _Terms,
    row: Call,
    reason: str,
    seen: Observation = None,
    key: str = "",
    *,
    is_final: bool,
) -> _Result:
    """The verdict is stored with it, so that no later try pays for another."""
    rubric, judge = terms.rubric_version.rubric, terms.judge_version.version
    card = incomplete_scorecard(row.external_id, rubric, reason, judge=judge)
    scored = Scored(row, card, seen if isinstance(seen, Verdict) else None, key)
    return _Result(scored, JudgeError(reason), is_final)


@transaction.atomic
def _save(terms: _Terms, results: Sequence[_Result], *, alone: bool) -> None:
    if any("no_model" in result.scored.scorecard.gaps.values() for result in results):
        rescore_calls_that_waited.enqueue()
    by_call = {result.scored.call: result for result in results}
    for saved in save_scorecards(
        [result.scored for result in results],
        rubric_version=terms.rubric_version,
        judge=terms.judge_version,
    ):
        result, call = by_call[saved.call], saved.call
        if result.error:
            Call.objects.filter(pk=call.pk).update(
                scoring_due_at=None if result.is_final else _next_try(call, result.error),
                scoring_failures=F("scoring_failures") + 1,
                scoring_attempts=int(alone),
            )


def _ask_paid_judge(
    terms: _Terms, calls: Mapping[Call, plain.Call], keys: Mapping[Call, str]
) -> dict[str, Observation]:
    """By key. It is asked only about calls that it has not already seen, as they now stand."""
    stored = Scorecard.objects.filter(
        call__in=list(calls),
        judge=terms.judge_version,
        verdict_key__in=list(keys.values()),
        verdict__isnull=False,
    )
    known: dict[str, Observation] = {
        key: Verdict.model_validate(verdict).model_copy(update={"usage": None})
        for key, verdict in stored.values_list("verdict_key", "verdict")
    }
    unseen = {keys[row]: call for row, call in calls.items() if keys[row] not in known}
    with ThreadPoolExecutor(PAID_BATCH) as pool:
        ask = partial(observe, terms.judge, terms.rubric_version.rubric)
        for key, answer in zip(unseen, pool.map(ask, unseen.values()), strict=True):
            known[key] = answer
            record_spend(agent=terms.agent, usage=answer.usage if answer else None)
    return known


def _next_try(call: Call, error: JudgeError) -> datetime | None:
    # A refusal, a bad citation or a crash gets one more try; an outage gets them all.
    waits = RETRY_WAITS if error.retryable else RETRY_WAITS[:1]
    wait = back_off(error, call.scoring_failures, waits)
    return timezone.now() + wait if wait else None


@transaction.atomic
def _rescore_those_without_the_model() -> None:
    gaps = Func(
        "scorecard__gaps",
        Value("$.*"),
        template="jsonb_path_query_array(%(expressions)s::jsonpath)",
        output_field=JSONField(),
    )
    calls = Call.objects.filter(expired_at=None, partly_checked=True).alias(gaps=gaps)
    waited = calls.exclude(kind=Call.Kind.SCENARIO_RUN).filter(gaps__contains="no_model")
    waited.update(revision=F("revision") + 1, scoring_due_at=timezone.now(), scoring_is_bulk=True)
    sweep_unscored_calls.enqueue()
