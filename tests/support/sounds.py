"""Telephone sounds that are not speech, and saving samples as a recording."""

from io import BytesIO

import av
import numpy as np

RATE = 8000


def encode(samples, container="wav", codec="pcm_s16le", rate=RATE):
    """`samples` has a row for each channel, at `RATE`."""
    layout = {1: "mono", 2: "stereo"}[len(samples)]
    with av.open(file := BytesIO(), "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        planes = np.ascontiguousarray(np.clip(samples, -1, 1), np.float32)
        frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def tones():
    """Ringing, then three keys, then a beep."""
    parts = [(440, 480, 1.2), (697, 1209, 0.2), (770, 1336, 0.2), (852, 1477, 0.2), (1000, 0, 0.5)]
    return np.concatenate([np.pad(0.07 * _sines(pair, s), (0, RATE // 5)) for *pair, s in parts])


def hold_music(seconds):
    """A plucked tune over held chords."""
    steps = np.random.default_rng(1).choice([0, 2, 4, 7, 9, 12], size=seconds * 4)
    fading = np.exp(-np.arange(RATE // 4) / RATE * 8)
    tune = [_sines(392 * 2 ** (step / 12) * np.arange(1, 5), 0.25) * fading for step in steps]
    chords = [_sines(np.array([4, 5, 6, 8]) * (49, 65, 73)[bar % 3], 1) for bar in range(seconds)]
    return 0.04 * np.concatenate(tune) + 0.025 * np.concatenate(chords)


def _sines(pitches, seconds):
    return np.sin(2 * np.pi * np.outer(pitches, np.arange(round(seconds * RATE)) / RATE)).sum(0)
