"""Progress bars. They go to stderr, and appear only once the work has taken a moment."""

from pathlib import Path
from typing import NoReturn

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str = "call") -> "tqdm[NoReturn]":
    return tqdm(desc=description, total=total, unit=unit, unit_scale=unit == "B", delay=1)


def file_progress_bar(path: Path) -> "tqdm[NoReturn]":
    return progress_bar(path.name, path.stat().st_size if path.is_file() else None, unit="B")


def transcription_bar(path: Path) -> "tqdm[NoReturn]":
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    return tqdm(desc=f"Transcribing {path.name}", total=1000, bar_format=layout, delay=1)


def advance_share(bar: "tqdm[NoReturn]", share: float) -> None:
    advance_to(bar, int(share * (bar.total or 0)))


def advance_to(bar: "tqdm[NoReturn]", done: int) -> None:
    bar.update(done - bar.n)
