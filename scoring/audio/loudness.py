"""A recording's outline, small enough to keep beside it and draw."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

if TYPE_CHECKING:
    from scoring.audio.sound import Sound

POINTS = 600
LOUDEST = 9


class Outline(BaseModel):
    duration_s: float
    channels: list[str]
    """A digit for each equal part of the recording, from silent to `LOUDEST`."""


def outline_of(sound: "Sound") -> Outline:
    step, channels = sound.duration_s / POINTS, []
    for channel in range(sound.channels):
        parts = (sound.read(channel, at * step, (at + 1) * step) for at in range(POINTS))
        levels = [float(part.std()) if len(part) else 0.0 for part in parts]
        # Scaled to its speech and not to one bang, and a dead line is not scaled up to look alive.
        loud = max(sorted(levels)[int(0.98 * POINTS)], 0.01)
        channels.append("".join(str(round(LOUDEST * min(n / loud, 1))) for n in levels))
    return Outline(duration_s=sound.duration_s, channels=channels)
