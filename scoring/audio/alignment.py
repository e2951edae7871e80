"""Giving a transcript's turns the speech that was heard in its recording."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import groupby

from scoring.audio.measures import ENOUGH_TIMED, PAUSE_IN_A_TURN_S
from scoring.call import Call, Span, Speaker, speech_spans

EARLY_S, LATE_S = 0.5, 1.5
"""How far from its stated start a turn may be heard. Some platforms give whole seconds."""

Timings = list[tuple[Span, ...] | None]
Sides = Mapping[Speaker, Sequence[Span]]


def align(call: Call, channels: Sequence[Sequence[Span]]) -> Timings | None:
    """Each turn's speech, or None if the recording does not fit the transcript.

    `channels` holds one or two lists of spans, in the call's own time. Either may be the agent.
    """
    first, last = channels[0], channels[-1]
    orders: list[Sides] = [{"agent": first, "caller": last}, {"agent": last, "caller": first}]
    tries = [_timings(call, sides, is_mixed=len(channels) == 1) for sides in orders]
    fewer, more = sorted(tries, key=_count)
    spoken = sum(not turn.is_silence for turn in call.turns)
    is_clear = len(channels) == 1 or _count(more) > _count(fewer)
    return more if is_clear and _count(more) >= max(ENOUGH_TIMED * spoken, 2) else None


def _count(timings: Timings) -> int:
    return sum(map(bool, timings))


def _timings(call: Call, sides: Sides, *, is_mixed: bool) -> Timings:
    openings = _openings(call, sides) or ({} if is_mixed else _by_alternation(call, sides))
    ordered = sorted(openings, key=openings.__getitem__)
    timings: Timings = [None] * len(call.turns)
    for place, index in enumerate(ordered):
        speaker, later = call.turns[index].speaker, ordered[place + 1 : place + 6]
        own = (n for n in later if is_mixed or call.turns[n].speaker == speaker)
        next_own = next((openings[n] for n in own), float("inf"))
        next_any = openings[later[0]] if later else float("inf")
        heard: list[Span] = []
        for start, end in sides[speaker][bisect_left(sides[speaker], (openings[index],)) :]:
            # A later cough or "mm-hm" that was not transcribed is no part of the turn.
            is_stray = heard and start >= next_any and start - heard[-1][1] > PAUSE_IN_A_TURN_S
            if start >= next_own or is_stray:
                break
            heard.append((start, end))
        timings[index] = speech_spans(heard)
    return timings


def _openings(call: Call, sides: Sides) -> dict[int, float]:
    """A turn opens near its stated start, with the speech that follows the longest pause."""
    openings = {}
    for index, turn in enumerate(call.turns):
        if turn.at_s is None or turn.is_silence:
            continue
        spans = sides[turn.speaker]
        near = range(*(bisect_left(spans, (turn.at_s + by,)) for by in (-EARLY_S, LATE_S)))
        pauses = [(spans[n][0] - (spans[n - 1][1] if n else -LATE_S), spans[n][0]) for n in near]
        if pauses:
            openings[index] = max(pauses)[1]
    return openings


def _by_alternation(call: Call, sides: Sides) -> dict[int, float]:
    """With no times to go by, the channels must change speaker exactly as the turns do."""
    spans = sorted((start, side) for side, spans in sides.items() for start, _ in spans)
    runs = [next(run) for _, run in groupby(spans, key=lambda span: span[1])]
    spoken = [(n, turn.speaker) for n, turn in enumerate(call.turns) if not turn.is_silence]
    if [side for _, side in runs] != [side for _, side in spoken]:
        return {}
    return {index: start for (index, _), (start, _) in zip(spoken, runs, strict=True)}
