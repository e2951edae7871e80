"""Judging a stream of calls. Outcomes keep the calls' order, and one failure stops nothing."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from scoring.call import Call
from scoring.judges.base import Judge, JudgeError, Verdict
from scoring.judges.claude import MAX_BATCH_CALLS, ClaudeJudge
from scoring.rubric import Rubric
from scoring.score import needs_verdict

POLL_S = 30
MAX_FAILED_POLLS = 20

Judged = tuple[Call, Verdict | JudgeError | None]
"""A call and what `build_scorecard` takes for it."""


def observe_each(
    calls: Iterable[Call], rubric: Rubric, judge: Judge, *, concurrency: int = 1
) -> Iterator[Judged]:
    def observe(call: Call) -> Judged:
        try:
            return call, judge.observe(call, rubric) if needs_verdict(call) else None
        except JudgeError as error:
            return call, error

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
    calls: Iterable[Call], rubric: Rubric, judge: ClaudeJudge, *, on_progress: Callable[[str], None]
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
    calls: list[Call], rubric: Rubric, judge: ClaudeJudge, on_progress: Callable[[str], None]
) -> list[Verdict | JudgeError]:
    batch_id = judge.submit(calls, rubric)
    failures = 0
    while True:
        try:
            progress = judge.poll(batch_id)
            on_progress(f"Batch {batch_id}: {progress.answered:,} of {progress.total:,} answered.")
            if progress.ended:
                return judge.collect(batch_id, calls, rubric)
        except JudgeError as error:
            # The batch is paid for by now, so a passing fault of the network must not lose it.
            failures += 1
            if not error.retryable or failures > MAX_FAILED_POLLS:
                raise
        time.sleep(POLL_S)
