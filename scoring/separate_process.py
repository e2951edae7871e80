"""A process for work that may not end. A thread cannot be stopped, and can hold up all others."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

from scoring.judges.local.model import never_wait

T = TypeVar("T")


class OverranError(Exception):
    """The work was stopped at its time limit."""


class SeparateProcess:
    """Started when first needed, and again after it has died. Close it when done."""

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._pool: ProcessPoolExecutor | None = None

    def run(self, work: Callable[[], T]) -> T:
        """What `work` returns or raises. `BrokenExecutor` means that the process died early."""
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)
        started = time.monotonic()
        try:
            return self._pool.submit(_within, self._limit_s, work).result()
        except BrokenExecutor:
            self.close()
            if time.monotonic() - started >= self._limit_s:
                raise OverranError from None
            raise

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None


def _prepare() -> None:
    never_wait()  # A download would count against the limit.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _within(limit_s: float, work: Callable[[], T]) -> T:
    # With no handler, the alarm ends the process even in the middle of a regular expression.
    signal.setitimer(signal.ITIMER_REAL, limit_s)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
