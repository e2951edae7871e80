"""Silence in a recording, wherever a number that was removed from its call may be heard."""

import math
from collections.abc import Sequence
from typing import IO

import numpy as np

from scoring.audio.sound import RATE, Sound
from scoring.call import MAX_SECONDS, Call, Span
from scoring.errors import InputError
from scoring.privacy.removal import kinds_removed

MARGIN_S = 1.0
"""Some platforms give times in whole seconds."""
BITS_A_CHANNEL = 32_000


def spoken_secrets(call: Call) -> list[Span]:
    """When they were said. Raises InputError if that is not known."""
    if _has_unheard_secret(call):
        raise InputError("A tool was given a number that the transcript does not show.")
    return [_time_of(call, at) for at, turn in enumerate(call.turns) if kinds_removed(turn.text)]


def place_in(sound: Sound, spoken: Sequence[Span], call: Call, offset_s: float) -> list[Span]:
    """In the recording's own time. If it is longer or shorter than the call, either end may be."""
    extra_s = offset_s + sound.duration_s - call.duration_s if call.duration_s else 0
    if any(start - offset_s + min(extra_s, 0) > sound.duration_s for start, _ in spoken):
        raise InputError("The transcript's times do not fit it.")
    before, after = MARGIN_S + max(-extra_s, 0), MARGIN_S + max(extra_s, 0)
    return [(start - offset_s - before, end - offset_s + after) for start, end in spoken]


def write_silenced(sound: Sound, stretches: Sequence[Span], mp3: IO[bytes]) -> None:
    """On both channels, since each picks up the other."""
    import av  # It is large, and few processes ever need it.

    layout = "stereo" if sound.channels == 2 else "mono"
    with av.open(mp3, "w", format="mp3") as container:
        stream = container.add_stream("mp3", RATE, layout=layout)
        stream.bit_rate = BITS_A_CHANNEL * sound.channels
        for second in range(math.ceil(sound.duration_s)):
            samples = np.stack([sound.read(n, second, second + 1) for n in range(sound.channels)])
            for stretch in stretches:
                first, last = (max(round((at - second) * RATE), 0) for at in stretch)
                samples[:, first:last] = 0
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.rate, frame.pts = RATE, second * RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _time_of(call: Call, at: int) -> Span:
    turn = call.turns[at]
    if turn.speech:
        return turn.speech[0][0], turn.speech[-1][1]
    # Key presses have no time of their own, but came after the turn before them began.
    starts = (one.start_s for one in call.turns[at::-1])
    if (start := next((time for time in starts if time is not None), None)) is None:
        raise InputError("The transcript does not say when the number was spoken.")
    # The other side's "mm-hm" does not end a dictation. Only the speaker's next turn does.
    later = (one.start_s for one in call.turns[at + 1 :] if one.speaker == turn.speaker)
    return start, next((time for time in later if time and time > start), MAX_SECONDS)


def _has_unheard_secret(call: Call) -> bool:
    """One that the agent had from neither a turn nor its systems was misheard, or keyed in."""
    known = kinds_removed(([turn.text for turn in call.turns], call.variables, call.instructions))
    for tool in call.tool_calls or ():
        if kinds_removed(tool.arguments) - known:
            return True
        known |= kinds_removed(tool.result)
    return False
