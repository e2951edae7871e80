"""A large file's calls, read and cleaned on another core while this one stores them."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from qa.collector import tune_for_an_import
from scoring.call import Call
from scoring.formats import BadRecord, read_calls
from scoring.privacy.removal import call_without_secrets
from scoring.separate_process import one_process

WORTH_A_PROCESS_BYTES = 4 * 10**6
"""A smaller file is read in the time that a process takes to start."""
START = "fork" if sys.platform == "linux" else "spawn"
"""A fork has its modules loaded already. Elsewhere, the system's libraries make it unsafe."""
PART, PARTS_AHEAD = 250, 8

Record = Call | BadRecord


def clean_records(
    path: Path, *, agent_speaker: str, progress: Callable[[int], object]
) -> Iterator[Record]:
    """What `read_calls` gives, without card and id numbers."""
    if not path.is_file() or path.stat().st_size < WORTH_A_PROCESS_BYTES:
        yield from map(_clean, read_calls(path, progress=progress, agent_speaker=agent_speaker))
        return
    with one_process(START) as reader:
        coming = deque(reader.submit(_next, path, agent_speaker) for _ in range(PARTS_AHEAD))
        while True:
            records, bytes_read = coming.popleft().result()
            if not records:
                return
            coming.append(reader.submit(_next, path, agent_speaker))
            progress(bytes_read)
            yield from records


def _clean(record: Record) -> Record:
    return call_without_secrets(record) if isinstance(record, Call) else record


def _next(path: Path, agent_speaker: str) -> tuple[list[Record], int]:
    records, progress = _reading(path, agent_speaker)
    return list(map(_clean, islice(records, PART))), progress[-1]


@cache
def _reading(path: Path, agent_speaker: str) -> tuple[Iterator[Record], deque[int]]:
    """The other process keeps its place in the file from one part to the next."""
    tune_for_an_import()
    progress = deque([0], maxlen=1)
    return read_calls(path, progress=progress.append, agent_speaker=agent_speaker), progress
