"""The mel spectrum, computed as Whisper was trained on it."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scoring.audio.sound import RATE, Samples

HOP = 160
_SIZE = 400


def mel_power(samples: Samples, bands: int) -> Samples:
    """A row for every `HOP` samples."""
    frames = sliding_window_view(np.pad(samples, _SIZE // 2, "reflect"), _SIZE)[:-1:HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_SIZE + 1)[:-1])) ** 2
    return np.asarray(power @ _filters(bands).T, np.float32)


@cache
def _filters(bands: int) -> Samples:
    """Slaney's: triangles of equal area, evenly spaced to 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(_SIZE, 1 / RATE)
    corners = sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners], "f4")
