"""A transcript that is one text, with each speaker's label before their words.

Such as `AI: …` and `User: …`, with or without times. `Call ID: 7` lines part the calls of a file.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from scoring.errors import InputError
from scoring.formats.builder import CallBuilder
from scoring.formats.cells import snake
from scoring.formats.speakers import Speech, add_speech, side_of

_CLOCK = r"[\[(]?(?:\d{4}-\d\d-\d\d[ T])?(\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?)Z?(?: ?[AP]M)?[\])]?"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2}"
_LINE = re.compile(
    rf"[\s>*•-]{{0,8}}(?:\d+[.)] +)?(?:{_CLOCK}[ \t-]{{0,8}})?[*_]{{0,3}}"
    rf"(?:\[({_NAME})\]:?|({_NAME})(?: \([^\W\d][^)]{{0,30}}\))?"
    rf"[*_]{{0,3}} ?(?:{_CLOCK})?[*_]{{0,3}}[:：](?!\d\d|//))"
    r"[*_]*\s*(.*)",
    re.DOTALL,
)
_HEADING = re.compile(rf"({_NAME})(?:\s{{2,}}|\t| (?=[\[(])){_CLOCK}")
"""A speaker and a time on a line of their own, as meeting recorders write them."""
_INLINE = re.compile(
    r"(?:(?<=\s)|(?<=[.?!]))(?=(?:AI|User|Agent|Assistant|Bot|Customer|Caller|Human"
    r"|user|assistant|agent|agent-action): )"
)
_ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n|<br ?/?>")
_MARKUP = re.compile(r"</?(?:b|i|p|em|strong|span|div)\b[^>]{0,200}>|\x1b\[[\d;]*m")
_CALL_ID = re.compile(
    r"^[ #*-]{0,8}(?:call|conversation)[ _]?id[ *]{0,3}[:=][ *]*(\S+)[ \t\r]*$", re.I | re.M
)
_NUMBERED = re.compile(r"(speaker|spk|channel|participant)_?\w{1,2}")
_SPOKEN = re.compile(r"[.?!]\W{0,5}$|\b(ai|agent|assistant|bot|user|caller|customer):", re.I)
"""What a title or a heading does not have."""
_EVENTS = frozenset({"system", "agent_action"})
_TOOLS = re.compile(r"(^|_)(tool|function)(_|$)")
_OTHER_PEOPLE = frozenset({"transfer_target", "supervisor", "operator", "representative"})
_SAMPLE = 4000


@dataclass(slots=True)
class _Line:
    label: str
    words: str
    whole: str
    clock: str | None = None


def is_transcript(text: str) -> bool:
    """Whether it begins as a conversation does. Under a likely key, less is asked of it."""
    labels = [line.label for line in _lines(text[:_SAMPLE]) if line.label]
    speakers = _speakers(labels)
    is_dialogue = len(speakers) >= 2 and sum(label in speakers for label in labels) > 2
    return is_dialogue or len(set(map(side_of, labels)) - {None}) == 2


def opens_with_a_turn(text: str) -> bool:
    first = next(_lines(text[:_SAMPLE]), None)
    return first is not None and bool(
        side_of(first.label) or _NUMBERED.fullmatch(snake(first.label))
    )


def calls_in(text: str) -> Iterator[tuple[str | None, str]]:
    """A file's transcripts. It can hold several, each under a line such as "Call ID: 7"."""
    first, *rest = _CALL_ID.split(text)
    if not rest or is_transcript(first):
        yield None, first
    yield from zip(rest[::2], rest[1::2], strict=True)


def transcribe(text: str, agent_speaker: str = "") -> CallBuilder:
    draft, lines = CallBuilder(records_tools=False), list(_lines(text))
    speakers = _speakers([line.label for line in lines if line.label])
    if lines and not speakers:
        raise InputError(
            'the transcript does not say who spoke. Begin each turn with a label, as in "Agent: Hi"'
        )
    turns: list[tuple[_Line, list[str]]] = []
    continued: list[str] | None = None
    for line in lines:
        name = snake(line.label)
        if line.label in speakers:
            turns.append((line, continued := [line.words]))
        elif name in _EVENTS:
            continued = []
        elif _TOOLS.search(name):
            draft.miss("tool calls written as text", "tools")
            continued = []
        elif continued is None:
            if _SPOKEN.search(line.whole):
                draft.miss("text before the first speaker", "unknown")
        # An agent may read out "Monday: nine to five" on a line of its own. A caller does not.
        elif (
            line.label
            and " " not in line.label
            and turns
            and side_of(turns[-1][0].label) == "caller"
        ):
            draft.miss("speech of a third speaker", "unknown")
        else:
            continued.append(line.whole)
    starts = _starts([line.clock for line, _ in turns])
    speech = [
        Speech(line.label, "\n".join(words), start)
        for (line, words), start in zip(turns, starts, strict=True)
    ]
    add_speech(draft, speech, agent_speaker)
    return draft


def seconds_of(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**place for place, part in enumerate(parts)), 3)


def _lines(text: str) -> Iterator[_Line]:
    lines = _MARKUP.sub("", text).strip().splitlines()
    if len(lines) == 1:  # Its line breaks were escaped, or lost on the way.
        lines = [part for line in _ESCAPED_BREAK.split(lines[0]) for part in _INLINE.split(line)]
    for line in map(str.strip, lines):
        if found := _LINE.fullmatch(line):
            yield _Line(found[2] or found[3], found[5], line, found[1] or found[4])
        elif found := _HEADING.fullmatch(line):
            yield _Line(found[1], "", line, found[2])
        elif line.strip("-=_`*#"):
            yield _Line("", line, line)


def _speakers(labels: list[str]) -> set[str]:
    """The labels that name someone, and are not words such as "Opening time:"."""
    counts = Counter(labels)
    names = {label: snake(label) for label in counts}
    sure = {
        label
        for label, name in names.items()
        if side_of(label) or name in _OTHER_PEOPLE or _NUMBERED.fullmatch(name)
    }
    if len(sure) >= 2:
        return sure
    people = [
        label
        for label, count in counts.most_common()
        if label not in sure and names[label] not in _EVENTS and not _TOOLS.search(names[label])
    ]
    repeated = [label for label in people if counts[label] > 1]
    # With no one named twice, the last label is likelier a speaker than a heading is.
    return sure | {*repeated, *people[::-1][: max(2 - len(sure) - len(repeated), 0)]}


def _starts(clocks: list[str | None]) -> list[float | None]:
    seconds = [seconds_of(clock) if clock else None for clock in clocks]
    first = next((second for second in seconds if second is not None), 0)
    origin = first if first >= 600 else 0  # The time of day, and not time into the call.
    return [None if second is None else max(second - origin, 0) for second in seconds]
