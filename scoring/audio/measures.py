"""How a call sounded, from when each side was speaking: waits, overlaps and shares of the talk."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Literal

from scoring.call import OVERLAP_S, Call, Speaker
from scoring.scorecard import Voice
from scoring.speech.backchannels import is_backchannel

PAUSE_IN_A_TURN_S = 1.0
PAUSE_BETWEEN_TURNS_S = 0.6
"""After a shorter pause the speaker still has the floor, wherever the source ends the turn."""
ENOUGH_TIMED = 0.8
QUESTION_MARKS = ("?", "？", "؟")


@dataclass(frozen=True, slots=True)
class Speech:
    """One span of one turn, and the unbroken stretch of talk that it is part of."""

    start_s: float
    end_s: float
    turn: int
    speaker: Speaker
    is_backchannel: bool
    since_s: float
    until_s: float


@dataclass(frozen=True, slots=True)
class Overlap:
    """Both spoke at once: the agent came in (`talk_over`), or the caller did (`interruption`)."""

    kind: Literal["talk_over", "interruption", "backchannel"]
    start_s: float
    end_s: float
    agent_turn: int
    caller_turn: int
    stop_s: float
    """How long the agent went on from when the later of the two began."""
    agent_stopped_s: float

    @property
    def seconds(self) -> float:
        return round(self.end_s - self.start_s, 3)

    @property
    def counts(self) -> bool:
        return self.kind != "backchannel" and self.seconds >= OVERLAP_S


@dataclass(frozen=True, slots=True)
class Wait:
    """A silence that was the agent's to end. `turn` is the one that did end it."""

    turn: int
    seconds: float
    is_response: bool = True
    """False where the agent fell silent halfway, or the caller had to speak again."""
    is_lower_bound: bool = False


class Measures:
    """The measures of one call, each worked out when it is first asked for."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.speech = _speech(call)
        """In order of time."""

    @cached_property
    def is_timed(self) -> bool:
        """Whether enough of both sides is timed for finding nothing to mean something."""
        if len({span.speaker for span in self.speech}) < 2:
            return False
        timed = [bool(turn.speech) for turn in self.call.turns if not turn.is_silence]
        return sum(timed) >= ENOUGH_TIMED * len(timed)

    @property
    def shows_overlaps(self) -> bool:
        return self.is_timed and not self.call.one_channel

    @cached_property
    def waits(self) -> list[Wait]:
        """A source's own response times stand, since it may know more than its timings show."""
        given = [
            Wait(number, turn.latency_ms / 1000, is_lower_bound=turn.latency_is_lower_bound)
            for number, turn in self.call.numbered_turns()
            if turn.speaker == "agent" and turn.latency_ms is not None
        ]
        heard = list(self._heard_waits())
        if any(not wait.is_lower_bound for wait in given):
            heard = [wait for wait in heard if not wait.is_response]
        answered = {wait.turn for wait in heard if wait.is_response}
        waits = (*(wait for wait in given if wait.turn not in answered), *heard)
        return sorted(waits, key=lambda wait: wait.turn)

    @property
    def responses_ms(self) -> dict[int, int]:
        """By the agent's turn, the time from the end of the caller's speech to its start."""
        exact = (wait for wait in self.waits if wait.is_response and not wait.is_lower_bound)
        return {wait.turn: round(wait.seconds * 1000) for wait in exact}

    @cached_property
    def overlaps(self) -> list[Overlap]:
        """Every one, however short. `Overlap.counts` tells those that matter."""
        found: list[Overlap] = []
        latest: dict[Speaker, list[Speech]] = {"agent": [], "caller": []}
        for span in self.speech:
            other: Speaker = "caller" if span.speaker == "agent" else "agent"
            # Only a faulty source has more than two turns of one speaker going at once.
            latest[other] = [one for one in latest[other][-2:] if one.end_s > span.start_s]
            for earlier in latest[other]:
                _extend(found, _overlap(earlier, span))
            latest[span.speaker].append(span)
        return found

    def summary(self, *, dead_air_s: float) -> Voice:
        """`dead_air_s`: a longer wait is dead air."""
        responses = sorted(self.responses_ms.values())
        dead_air = sum(wait.seconds for wait in self.waits if wait.seconds > dead_air_s)
        voice = Voice(
            response_p50_ms=_percentile(responses, 0.5),
            response_p95_ms=_percentile(responses, 0.95),
            latency_parts_ms=self._latency_parts() or None,
            dead_air_s=round(dead_air, 1) if responses or dead_air or self.is_timed else None,
        )
        return (
            voice.model_copy(update=self._talk() | self._overlapping()) if self.is_timed else voice
        )

    def _latency_parts(self) -> dict[str, int]:
        parts = {str(part): ms for part, ms in self.call.latency_parts_ms.items()}
        tools = sorted(tool.latency_ms for tool in self.call.tool_calls or () if tool.latency_ms)
        return parts | {"tools": round(median(tools))} if tools else parts

    def _talk(self) -> dict[str, float | None]:
        own = [span for span in self.speech if span.speaker == "agent"]
        stretches = {(span.since_s, span.until_s) for span in own}
        talked = sum(until - since for since, until in stretches)
        spoken = (self.call.turns[number - 1].text for number in {span.turn for span in own})
        text = " ".join(spoken)
        words = len(text.split())
        has_spaces = len(text) < 12 * words and not any("\u0e00" <= c <= "\u9fff" for c in text)
        return {
            "talk_ratio": round(_seconds(own) / _seconds(self.speech), 2),
            "longest_monologue_s": round(max(until - since for since, until in stretches), 1),
            "words_per_minute": round(60 * words / talked) if has_spaces else None,
        }

    def _overlapping(self) -> dict[str, float | None]:
        if not self.shows_overlaps:
            return {}
        stops = {one.caller_turn: one.stop_s for one in self.overlaps if one.kind == "interruption"}
        return {
            "overlaps": sum(one.counts for one in self.overlaps),
            "stop_ms": _percentile(sorted(1000 * stop for stop in stops.values()), 0.5),
        }

    def silences(self) -> Iterator[tuple[Speech, Speech]]:
        """The speech on either side of each moment in which nobody spoke."""
        last: Speech | None = None
        for span in self.speech:
            if last and span.start_s >= last.end_s:
                yield last, span
            if last is None or span.end_s > last.end_s:
                last = span

    def _heard_waits(self) -> Iterator[Wait]:
        turns = self.call.turns
        tools_after = {tool.after_turn for tool in self.call.tool_calls or ()}
        for before, after in self.silences():
            between = turns[before.turn : after.turn - 1]
            if any(not turn.speech and not turn.is_silence for turn in between):
                continue
            first, second = turns[before.turn - 1], turns[after.turn - 1]
            asked = first.text.endswith(QUESTION_MARKS)
            opens = after.start_s == second.start_s
            if before.speaker == "caller" and after.speaker == "caller":
                is_owed = opens and (asked or _is_hail(second.text))
            elif before.speaker == "caller":
                is_owed = opens
            elif before.turn == after.turn:
                is_owed = not any(mark in first.text[:-1] for mark in QUESTION_MARKS)
            else:
                is_busy = before.turn in tools_after and not asked
                is_owed = is_busy and (second.latency_ms is None or after.speaker == "caller")
            if is_owed:
                is_response = (before.speaker, after.speaker) == ("caller", "agent")
                yield Wait(after.turn, round(after.start_s - before.end_s, 3), is_response)


def _is_hail(text: str) -> bool:
    """Such as "Hello?" or "Are you still there?", in any language."""
    return text.endswith(QUESTION_MARKS) and len(text.split()) <= 5


def _speech(call: Call) -> list[Speech]:
    spans = sorted(
        (start, end, number, turn.speaker, is_aside)
        for number, turn in call.numbered_turns()
        if turn.speech and not turn.is_silence
        for is_aside in [is_backchannel(turn.text)]
        for start, end in turn.speech
    )
    if not spans:
        return []
    speech = [Speech(*span, since_s=span[0], until_s=span[1]) for span in spans]
    joined = (span for side in ("agent", "caller") for span in _in_stretches(speech, side))
    return sorted(joined, key=lambda span: (span.start_s, span.turn))


def _in_stretches(speech: Sequence[Speech], speaker: str) -> Iterator[Speech]:
    others_ends = sorted(
        span.end_s for span in speech if span.speaker != speaker and not span.is_backchannel
    )
    stretches: list[list[Speech]] = []
    until = 0.0
    for span in (span for span in speech if span.speaker == speaker):
        last = stretches[-1][-1] if stretches else None
        # One who starts again just as the other has finished is answering, not carrying on.
        answers = bisect_right(others_ends, span.start_s) > bisect_right(others_ends, until)
        if last and last.turn == span.turn:
            carries_on = span.start_s - until <= PAUSE_IN_A_TURN_S
        elif last and not (answers or last.is_backchannel or span.is_backchannel):
            carries_on = span.start_s - until <= PAUSE_BETWEEN_TURNS_S
        else:
            carries_on = False
        if not carries_on:
            stretches.append([])
        stretches[-1].append(span)
        until = max(until, span.end_s)
    for stretch in stretches:
        until = max(span.end_s for span in stretch)
        yield from (replace(span, since_s=stretch[0].start_s, until_s=until) for span in stretch)


def _overlap(earlier: Speech, later: Speech) -> Overlap:
    agent, caller = (earlier, later) if earlier.speaker == "agent" else (later, earlier)
    kind: Literal["talk_over", "interruption", "backchannel"]
    if agent.is_backchannel or caller.is_backchannel:
        kind = "backchannel"
    else:
        kind = "talk_over" if agent.since_s > caller.since_s else "interruption"
    stop_s = round(agent.until_s - max(agent.since_s, caller.since_s), 3)
    end_s = min(agent.end_s, caller.end_s)
    return Overlap(kind, later.start_s, end_s, agent.turn, caller.turn, stop_s, agent.until_s)


def _extend(found: list[Overlap], new: Overlap) -> None:
    """A breath by either speaker does not make two overlaps of one."""
    last = found[-1] if found else None
    if (
        last
        and (last.agent_turn, last.caller_turn) == (new.agent_turn, new.caller_turn)
        and new.start_s - last.end_s <= PAUSE_BETWEEN_TURNS_S
    ):
        found[-1] = replace(last, end_s=new.end_s)
    else:
        found.append(new)


def _seconds(spans: Sequence[Speech]) -> float:
    return sum(span.end_s - span.start_s for span in spans)


def _percentile(ordered: Sequence[float], share: float) -> int | None:
    """Interpolated, as PostgreSQL's `percentile_cont` is, so that a call and its day agree."""
    if not ordered:
        return None
    below, part = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return round(low + part * (high - low))
