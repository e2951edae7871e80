"""Python's garbage collector, set for the work in hand."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_modules() -> Iterator[None]:
    """Modules are never garbage, so they are not searched meanwhile, nor ever after."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def tune_for_pages_and_jobs() -> None:
    """At the default of 700, a batch of calls would be searched again and again as it grows."""
    gc.set_threshold(50_000)


def tune_for_an_import() -> None:
    """A batch is freed whole once stored, so searching it for cycles meanwhile is wasted."""
    gc.set_threshold(500_000)
