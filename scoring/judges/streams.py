"""Judging a stream of calls. Outcomes keep the calls' order, and one failure stops nothing."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import TypeVar

from scoring.call import Call
from scoring.checks.task import needs_verdict
from scoring.judges.base import Judge, JudgeError, verdict_on
from scoring.judges.llm import MAX_BATCH_CALLS, ModelJudge
from scoring.rubric import Rubric
from scoring.verdict import Verdict

POLL_S = 30
MAX_FAILED_POLLS = 20

T = TypeVar("T")
Judged = tuple[Call, Verdict | JudgeError | None]
"""A call and what `build_scorecard` takes for it."""


def observe_each(
    calls: Iterable[Call], rubric: Rubric, judge: Judge, *, concurrency: int = 1
) -> Iterator[Judged]:
    def observe(call: Call) -> Judged:
        return call, verdict_on(call, rubric, judge)

    if concurrency == 1:
        yield from map(observe, calls)
        return
    # Executor.map would read every call at once, and go on paying for them after Ctrl-C.
    pool = ThreadPoolExecutor(concurrency)
    waiting: deque[Future[Judged]] = deque()
    try:
        for call in calls:
            waiting.append(pool.submit(observe, call))
            if len(waiting) >= 2 * concurrency:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def observe_in_batches(
    calls: Iterable[Call], rubric: Rubric, judge: ModelJudge, *, on_progress: Callable[[str], None]
) -> Iterator[Judged]:
    remaining = iter(calls)
    while chunk := list(islice(remaining, MAX_BATCH_CALLS)):
        asked = list(filter(needs_verdict, chunk))
        try:
            outcomes = _run_batch(asked, rubric, judge, on_progress) if asked else []
        except JudgeError as error:
            outcomes = [error] * len(asked)
        answers = iter(outcomes)
        yield from ((call, next(answers) if needs_verdict(call) else None) for call in chunk)


def _run_batch(
    calls: list[Call], rubric: Rubric, judge: ModelJudge, on_progress: Callable[[str], None]
) -> list[Verdict | JudgeError]:
    # In a thread, which Ctrl-C does not reach: a batch whose id is lost cannot be cancelled.
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(judge.submit, calls, rubric)
        try:
            batch_id = sent.result()
            _patiently(partial(_wait, batch_id, judge, on_progress))
        except BaseException:
            if not sent.exception():
                on_progress(_cancel(sent.result(), judge))
            raise
    return _patiently(partial(judge.collect, batch_id, calls, rubric))


def _wait(batch_id: str, judge: ModelJudge, on_progress: Callable[[str], None]) -> None:
    while True:
        progress = judge.poll(batch_id)
        on_progress(f"Batch {batch_id}: {progress.answered:,} of {progress.total:,} answered.")
        if progress.ended:
            return
        time.sleep(POLL_S)


def _patiently(ask: Callable[[], T]) -> T:
    """The batch is being paid for, so a passing fault of the network must not lose it."""
    for _ in range(MAX_FAILED_POLLS):
        try:
            return ask()
        except JudgeError as error:
            if not error.retryable:
                raise
        time.sleep(POLL_S)
    return ask()


def _cancel(batch_id: str, judge: ModelJudge) -> str:
    try:
        judge.cancel(batch_id)
    except JudgeError as error:
        return f"Batch {batch_id} may still be running: cancel it at the provider. {error}"
    return f"Batch {batch_id} is cancelled. Only the calls that it had begun are billed."
