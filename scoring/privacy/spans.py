"""Stretches of a text, and what takes their place."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    value: str
    """The same however it was written or said."""


def apart(spans: Iterable[Span]) -> list[Span]:
    """In order. Of two that overlap, the one that was given first stays."""
    kept, taken = [], set[int]()
    for span in spans:
        if taken.isdisjoint(places := range(span.start, span.end)):
            taken.update(places)
            kept.append(span)
    return sorted(kept)


def replaced(text: str, changes: Iterable[tuple[Span, str]]) -> str:
    parts: list[str] = []
    done = 0
    for span, new in changes:
        parts += (text[done : span.start], new)
        done = span.end
    return "".join((*parts, text[done:]))
