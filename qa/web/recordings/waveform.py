"""A call drawn along its time, with a lane for each speaker. It holds nothing of the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from scoring.audio.loudness import LOUDEST, Outline
from scoring.audio.measures import Measures
from scoring.call import Call, Span, Speaker
from scoring.figures import clock
from scoring.rubric import LatencyLimits

WORDS_A_SECOND = 2.7
MIDDLES: dict[Speaker, int] = {"agent": 18, "caller": 40}
HALF_HEIGHT = 10


@dataclass(frozen=True)
class Mark:
    start_s: float
    end_s: float
    title: str
    numbers: tuple[int, ...]

    @property
    def seconds(self) -> float:
        return round(self.end_s - self.start_s, 2)


@dataclass
class Waveform:
    call: Call
    limits: LatencyLimits
    outline: Outline | None = None
    offset_s: float = 0

    @cached_property
    def measures(self) -> Measures:
        return Measures(self.call)

    @cached_property
    def spans(self) -> dict[int, tuple[Span, ...]]:
        """By turn. One with only a start lasts as long as its words take, or until the next."""
        spans, turns = {}, self.call.turns
        for number, turn in self.call.numbered_turns():
            if (start := turn.start_s) is None or turn.is_silence:
                continue
            end = start + max(len(turn.text.split()) / WORDS_A_SECOND, 0.4)
            following = (turns[number].start_s if number < len(turns) else None) or 0
            spans[number] = turn.speech or ((start, following if start < following < end else end),)
        return spans

    @property
    def is_estimated(self) -> bool:
        return not self.outline and not self.measures.speech

    @cached_property
    def duration_s(self) -> float:
        heard = self.offset_s + self.outline.duration_s if self.outline else 0
        ends = (spans[-1][1] for spans in self.spans.values())
        return round(max(heard, self.call.duration_s or 0, 1, *ends), 2)

    def lanes(self) -> dict[Speaker, str]:
        """An SVG path for each, in which x is seconds."""
        if self.outline:
            return {side: self._path(side, levels) for side, levels in self._levels().items()}
        return {
            side: "".join(
                f"M{start:.2f} {y - 6}H{end:.2f}v12H{start:.2f}z"
                for start, end in self._spoken(side)
            )
            for side, y in MIDDLES.items()
        }

    def turns(self) -> Iterator[Mark]:
        for number, spans in self.spans.items():
            yield Mark(spans[0][0], spans[-1][1], f"Turn {number}, {clock(spans[0][0])}", (number,))

    @cached_property
    def overlaps(self) -> list[Mark]:
        found = () if self.call.one_channel else self.measures.overlaps
        return [
            Mark(
                one.start_s,
                one.end_s,
                f"Both speak for {one.seconds:.1f} s",
                (one.agent_turn, one.caller_turn),
            )
            for one in found
            if one.kind != "backchannel"
        ]

    @cached_property
    def silences(self) -> list[Mark]:
        gaps = [(one.end_s, other.start_s, other.turn) for one, other in self.measures.silences()]
        if not gaps:
            waits = (wait for wait in self.measures.waits if wait.turn in self.spans)
            starts = ((self.spans[wait.turn][0][0], wait) for wait in waits)
            gaps = [(max(start - wait.seconds, 0), start, wait.turn) for start, wait in starts]
        return [
            Mark(start, end, f"Silence for {end - start:.1f} s", (turn,))
            for start, end, turn in gaps
            if end - start > self.limits.slow_turn_s
        ]

    @cached_property
    def tool_calls(self) -> list[Mark]:
        """Each at the end of the turn that it follows, since sources do not say when it began."""
        marks: list[Mark] = []
        for number, tool in self.call.numbered_tool_calls():
            if before := self.spans.get(tool.after_turn) or (not tool.after_turn and ((0, 0),)):
                start = before[-1][1]
                if marks and marks[-1].end_s > start:
                    start = marks[-1].end_s
                end = start + max((tool.latency_ms or 0) / 1000, self.duration_s / 100)
                marks.append(Mark(start, end, f"Tool {number}: {tool.name}", (number,)))
        return marks

    def _spoken(self, side: Speaker) -> Iterator[Span]:
        for number, spans in self.spans.items():
            if self.call.turns[number - 1].speaker == side:
                yield from spans

    def _levels(self) -> dict[Speaker, list[int]]:
        """The turns' times say which channel is whose, and whose each part of a mix is."""
        assert self.outline
        channels = [[int(digit) for digit in channel] for channel in self.outline.channels]
        agent, caller = (self._points(side, len(channels[0])) for side in MIDDLES)
        if len(channels) == 2:
            channels.sort(key=lambda own: sum(own[n] for n in caller) - sum(own[n] for n in agent))
            return dict(zip(MIDDLES, channels, strict=True))
        lanes: dict[Speaker, list[int]] = {"agent": [], "caller": []}
        speaking = (True, not agent)
        for point, level in enumerate(channels[0]):
            if point in agent or point in caller:
                speaking = (point in agent, point in caller)
            for lane, speaks in zip(lanes.values(), speaking, strict=True):
                lane.append(level * speaks)
        return lanes

    def _points(self, side: Speaker, count: int) -> set[int]:
        assert self.outline
        rate = count / self.outline.duration_s
        edges = (
            [min(max(round((at - self.offset_s) * rate), 0), count) for at in span]
            for span in self._spoken(side)
        )
        return {point for first, last in edges for point in range(first, last)}

    def _path(self, side: Speaker, levels: list[int]) -> str:
        assert self.outline
        step, middle = self.outline.duration_s / len(levels), MIDDLES[side]
        heights = [
            (self.offset_s + (point + 0.5) * step, max(HALF_HEIGHT * level / LOUDEST, 0.3))
            for point, level in enumerate(levels)
        ]
        edge = [(x, middle - y) for x, y in heights] + [(x, middle + y) for x, y in heights[::-1]]
        return "M" + " ".join(f"{x:.2f} {y:.1f}" for x, y in edge)
