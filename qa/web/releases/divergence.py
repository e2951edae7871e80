"""Where two runs of a scenario stop going the same way."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from qa.web.timeline import ToolEntry, TurnEntry
from scoring.speech.words import words_of

Entry = TurnEntry | ToolEntry

ALIKE = 0.6
"""A model seldom repeats itself word for word, so turns that share this much are passed over."""


def parting(one: Sequence[Entry], other: Sequence[Entry]) -> int | None:
    """The place in both timelines. None if they are the same throughout."""
    pairs = list(zip_longest(one, other))
    differing = [place for place, (a, b) in enumerate(pairs) if _content(a) != _content(b)]
    telling = (place for place in differing if not _is_reworded(*pairs[place]))
    return next(telling, differing[0] if differing else None)


def _content(entry: Entry | None) -> object:
    if isinstance(entry, ToolEntry):
        return entry.tool_call.name, entry.tool_call.arguments, entry.state
    return entry and (entry.turn.speaker, entry.turn.text)


def _is_reworded(one: Entry | None, other: Entry | None) -> bool:
    if not (isinstance(one, TurnEntry) and isinstance(other, TurnEntry)):
        return False
    if one.turn.speaker != other.turn.speaker or one.is_cited != other.is_cited:
        return False
    return SequenceMatcher(a=words_of(one.turn.text), b=words_of(other.turn.text)).ratio() >= ALIKE
