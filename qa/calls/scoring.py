"""Scoring the calls that are due: claim a batch, ask the judge, store the scorecards."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from qa.agents.judges import current_judge, judge_kind, record_spend, spending_limit_reached
from qa.agents.models import Agent, JudgeVersion, RubricVersion
from qa.calls.models import Call, CallQuerySet, Scorecard
from qa.calls.rows import load_call, load_calls
from qa.calls.scorecards import Scored, save_scorecards
from scoring import call as plain
from scoring.failures import Observation, incomplete_scorecard, observe
from scoring.judges.base import Judge, JudgeError, Verdict
from scoring.judges.local.model import SENTENCE_MODEL, sentence_model
from scoring.score import build_scorecard, verdict_key
from scoring.separate_process import OverranError, SeparateProcess

logger = logging.getLogger(__name__)

LOCAL_BATCH, LOCAL_LEASE = 25, timedelta(seconds=30)
PAID_BATCH, PAID_LEASE = 4, timedelta(minutes=20)
RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 20, 60))
"""After the last of these, a call that the judge failed on goes to a person."""


ORDINARY_CHARACTERS = 30_000
"""Half an hour of speech, which takes the local judge about two seconds."""
ORDINARY_JSON = 1_000_000
BATCH_CHARACTERS = 120_000
"""What a batch can get through well within its lease."""
ALONE_LIMIT_S = 120
MOST_ATTEMPTS = 3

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


def score_due_calls(*, agent: Agent, bulk: bool) -> int:
    """Score some calls and say how many were taken. Any number of processes may do this at once."""
    return _score_batch(agent, bulk) or _score_each_alone(agent, bulk)


def score_all_due(agent: Agent) -> None:
    """Score in this process what a worker otherwise would."""
    for bulk in (False, True):
        while score_due_calls(agent=agent, bulk=bulk):
            pass


def _score_batch(agent: Agent, bulk: bool) -> int:
    if not (claimed := _claim(agent, bulk, alone=False)):
        return 0
    terms, batch, room = _terms(agent, claimed), {}, BATCH_CHARACTERS
    for row, call in zip(claimed, load_calls(claimed), strict=True):
        spoken = sum(len(turn.text) for turn in call.turns)
        is_long = spoken > ORDINARY_CHARACTERS or len(call.model_dump_json()) > ORDINARY_JSON
        if is_long or spoken > room:
            handed_back = {"scoring_due_at": row.scoring_due_at, "scoring_attempts": int(is_long)}
            _same_revision(row).update(**handed_back)
        else:
            batch[row], room = call, room - spoken
    _save(terms, _score(terms, batch, lambda work: work()), alone=False)
    return len(claimed)


def _score_each_alone(agent: Agent, bulk: bool) -> int:
    """Long calls, and those whose claim lapsed, in a process that can be stopped."""
    if not _trying_alone[bulk].acquire(blocking=False):
        return 0
    count, process = 0, SeparateProcess(ALONE_LIMIT_S)
    try:
        while claimed := _claim(agent, bulk, alone=True):
            (row,), terms = claimed, _terms(agent, claimed)
            if row.scoring_attempts >= MOST_ATTEMPTS:
                reason = f"Scoring was cut short {MOST_ATTEMPTS} times, so the call was set aside."
                results = [_given_up(terms, row, reason, is_final=True)]
            else:
                if not (terms.judge_version.is_paid or SENTENCE_MODEL.is_fetched):
                    sentence_model()  # A command fetches it here, outside the time limit.
                results = _score(terms, {row: load_call(row)}, process.run)
            _save(terms, results, alone=True)
            count += 1
    finally:
        _trying_alone[bulk].release()
        process.close()
    return count


def _claim(agent: Agent, bulk: bool, *, alone: bool) -> list[Call]:
    """Putting the due time off is the claim: if this process dies, the calls fall due again."""
    is_paid = judge_kind(agent) != "local"
    if is_paid and spending_limit_reached(agent):
        return []
    size, lease = (PAID_BATCH, PAID_LEASE) if is_paid else (LOCAL_BATCH, LOCAL_LEASE)
    now = timezone.now()
    due = agent.calls.filter(scoring_is_bulk=bulk, scoring_due_at__lte=now)
    if alone:
        # The judge and the checks each have the limit.
        size, lease = 1, lease + timedelta(seconds=2 * ALONE_LIMIT_S)
    due = due.filter(scoring_attempts__gt=0) if alone else due.filter(scoring_attempts=0)
    with transaction.atomic():
        claimed = list(
            due.order_by("scoring_due_at").select_for_update(skip_locked=True, no_key=True)[:size]
        )
        Call.objects.filter(pk__in=[call.pk for call in claimed]).update(
            scoring_due_at=now + lease, scoring_attempts=F("scoring_attempts") + 1
        )
    return claimed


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


def _score(terms: _Terms, calls: Mapping[Call, plain.Call], run: Run) -> list[_Result]:
    rubric, is_paid = terms.rubric_version.rubric, terms.judge_version.is_paid
    keys = {row: verdict_key(call, rubric) if is_paid else "" for row, call in calls.items()}
    answers = _ask_paid_judge(terms, calls, keys) if is_paid else {}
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
            reason = f"Scoring took over {ALONE_LIMIT_S} seconds, so the call was set aside."
            results.append(_given_up(terms, row, reason, seen, key, is_final=True))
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
    if call.scoring_failures >= len(waits):
        return None
    asked = timedelta(seconds=error.retry_after_s or 0)
    return timezone.now() + max(waits[call.scoring_failures], asked)
