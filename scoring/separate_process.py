"""Time limits for work that may not end. Only a process of its own can always be stopped."""

import ctypes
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


class _Alarm(BaseException):
    """No `except Exception` in the work swallows it."""


def run_within(limit_s: float, work: Callable[[], T]) -> T:
    """In this thread, which costs little, but cannot stop it inside one call of compiled code."""
    thread, first = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def ring() -> None:
        if first.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Alarm))

    timer = threading.Timer(limit_s, ring)
    timer.daemon = True
    try:
        try:
            timer.start()
            return work()
        finally:
            timer.cancel()
            if not first.acquire(blocking=False):
                timer.join()  # So that the alarm is raised here, if it has not been yet.
    except _Alarm:
        raise OverranError from None


class SeparateProcess:
    """Started when first needed, and again after it has died. Close it when done."""

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._pool: ProcessPoolExecutor | None = None

    def run(self, work: Callable[[], T]) -> T:
        """What `work` returns or raises. `BrokenExecutor` means that the process died early."""
        if self._pool is None:
            self._pool = one_process()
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


def one_process(start: str = "spawn") -> ProcessPoolExecutor:
    """It ends with this one, however that ends."""
    return ProcessPoolExecutor(1, multiprocessing.get_context(start), _prepare)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _within(limit_s: float, work: Callable[[], T]) -> T:
    never_wait()  # A download would count against the limit.
    # With no handler, the alarm ends the process even in the middle of a regular expression.
    signal.setitimer(signal.ITIMER_REAL, limit_s)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
