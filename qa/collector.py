"""Keeping Python's garbage collector away from modules, which are never garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_modules() -> Iterator[None]:
    """Nothing is searched meanwhile, and what was loaded is left out of every later search."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
