"""Removing card numbers, security codes and national ids from a call, for good.

What is found anywhere in a call is removed everywhere in it, under one marker, so that speech and
tool arguments still agree.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from scoring.call import RECORDING, Call
from scoring.evidence import Evidence
from scoring.privacy.digits import Run, runs_in
from scoring.privacy.labels import CARD, DETAIL, OTHER, PHONE, label_of, label_of_key
from scoring.privacy.secret_signs import may_hold_secrets
from scoring.privacy.secrets import (
    LENGTHS,
    LONGEST_CARD,
    is_quantity,
    secrets_in,
    secrets_in_dialogue,
)
from scoring.privacy.spans import Span, apart, replaced
from scoring.tools import decoded
from scoring.values import with_contents

MARKER = re.compile(r"\[(?:\w+ )?removed\]")
UNMISTAKABLE = 7
"""With fewer digits, the same number may be a price or a house number elsewhere in the call."""

_SPEECH_KEYS = ("message", "content", "text", "transcript")
_DATA = ("variables", "metadata", "end_reason", "intent", "outcome")
_COUNTS_SOMETHING = re.compile(r" (?!(?:is|and|for|on|right|correct|thanks?|got)\b)[^\W\d]", re.I)


def marker(kind: str) -> str:
    return f"[{kind} removed]"


def kinds_removed(value: object) -> set[str]:
    """Those whose marker is anywhere in a text, a JSON value or a call."""
    text = str(value)
    return {kind for kind in LENGTHS if marker(kind) in text}


class Remover:
    """The secrets of one call, or of one delivery."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._parts_of_cards: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._kinds)

    @classmethod
    def of(cls, call: Call) -> "Remover":
        remover = cls()
        remover.hear([turn.text for turn in call.turns], may_be_misheard=_was_transcribed(call))
        remover.read(
            [[(tool.arguments, tool.result) for tool in call.tool_calls or ()], _data(call)]
        )
        remover._learn(_secrets_in_prompt(call.instructions or ""))
        return remover

    def hear(self, turns: Sequence[str], *, may_be_misheard: bool = False) -> None:
        if may_hold_secrets("\n".join(turns)):
            for spans in secrets_in_dialogue(turns, may_be_misheard=may_be_misheard):
                self._learn(spans)

    def read(self, value: Any) -> None:
        if may_hold_secrets(repr(value)):
            self._read(value, "")

    def call(self, call: Call) -> Call:
        if not self:
            return call
        texts = [turn.text for turn in call.turns]
        found = secrets_in_dialogue(texts, may_be_misheard=_was_transcribed(call))
        turns = tuple(
            turn.model_copy(update={"text": self._without(turn.text, spans)})
            for turn, spans in zip(call.turns, found, strict=True)
        )
        tool_calls = call.tool_calls and tuple(with_contents(t, self.json) for t in call.tool_calls)
        rest = self.json(_data(call) | {"instructions": call.instructions})
        cleaned = call.model_copy(update={"turns": turns, "tool_calls": tool_calls, **rest})
        return call if cleaned == call else cleaned

    def text(self, text: str, asked: Sequence[str] = ()) -> str:
        return self._without(text, secrets_in(text, asked))

    def json(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.json(item, _key(key, name)) for name, item in value.items()}
        if isinstance(value, list):
            if value and all(isinstance(x, dict) and isinstance(x.get("word"), str) for x in value):
                return self._words(value)
            runs = groupby(value, lambda x: isinstance(x, dict) and isinstance(x.get("digit"), str))
            return [
                item
                for are_keys, run in runs
                for item in (
                    self._keys(list(run)) if are_keys else (self.json(x, key) for x in run)
                )
            ]
        if (inner := decoded(value)) is not value:
            cleaned = self.json(inner, key)
            return value if cleaned == inner else json.dumps(cleaned, ensure_ascii=False)
        if (text := _as_text(value, key)) is None:
            return value
        cleaned = self.text(text, _asked(key))
        return value if cleaned == text else cleaned

    def _read(self, value: Any, key: str) -> None:
        value = decoded(value)
        if isinstance(value, dict):
            for name, item in value.items():
                self._read(item, _key(key, name))
        elif isinstance(value, list | tuple):
            self.hear(list(_speech_in(value)))
            for item in value:
                self._read(item, key)
        elif (text := _as_text(value, key)) is not None:
            if "\n" in text:
                self.hear(text.splitlines())
            elif len(text) > 2:
                self._learn(secrets_in(text, _asked(key)))

    def _learn(self, spans: Sequence[Span]) -> None:
        for span in spans:
            if self._kinds.setdefault(span.value, span.kind) == CARD:
                self._parts_of_cards.update(_stretches(span.value, UNMISTAKABLE + 1))

    def _without(self, text: str, found: Sequence[Span]) -> str:
        return replaced(text, ((span, marker(span.kind)) for span in self._spans(text, found)))

    def _spans(self, text: str, found: Sequence[Span]) -> list[Span]:
        repeated = (span for run in runs_in(text) for span in self._repeats(text, run))
        return apart([*found, *repeated])

    def _repeats(self, text: str, run: Run) -> Iterator[Span]:
        digits = run.digits
        if not self._kinds.keys().isdisjoint(_stretches(digits, UNMISTAKABLE)):
            for first in range(len(run.groups)):
                for part in run.parts(first, LONGEST_CARD):
                    if len(part.digits) >= UNMISTAKABLE and part.digits in self._kinds:
                        yield Span(part.start, part.end, self._kinds[part.digits], part.digits)
        elif (digits in self._kinds or digits in self._parts_of_cards) and not (
            label_of(text, run.start, run.end) in (OTHER, DETAIL, PHONE)
            or is_quantity(text, run)
            or _COUNTS_SOMETHING.match(text, run.end)
            or re.search(r"\w[-./]$", text[max(0, run.start - 2) : run.start])
        ):
            yield Span(run.start, run.end, self._kinds.get(digits, CARD), digits)

    def _keys(self, presses: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A keypad's digits come one to an entry."""
        cleaned = self.text(typed := "".join(press["digit"] for press in presses))
        return presses if cleaned == typed else [presses[0] | {"digit": cleaned}]

    def _words(self, words: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Some platforms send each turn a second time, a word at a time."""
        text = " ".join(item["word"].strip() for item in words)
        spans, cleaned, start = self._spans(text, secrets_in(text)), [], 0
        for item in words:
            end = start + len(item["word"].strip())
            span = next((one for one in spans if one.start < end and start < one.end), None)
            texts = (
                name for name, said in item.items() if "word" in name and isinstance(said, str)
            )
            cleaned.append(item | dict.fromkeys(texts, marker(span.kind)) if span else item)
            start = end + 1
        return cleaned


def call_without_secrets(call: Call) -> Call:
    """The very same object, if it holds none."""
    return Remover.of(call).call(call)


def evidence_without_secrets(evidence: Evidence) -> Evidence:
    remover = Remover()
    remover.read(
        [[(one.arguments, one.result) for one in evidence.tool_calls], evidence.final_state]
    )
    if not remover:
        return evidence
    tool_calls = tuple(with_contents(one, remover.json) for one in evidence.tool_calls)
    final_state = remover.json(evidence.final_state)
    return evidence.model_copy(update={"tool_calls": tool_calls, "final_state": final_state})


def agree(one: Any, other: Any) -> bool:
    """Whether two JSON values are equal, but for numbers that were removed from either."""
    if one == other:
        return True
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(agree(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(agree, one, other))
    if decoded(one) is not one and decoded(other) is not other:
        return agree(decoded(one), decoded(other))
    return _is_removed_from(one, other) or _is_removed_from(other, one)


def _is_removed_from(cleaned: Any, whole: Any) -> bool:
    if not (isinstance(cleaned, str) and isinstance(whole, str | int) and MARKER.search(cleaned)):
        return False
    first, *kept = MARKER.split(cleaned)
    text, at = str(whole), len(first)
    for part in kept[:-1]:
        if (found := text.find(part, at + 1)) < 0:
            return False
        at = found + len(part)
    return text.startswith(first) and text[at + 1 :].endswith(kept[-1])


@lru_cache(maxsize=64)
def _secrets_in_prompt(instructions: str) -> list[Span]:
    """Thousands of calls share one prompt."""
    return [span for line in instructions.splitlines() for span in secrets_in(line)]


def _stretches(digits: str, shortest: int) -> Iterator[str]:
    """Every part that could be a secret. Looking these up costs the same however many are known."""
    for length in range(shortest, min(len(digits), max(LENGTHS[CARD])) + 1):
        yield from (digits[at : at + length] for at in range(len(digits) - length + 1))


def _was_transcribed(call: Call) -> bool:
    """From a recording, with no agent there to ask again for a number that is wrong."""
    return call.metadata.get("source") in (RECORDING, "deepgram", "assemblyai", "contact-lens")


def _data(call: Call) -> dict[str, Any]:
    return {name: getattr(call, name) for name in _DATA}


def _key(parent: str, name: str) -> str:
    """`number` in `card` is read as `card_number`."""
    return f"{parent}_{name}" if name in ("number", "value") else str(name)


def _asked(key: str) -> list[str]:
    return [label] if (label := label_of_key(key)) else []


def _as_text(value: Any, key: str) -> str | None:
    """None where nothing can be a secret."""
    label = label_of_key(key)
    if isinstance(value, str):
        return None if label in (OTHER, PHONE) and " " not in value else value
    is_number = isinstance(value, int) and not isinstance(value, bool)
    return (
        str(value)
        if is_number and (label or value >= 10**13) and label not in (OTHER, PHONE)
        else None
    )


def _speech_in(items: Sequence[Any]) -> Iterator[str]:
    for item in items:
        if isinstance(item, dict):
            yield from [item[key] for key in _SPEECH_KEYS if isinstance(item.get(key), str)][:1]
