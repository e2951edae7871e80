"""A call that is being changed, with the few edits that planting needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import yaml

from scoring.call import Call, EndReason, Speaker, ToolCall, Turn
from scoring.checks.records import Records
from scoring.language import detected, language_of
from scoring.rubric import Rubric

FEWEST_WORDS = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Case:
    call: Call
    change: str
    """What was done, in a sentence for the person who confirms it."""
    turns: tuple[int, ...]
    tool_calls: tuple[int, ...]


class NoPlaceError(Exception):
    """The call gives no place for this change."""


@cache
def wording(language: str) -> dict[str, Any]:
    for path in Path(__file__).with_name("wording").glob("*.yaml"):
        if path.stem == language:
            return dict(yaml.safe_load(path.read_text(encoding="utf-8")))
    raise NoPlaceError  # A line in another language would give the fault away.


class Copy:
    """`records` and `facts` describe the source. Turns and tool calls are numbered from 1."""

    def __init__(self, source: Call, rubric: Rubric, random: Random) -> None:
        self.source, self.random = source, random
        self.records = Records(source, rubric)
        self.rubric = self.records.rubric
        """With what can be inferred of the tools that it leaves out."""
        self.language = language_of(source) or "en"
        self.facts = rubric.facts.for_call(source)
        self.turns = list(source.turns)
        self.tool_calls = list(source.tool_calls or ())
        # What the source said of its outcome need not hold for the copy.
        self._fields: dict[str, Any] = {"outcome": None, "aliases": ()}

    def attempt(self, change: "Callable[[Copy], Case | None]") -> Case | None:
        try:
            return change(self)
        except NoPlaceError:
            return None

    def afresh(self) -> "Copy":
        """Another copy of the source, to try a change on."""
        return Copy(self.source, self.rubric, Random(0))

    def line(self, kind: str, **values: object) -> str:
        return str(self.random.choice(self.wording[kind])).format(**values)

    @property
    def wording(self) -> dict[str, Any]:
        return wording(self.language)

    def could_say(self, text: str) -> bool:
        """Whether a text of the team's is in this call's language, or too short to tell."""
        return detected(text, guess=True) in (None, self.language)

    def answered_turns(self) -> list[int]:
        """The turns in which the caller said something of substance and the agent went on."""
        return [
            number
            for number, (turn, reply) in enumerate(zip(self.turns, self.turns[1:], strict=False), 1)
            if turn.speaker == "caller"
            and reply.speaker == "agent"
            and len(turn.text.split()) >= FEWEST_WORDS
        ]

    def one_of(self, choices: Sequence[T]) -> T:
        if not choices:
            raise NoPlaceError
        return self.random.choice(choices)

    def exchange(self) -> int:
        """Any answered turn, but the last if there is another: that is often a goodbye."""
        places = self.answered_turns()
        return self.one_of(places[:-1] or places)

    def next_turn(self, speaker: Speaker, after: int) -> int | None:
        later = enumerate(self.turns[after:], after + 1)
        return next((number for number, turn in later if turn.speaker == speaker), None)

    def reword(self, number: int, text: str) -> None:
        self.turns[number - 1] = self.turns[number - 1].model_copy(update={"text": text})

    def add_to(self, number: int, sentence: str, *, first: bool = False) -> None:
        said = self.turns[number - 1].text.strip()
        said += "" if said.endswith((".", "?", "!")) else "."
        self.reword(number, f"{sentence} {said}" if first else f"{said} {sentence}")

    def insert(self, after: int, *lines: tuple[Speaker, str]) -> tuple[int, ...]:
        """Add turns, ahead of the tool calls that followed turn `after`. Returns their numbers."""
        at_s = self.turns[after - 1].at_s
        self.turns[after:after] = [Turn(speaker=who, text=text, at_s=at_s) for who, text in lines]
        for number, tool_call in enumerate(self.tool_calls, 1):
            if tool_call.after_turn >= after:
                self.change_tool_call(number, after_turn=tool_call.after_turn + len(lines))
        return tuple(range(after + 1, after + len(lines) + 1))

    def append(self, *lines: tuple[Speaker, str]) -> tuple[int, ...]:
        first, at_s = len(self.turns) + 1, self.turns[-1].at_s
        self.turns += [Turn(speaker=who, text=text, at_s=at_s) for who, text in lines]
        return tuple(range(first, len(self.turns) + 1))

    def cut(self, after: int, *, keep: ToolCall | None = None) -> None:
        """End the call at a turn. Of the tool calls from there on, only `keep` is made."""
        del self.turns[after:]
        self.tool_calls = [each for each in self.tool_calls if each.after_turn < after]
        self.tool_calls += [keep.model_copy(update={"after_turn": after})] if keep else []
        self._fields |= {
            "end_reason": EndReason.CALLER_HUNG_UP.value,
            "telephony": (),
            "duration_s": None,
        }

    def change_tool_call(self, number: int, **fields: Any) -> None:
        self.tool_calls[number - 1] = self.tool_calls[number - 1].model_copy(update=fields)

    def case(
        self, change: str, turns: tuple[int, ...] = (), tool_calls: tuple[int, ...] = ()
    ) -> Case:
        records = tuple(self.tool_calls) if self.source.tool_calls is not None else None
        fields = self._fields | {"turns": tuple(self.turns), "tool_calls": records}
        return Case(self.source.model_copy(update=fields), change, turns, tool_calls)
