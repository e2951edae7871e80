import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def flush_to_disk(paths: Iterable[Path]) -> None:
    """Make files and folders survive a power cut. Many at once share the disk's waits."""
    with ThreadPoolExecutor(max_workers=32) as pool:
        list(pool.map(_flush, paths))


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
