"""Running a judge version over the gold calls, a short step at a time.

The run's rows say what is left, so a step that is repeated or lost costs nothing but time.
"""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, F, OuterRef, Q

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import record_spend, spending_limit_reached, usable_rubric
from qa.agents.models import JudgeVersion
from qa.calls.models import Call, CallQuerySet
from qa.calls.rows import load_calls
from qa.calls.scoring import ALONE_LIMIT_S, LOCAL_BATCH, PAID_BATCH, Run
from qa.gold.models import GoldLabel, JudgeRun, Revision, RunResult
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from scoring import call as plain
from scoring.checks.task import needs_verdict
from scoring.errors import InputError
from scoring.failures import Observation, observe
from scoring.figures import counted
from scoring.judges.base import JudgeError
from scoring.judges.llm import MAX_BATCH_CALLS, ModelJudge
from scoring.llm.usage import total_usage
from scoring.score import build_scorecard
from scoring.separate_process import OverranError, SeparateProcess, run_within
from scoring.storable import storable

logger = logging.getLogger(__name__)

BATCH_FROM = 100
"""From this many calls, half the price is worth waiting for a batch."""
ESTIMATED_FROM = 200
PRICED_FROM = 20
POLL_EVERY = timedelta(seconds=30)
LIMIT_WAIT = timedelta(minutes=10)

State = JudgeRun.State
_RUNS = JudgeRun.objects.select_related("judge__agent", "rubric_version")
_IN_THREAD: Run = partial(run_within, ALONE_LIMIT_S)


@dataclass(frozen=True)
class Estimate:
    calls: int
    cost_usd: float
    in_batches: bool
    unpriced: bool = False


def labelled_calls(judge: JudgeVersion) -> CallQuerySet:
    labels = GoldLabel.objects.standing().filter(call=OuterRef("pk"))
    readable = Call.objects.filter(expired_at=None, gold__agent=judge.agent_id)
    return readable.filter(Exists(labels)).order_by("pk")


def estimate_run(judge: JudgeVersion) -> Estimate:
    """What a run would cost, from the lengths of a sample of its calls. It makes no request."""
    calls, built = labelled_calls(judge), judge.build()
    count = calls.count()
    if not (count and built.model):
        return Estimate(count, 0, in_batches=False)
    sample = load_calls(list(calls.order_by("transcript_fingerprint")[:ESTIMATED_FROM]))
    in_batches = count >= BATCH_FROM and built.in_batches is not None
    usage = built.estimate(sample, judge.agent.current_rubric().rubric, batch=in_batches)
    return Estimate(count, usage.cost_usd * count / len(sample), in_batches, bool(usage.unpriced))


def cost_of_a_thousand(judge: JudgeVersion) -> tuple[float | None, bool]:
    """In dollars for live calls, None if the price is unknown; and whether that was measured."""
    built, done = judge.build(), ~Q(results__status=Call.Status.PENDING)
    if not built.model:
        return 0, True
    if not built.model.is_priced:
        return None, False
    runs = judge.runs.filter(in_batches=False).annotate(done=Count("results", filter=done))
    if calls := sum(run.done for run in runs):
        return 1000 * sum(run.cost_usd for run in runs) / calls, True
    latest = judge.agent.calls.live().filter(expired_at=None).order_by("-pk")
    sample = load_calls(list(latest[:PRICED_FROM]))
    usage = built.estimate(sample, judge.agent.current_rubric().rubric)
    return (1000 * usage.cost_usd / len(sample) if sample else None), False


@transaction.atomic
def start_run(*, judge: JudgeVersion, user: User) -> JudgeRun:
    require_role(user, Role.ADMIN)
    rubric_version, estimate = usable_rubric(judge), estimate_run(judge)
    if not estimate.calls:
        raise InputError("There are no gold calls yet. Audit some calls, or import labels.")
    try:
        run = judge.runs.create(
            rubric_version=rubric_version,
            in_batches=estimate.in_batches,
            estimate_usd=estimate.cost_usd,
            unpriced=estimate.unpriced,
            author=user,
        )
    except IntegrityError:
        raise InputError("This version is already running.") from None
    calls = labelled_calls(judge).values_list("pk", flat=True)
    RunResult.objects.bulk_create((RunResult(run=run, call_id=pk) for pk in calls), batch_size=2000)
    record_event(user=user, action="judge.run", subject=judge.version, calls=estimate.calls)
    advance_run.enqueue(run.pk)
    return run


def stop_run(*, run: JudgeRun, user: User) -> None:
    """Keep the results so far. A batch that was sent is cancelled at the next step."""
    require_role(user, Role.ADMIN)
    mark_stopped(f"Stopped by {user}.", run.pk)


def mark_stopped(problem: str, run_id: int) -> None:
    run = JudgeRun.objects.filter(pk=run_id)
    run.filter(state=State.RUNNING).update(state=State.STOPPED, note=problem)
    if run.exclude(batch_id="").exists():
        wind_up.enqueue(run_id, after=POLL_EVERY)


def reopen(run_id: int) -> None:
    if not JudgeRun.objects.filter(pk=run_id, batch_id="").update(state=State.RUNNING, note=""):
        raise InputError("Its batch is still being cancelled. Try again in a minute.")


@job("Run a judge over the gold calls", Queue.BULK, on_stop=mark_stopped, on_retry=reopen)
def advance_run(attempt: Attempt, run_id: int) -> timedelta | None:
    if not (run := _RUNS.filter(pk=run_id, state=State.RUNNING).first()):
        return None
    wait = take_step(attempt, run)
    total, left = run.results.count(), run.results.filter(status=Call.Status.PENDING).count()
    attempt.report(total - left, total)
    if not left:
        _update(run, state=State.FINISHED, note=_shortfall(run))
        return None
    _update(run, note="Waiting: today's spending limit is reached." if wait == LIMIT_WAIT else "")
    return wait


def take_step(attempt: Attempt, run: JudgeRun) -> timedelta:
    usable_rubric(run.judge)
    unanswered = run.results.filter(status=Call.Status.PENDING, in_batch=True)
    if attempt.was_cut_short and not run.batch_id and unanswered.exists():
        raise InputError(
            "The worker stopped while it was sending a batch, which may have arrived. Cancel that "
            "at your provider before you run this again, or you would pay for both."
        )
    # After a step that never ended, the limit must hold whatever the call does.
    with closing(SeparateProcess(ALONE_LIMIT_S)) as process:
        try:
            return _step(run, process.run if attempt.was_cut_short else _IN_THREAD)
        except JudgeError as error:
            _update(run, note=f"Will try again. {error}")
            raise


@job("Cancel a stopped judge run's batch", Queue.BULK, is_upkeep=True)
def wind_up(attempt: Attempt, run_id: int) -> timedelta | None:
    """What the batch had answered is paid for, so is kept and counted."""
    if not (run := _RUNS.filter(pk=run_id).exclude(batch_id="").first()):
        return None
    judge = run.judge.build().in_batches
    assert judge
    with suppress(JudgeError):  # It may have ended. If not, the next step asks again.
        judge.cancel(run.batch_id)
    waiting = run.results.filter(status=Call.Status.PENDING, in_batch=True).select_related("call")
    try:
        _collect(run, judge, list(waiting.order_by("pk")), _IN_THREAD)
    except JudgeError as error:
        if not error.retryable:
            _update(run, batch_id="")
    return POLL_EVERY


def _step(run: JudgeRun, limited: Run) -> timedelta:
    judge, rubric = run.judge.build(), run.rubric_version.rubric
    pending = run.results.filter(status=Call.Status.PENDING).select_related("call").order_by("pk")
    if run.batch_id and judge.in_batches:
        return _collect(run, judge.in_batches, list(pending.filter(in_batch=True)), limited)
    if run.judge.is_paid and spending_limit_reached(run.judge.agent):
        return LIMIT_WAIT

    size = MAX_BATCH_CALLS if run.in_batches else PAID_BATCH if run.judge.is_paid else LOCAL_BATCH
    results = list(pending[:size])
    calls = load_calls([result.call for result in results])
    if run.in_batches and judge.in_batches:
        asked = {r.pk: call for r, call in zip(results, calls, strict=True) if needs_verdict(call)}
        if asked:
            run.results.filter(pk__in=asked).update(in_batch=True)
            batch_id = judge.in_batches.submit(list(asked.values()), rubric)
            with transaction.atomic():
                _update(run, batch_id=batch_id)
                if _RUNS.filter(pk=run.pk, state=State.STOPPED).exists():
                    wind_up.enqueue(run.pk)
            return timedelta()

    def ask(call: plain.Call) -> Observation:
        work = partial(observe, judge, rubric, call)
        try:  # A model's requests have a limit of their own.
            seen: Observation = work() if run.judge.is_paid else limited(work)
        except OverranError:
            return JudgeError(f"The judge took over {ALONE_LIMIT_S} seconds.")
        return seen

    with ThreadPoolExecutor(PAID_BATCH if run.judge.is_paid else 1) as pool:
        seen = list(pool.map(ask, calls))
    # An outage says nothing about the judge, so those calls are asked again rather than counted.
    outage = next((each for each in seen if isinstance(each, JudgeError) and each.retryable), None)
    _save(run, results, calls, seen, limited, keep_retryable=False)
    if outage:
        raise outage
    return timedelta()


def _collect(
    run: JudgeRun, judge: ModelJudge, results: Sequence[RunResult], limited: Run
) -> timedelta:
    progress = judge.poll(run.batch_id)
    if not progress.ended:
        _update(run, batch_done=progress.answered)
        return POLL_EVERY
    calls = load_calls([result.call for result in results])
    seen = judge.collect(run.batch_id, calls, run.rubric_version.rubric)
    with transaction.atomic():
        _save(run, results, calls, seen, limited, keep_retryable=run.state == State.RUNNING)
        _update(run, batch_id="", batch_done=0)
    return timedelta()


@transaction.atomic
def _save(
    run: JudgeRun,
    results: Sequence[RunResult],
    calls: Sequence[plain.Call],
    observations: Sequence[Observation],
    limited: Run,
    *,
    keep_retryable: bool,
) -> None:
    for result, call, seen in zip(results, calls, observations, strict=True):
        if isinstance(seen, JudgeError) and seen.retryable and not keep_retryable:
            continue
        try:
            rubric, version = run.rubric_version.rubric, run.judge.version
            card = limited(partial(build_scorecard, call, rubric, seen, judge=version))
        except Exception:
            # One call that breaks or hangs a check must not hold up the others.
            logger.exception("Could not score call %s", result.call_id)
            result.status = Call.Status.INCOMPLETE
            continue
        result.status, result.unchecked = card.status, list(card.unchecked)
        result.failed = sorted({deduction.criterion for deduction in card.deductions})
        result.scorecard = storable(card.model_dump(mode="json"))
    RunResult.objects.bulk_update(results, ["status", "failed", "unchecked", "scorecard"], 200)
    # Last and once, since live scoring waits for the day's row until this commits.
    if paid := [seen.usage for seen in observations if seen and seen.usage]:
        spent = total_usage(paid)
        record_spend(agent=run.judge.agent, usage=spent, verdicts=len(paid))
        JudgeRun.objects.filter(pk=run.pk).update(cost_usd=F("cost_usd") + spent.cost_usd)
    Revision.advance(run.judge.agent_id)


def _shortfall(run: JudgeRun) -> str:
    failed = run.results.filter(status=Call.Status.INCOMPLETE)
    if not (count := failed.count()):
        return ""
    reason = failed.values_list("scorecard__status_reason", flat=True)[0] or ""
    return f"The judge failed on {counted(count, 'call')}. {reason}".strip()


def _update(run: JudgeRun, **fields: object) -> None:
    """A run that was stopped meanwhile keeps its state and note, but must not lose its batch."""
    row = JudgeRun.objects.filter(pk=run.pk)
    if not row.filter(state=State.RUNNING).update(**fields):
        row.update(**{name: fields[name] for name in fields.keys() - {"state", "note"}})
