"""The judge's sentence model with all of its layers, held only while it is in use.

The judge's eight layers hear what a sentence does, but find its subject far less well: see
`benchmarks.meaning`. Both are converted from the same download.
"""

import ctypes
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scoring.judges.local.model import SENTENCE_MODEL, convert_layers

if TYPE_CHECKING:
    from scoring.judges.local.heads import Vectors

LAYERS = 12
"""Stored vectors are this model's. Another needs a migration that deletes them."""
HELD_S = 30

WHOLE_MODEL = replace(SENTENCE_MODEL, convert=partial(convert_layers, LAYERS), recipe=(LAYERS,))

_held_until: float | None = None
_lock = threading.Lock()


def encode(texts: Sequence[str]) -> "Vectors":
    global _held_until
    model = WHOLE_MODEL.load()
    with _lock:
        is_watched, _held_until = _held_until is not None, time.monotonic() + HELD_S
    if not is_watched:
        threading.Thread(target=_let_go, name="whole model", daemon=True).start()
    return model.encode(texts)


def _let_go() -> None:
    global _held_until
    while True:
        time.sleep(HELD_S / 3)
        with _lock:
            if _held_until is None or time.monotonic() >= _held_until:
                _held_until = None
                WHOLE_MODEL.unload()
                break
    with suppress(AttributeError):  # Only glibc has it. Unasked, that keeps half of the memory.
        ctypes.CDLL(None).malloc_trim(0)
