"""What differs between a call and the copy with a fault in it, word by word."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from scoring.call import Call
from scoring.tools import decoded

CONTEXT_WORDS = 14
SAME_LINE_FROM = 0.35

Line = tuple[str, str]


@dataclass(frozen=True)
class Change:
    who: str
    pieces: list[tuple[str, str]]
    """Each is `kept`, `removed` or `added`, with its words."""


def changes(source: Call, copy: Call) -> list[Change]:
    before, after = _lines(source), _lines(copy)
    found: list[Change] = []
    for tag, start, end, new_start, new_end in _edits(before, after):
        if tag != "equal":
            for old, new in zip_longest(before[start:end], after[new_start:new_end]):
                found += _compare(old, new)
    return found


def _compare(old: Line | None, new: Line | None) -> Iterator[Change]:
    if old and new and old[0] == new[0]:
        was, now = old[1].split(), new[1].split()
        if new[1].startswith(old[1]) or SequenceMatcher(None, was, now).ratio() >= SAME_LINE_FROM:
            yield Change(new[0], list(_pieces(was, now)))
            return
    for kind, line in (("removed", old), ("added", new)):
        if line:
            yield Change(line[0], [(kind, line[1])])


def _pieces(was: list[str], now: list[str]) -> Iterator[tuple[str, str]]:
    for tag, start, end, new_start, new_end in _edits(was, now):
        old, new = was[start:end], now[new_start:new_end]
        if tag == "equal":
            if len(old) > 3 * CONTEXT_WORDS:
                old[CONTEXT_WORDS:-CONTEXT_WORDS] = ["…"]
            yield "kept", " ".join(old)
        else:
            sides = (("removed", old), ("added", new))
            yield from ((kind, " ".join(words)) for kind, words in sides if words)


def _edits(
    before: list[Line] | list[str], after: list[Line] | list[str]
) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, before, after, autojunk=False).get_opcodes())


def _lines(call: Call) -> list[Line]:
    """Turns and tool calls in the order in which they happened."""
    placed = [(at, 0, (turn.speaker.title(), turn.text)) for at, turn in call.numbered_turns()]
    for tool in call.tool_calls or ():
        sent, got = (
            json.dumps(decoded(part), ensure_ascii=False, sort_keys=True)
            for part in (tool.arguments, tool.result)
        )
        placed.append((tool.after_turn, 1, ("Tool", f"{tool.name} {sent} → {tool.status} {got}")))
    return [line for *_, line in sorted(placed, key=lambda item: item[:2])]
