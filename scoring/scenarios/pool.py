"""Worker threads that can give up on a Python function which never returns.

Python cannot stop a function, and a thread for each turn would double the cost of a run. So the
agent's code runs on the worker itself, under a `Watch`. When it is overdue that worker is left
behind, and a new one finishes the task.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any, Generic, TypeVar

from scoring.scenarios.errors import AgentFailureError, no_reply

Result = TypeVar("Result")

_Inbox = SimpleQueue[tuple[int, Callable[[], Any]] | None]

PATROL_S = 0.05


class _Abandoned(BaseException):
    """Unwinds a worker whose task was finished without it."""


class Watch:
    def __init__(self) -> None:
        self._lock = Lock()
        self._due: float | None = None
        self._seconds = 0.0
        self._abandoned = False

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        due = time.monotonic() + seconds
        self._seconds, self._due = seconds, due
        try:
            yield
        finally:
            with self._lock:
                self._due = None
                if self._abandoned:
                    raise _Abandoned
        if time.monotonic() > due:
            raise no_reply(seconds)

    def abandon_if_overdue(self) -> AgentFailureError | None:
        with self._lock:
            if self._due is None or time.monotonic() <= self._due:
                return None
            self._due, self._abandoned = None, True
            return no_reply(self._seconds)


@dataclass(frozen=True)
class Task(Generic[Result]):
    watch: Watch
    run: Callable[[], Result]
    give_up: Callable[[AgentFailureError], Result]


def supervise(
    tasks: Iterable[Task[Result]], workers: int = 1, stop: Callable[[], bool] = lambda: False
) -> Iterator[tuple[int, Result]]:
    """Give each task's place and result as it ends. Tasks start only as results are taken."""
    inbox: _Inbox = SimpleQueue()
    outbox: SimpleQueue[tuple[int, Any]] = SimpleQueue()
    waiting, threads = enumerate(tasks), 0
    running: dict[int, Task[Result]] = {}

    try:
        while True:
            for place, task in islice(waiting, 0 if stop() else workers - len(running)):
                running[place] = task
                inbox.put((place, task.run))
            if not running:
                return
            for place, task in running.items():
                if failure := task.watch.abandon_if_overdue():
                    threads -= 1
                    inbox.put((place, partial(task.give_up, failure)))
            while threads < len(running):
                Thread(target=_work, args=(inbox, outbox), name="scenario", daemon=True).start()
                threads += 1
            try:
                place, outcome = outbox.get(timeout=PATROL_S)
            except Empty:
                continue
            del running[place]
            if isinstance(outcome, Exception):
                raise outcome
            yield place, outcome
    finally:
        for _ in range(threads):
            inbox.put(None)


def _work(inbox: _Inbox, outbox: SimpleQueue[tuple[int, Any]]) -> None:
    with suppress(_Abandoned):
        while item := inbox.get():
            place, run = item
            try:
                outbox.put((place, run()))
            except Exception as error:
                outbox.put((place, error))
